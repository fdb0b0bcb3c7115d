package monitor

import (
	"slices"
	"time"

	"probe/predictor"
	"probe/sink"
)

// A warning says that the path is about to be congested.
type warning struct {
	forecast, eta time.Duration
	probability   float64
}

// A warner decides when to say that congestion is coming.
type warner struct {
	confidence float64
	horizons   []int
	record     warnRecord
}

// A warnRecord is how a path's warnings have done. It is saved as JSON.
type warnRecord struct {
	Episodes uint64        `json:"episodes"`
	Right    uint64        `json:"right"`
	Wrong    uint64        `json:"wrong"`
	Lead     time.Duration `json:"lead_ns"`
}

func newWarner(cfg Config) warner {
	return warner{confidence: cfg.Confidence, horizons: slices.Clone(cfg.Horizons)}
}

// reply is told of every reply, once p reflects it, and reports whether to warn.
// A warning while the path is congested is ignored; one while an alert is open
// keeps it open.
func (w *warner) reply(p *path, _ predictor.Reply, forecasts []predictor.Forecast) (warning, bool) {
	if p.baseline == 0 || w.confidence == 1 {
		return warning{}, false
	}
	for i, f := range forecasts {
		if rtt := fromMilliseconds(f.RTT); rtt > p.threshold && p.median > (p.baseline+p.threshold)/2 {
			return warning{rtt, time.Duration(w.horizons[i]) * p.pace.interval, w.confidence}, true
		}
	}
	return warning{}, false
}

// tick is called every probe.Tick while p.flight holds a probe and the target is
// not down, and reports whether to warn.
func (w *warner) tick(p *path) (warning, bool) {
	// Silence alone is no evidence: routes vanish. The delay must have been rising.
	age := p.now - p.flight.at(0).sent
	rising := p.baseline > 0 && p.median > (p.baseline+p.threshold)/2
	return warning{age, medianOf / 2 * p.pace.interval, w.confidence},
		rising && w.confidence < 1 && age > p.threshold && age < 2*p.threshold
}

// fired is told of each episode that fires, and of its lead if it was warned of.
func (w *warner) fired(warned bool, lead time.Duration) {
	w.record.Episodes++
	if warned {
		w.record.Right++
		w.record.Lead += lead
	}
}

// neverCame is told of each warning that resolved without congestion.
func (w *warner) neverCame() { w.record.Wrong++ }

func (w *warner) score() sink.WarningScore {
	r := w.record
	return sink.WarningScore{Episodes: r.Episodes, Right: r.Right, Wrong: r.Wrong, MeanLead: r.Lead / time.Duration(max(r.Right, 1))}
}
