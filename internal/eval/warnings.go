package eval

import (
	"math"
	"slices"
	"time"

	"probe/sink"
)

// medianOf is the number of replies whose median says that a path is congested.
const medianOf = 5

// warnings finds one path's episodes for itself, and judges the agent's alerts
// and the plain monitors' against them. Times count from the first probe.
type warnings struct {
	view
	recent    [medianOf]float64
	congested time.Duration // when the path last was
	episodes  int

	agent    judge
	open     bool // whether the agent has an alert open
	outcomes []outcome
	rules    []rule
	plains   [][]plain // by rule and setting
}

// An outcome is one of the agent's warnings, and how long after it congestion
// came, or never.
type outcome struct {
	opening
	after time.Duration
}

func newWarnings(rules []rule) *warnings {
	w := &warnings{view: view{floor: math.Inf(1)}, congested: longAgo, agent: newJudge(), rules: rules}
	w.agent.verdict = func(o opening, after time.Duration) {
		if o.probability > 0 {
			w.outcomes = append(w.outcomes, outcome{o, after})
		}
	}
	for _, r := range rules {
		w.plains = append(w.plains, slices.Repeat([]plain{{newJudge(), longAgo}}, len(r.settings)))
	}
	return w
}

// reply takes the next reply to arrive, and returns the median that it makes,
// or 0 until there is one. threshold is 0 while unknown.
func (w *warnings) reply(sent, now, rtt, threshold time.Duration) (median float64) {
	w.count++
	w.rtt, w.threshold = milliseconds(rtt), milliseconds(threshold)
	w.floor = min(w.floor, w.rtt)
	w.recent[w.count%medianOf] = w.rtt
	if w.count < medianOf {
		return 0
	}
	sorted := w.recent
	slices.Sort(sorted[:])
	median = sorted[medianOf/2]
	latest := &w.trail[w.count%len(w.trail)]
	latest.sent, latest.median = milliseconds(sent), median

	switch {
	case threshold == 0:
	case median > w.threshold:
		w.congest(moment{now, max(maxLead, rtt)})
	default:
		for i, r := range w.rules {
			distance := r.distance(&w.view)
			for k := 0; k < len(r.settings) && distance < r.settings[k]; k++ {
				w.plains[i][k].trip(now, w.congested)
			}
		}
	}
	return median
}

func (w *warnings) congest(m moment) {
	// Within an episode a plain monitor's alert is open, and has nothing to judge.
	if m.at > w.congested+quiet {
		counts := m.at > warmUp
		if counts {
			w.episodes++
			w.agent.onset(m)
		}
		for _, plains := range w.plains {
			for k := range plains {
				p := &plains[k]
				p.trip(m.at, w.congested)
				p.congested(m)
				if counts {
					p.onset(m)
				}
			}
		}
	}
	w.agent.congested(m)
	w.congested = m.at
}

func (w *warnings) alert(now time.Duration, a *sink.Alert) {
	switch {
	case a.Kind != sink.Congestion:
	case a.State == sink.Resolved:
		w.agent.closed, w.open = now, false
	case !w.open:
		w.agent.open(opening{now, a.ETA, a.Probability}, w.congested)
		w.open = true
	}
}

// finish ends the recording, and returns what it showed.
func (w *warnings) finish() *record {
	w.agent.finish()
	r := &record{episodes: w.episodes, agent: w.agent.tally, outcomes: w.outcomes}
	for _, plains := range w.plains {
		for k := range plains {
			plains[k].finish()
			r.plains = append(r.plains, plains[k].tally)
		}
	}
	return r
}
