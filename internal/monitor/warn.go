package monitor

import (
	"slices"
	"time"

	"probe/predictor"
	"probe/predictor/crossing"
)

// A warning says that the path is about to be congested.
type warning struct {
	forecast, eta time.Duration
	probability   float64
}

// A warner decides when to say that congestion is coming.
type warner struct {
	confidence float64
	// reads holds the places of the forecasts that the model can use, if all are made.
	reads  []int
	record warnRecord
	// shadowUntil is when a warning that was withheld would resolve; zero with none.
	shadowUntil time.Duration
	model       crossing.Model
}

func newWarner(cfg Config) warner {
	w := warner{confidence: cfg.Confidence}
	for _, h := range crossing.Horizons() {
		w.reads = append(w.reads, slices.Index(cfg.Horizons, h))
	}
	if cfg.Model != Defaults().Model || slices.Contains(w.reads, -1) {
		w.reads = nil
	}
	return w
}

// reply is told of every reply, once p reflects it, and reports whether to warn.
func (w *warner) reply(p *path, reply predictor.Reply, forecasts []predictor.Forecast) (warning, bool) {
	if p.replies < medianOf || p.threshold == 0 || w.confidence == 1 {
		return warning{}, false
	}
	moment := crossing.Moment{
		Seq: reply.Seq, Sent: reply.Sent, Now: p.now, Interval: p.pace.interval, RTT: reply.RTT,
		Median: milliseconds(p.median), Threshold: milliseconds(p.threshold), Congested: p.congested,
	}
	for i, place := range w.reads {
		moment.Forecasts[i] = forecasts[place].RTT
	}
	outlook := w.model.Reply(&moment)
	if outlook.Merit < w.confidence {
		return warning{}, false
	}
	// A forecast averages over all that may happen. If the warning is right, the
	// RTT reaches the threshold at least.
	highest := p.threshold
	for _, f := range forecasts {
		highest = max(highest, fromMilliseconds(f.RTT))
	}
	return warning{highest, outlook.ETA, outlook.Probability}, true
}

// tick is called every probe.Tick while p.flight holds a probe and the target is
// not down, and reports whether to warn.
func (w *warner) tick(p *path) (warning, bool) {
	if p.flight.len() < 2 || p.now-p.flight.at(1).sent <= p.threshold {
		return warning{}, false
	}
	oldest := p.flight.at(0).sent
	outlook := w.model.Silence(p.now, oldest)
	return warning{p.now - oldest + outlook.ETA, outlook.ETA, outlook.Probability}, outlook.Merit >= w.confidence
}
