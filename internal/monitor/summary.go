package monitor

import (
	"time"

	"probe/sink"
)

// A window gathers what one summary says. Windows lie on a grid that starts at
// the first sample, and one in which nothing happens is never opened.
type window struct {
	active     bool
	start, end time.Duration
	congested  time.Duration
	before     sink.Counts  // the totals at its start
	event      sink.Summary // reused
	rtts       distribution
}

func (w *window) due() time.Duration {
	if !w.active {
		return never
	}
	return w.end
}

// touch opens the window that holds now.
func (w *window) touch(now, length time.Duration) {
	if w.active {
		return
	}
	w.start = now
	if w.end != never {
		w.start -= (now - w.end) % length
	}
	w.active, w.end = true, w.start+length
}

func (m *Monitor) summarize() {
	w, p := &m.window, &m.path
	w.event = sink.Summary{
		Origin:    m.origin,
		Time:      m.wall(p.now),
		Window:    p.now - w.start,
		Counts:    countsSince(w.before, m.counts),
		InFlight:  m.inFlight,
		Baseline:  p.baseline,
		Threshold: p.threshold,
		Congested: m.congestedInWindow(),
		Open:      m.openAlerts(),
		Forecasts: m.forecaster.takeScores(w.event.Forecasts[:0]),
		Warnings:  m.warner.score(),
	}
	w.rtts.drain(&w.event)
	w.active, w.before, w.congested = false, m.counts, 0
	m.out.Summary(&w.event)
}

func countsSince(then, now sink.Counts) sink.Counts {
	return sink.Counts{
		Sent:       now.Sent - then.Sent,
		Received:   now.Received - then.Received,
		Lost:       now.Lost - then.Lost,
		Late:       now.Late - then.Late,
		Refused:    now.Refused - then.Refused,
		Duplicate:  now.Duplicate - then.Duplicate,
		Reordered:  now.Reordered - then.Reordered,
		Skipped:    now.Skipped - then.Skipped,
		SendErrors: now.SendErrors - then.SendErrors,
		LocalDrops: now.LocalDrops - then.LocalDrops,
	}
}
