package monitor

import (
	"slices"
	"time"

	"probe/probe"
	"probe/sink"
)

// etaPrecision drops digits that mean nothing: an ETA is good to tens of milliseconds.
const etaPrecision = 100 * time.Microsecond

// congestion is the alert that goes from predicted to firing to resolved.
type congestion struct {
	// clearAt is when the alert resolves, unless trouble comes back first.
	clearAt time.Duration
	episode
	ending sink.Reason // why the path last stopped being congested
	// since is when the path became congested; total is its time so before that.
	since, total time.Duration
}

// judgeCongestion follows a reply. rebaselined says that the reply also raised
// the threshold to a new level.
func (m *Monitor) judgeCongestion(rebaselined bool) {
	p, c := &m.path, &m.congestion
	over := p.replies >= medianOf && p.threshold > 0 && p.median > p.threshold
	switch {
	// Only a slow reply starts congestion: after an outage the median is stale.
	case over && !p.congested && p.recent[0] > p.threshold:
		p.congested, c.since, c.clearAt = true, p.now, never
		m.fireCongestion()
	case !over && p.congested:
		m.ease()
		c.clearAt, c.ending = p.now+m.cfg.ClearAfter, sink.Recovered
	}
	if rebaselined && c.state == sink.Firing {
		c.ending = sink.Rebaselined
	}
	if c.open() {
		c.peak = max(c.peak, p.recent[0])
	}
}

func (m *Monitor) fireCongestion() {
	c := &m.congestion
	if c.state == sink.Firing {
		return
	}
	var lead time.Duration
	if c.state == sink.Predicted {
		lead = m.path.now - c.opened
	}
	m.warner.fired(m.path.now, c.state == sink.Predicted, lead)
	m.announce(&c.episode, sink.Alert{State: sink.Firing, Lead: lead})
	c.peak = max(c.peak, slices.Max(m.path.recent[:]))
}

// tick lets the warner look at the probes in flight between replies.
func (m *Monitor) tick() {
	p := &m.path
	if m.Down() || p.flight.len() == 0 || p.now-p.flight.at(0).sent > probe.MaxTimeout {
		m.nextTick = never
		return
	}
	m.nextTick += probe.Tick
	if w, ok := m.warner.tick(p); ok {
		m.predict(w)
	}
}

// predict opens the alert with a warning, or keeps an open one from resolving.
func (m *Monitor) predict(w warning) {
	p, c := &m.path, &m.congestion
	until := p.now + m.cfg.ClearAfter
	if p.congested || !c.open() && m.warner.withholds(p.now, until) {
		return
	}
	c.clearAt = until
	if !c.open() {
		m.announce(&c.episode, sink.Alert{State: sink.Predicted, Forecast: w.forecast, ETA: w.eta.Round(etaPrecision), Probability: w.probability})
		c.peak, c.ending = p.recent[0], sink.NeverCame
	}
}

func (m *Monitor) clearCongestion() {
	if m.congestion.state == sink.Predicted {
		m.warner.neverCame()
	}
	m.endCongestion(m.congestion.ending)
}

func (m *Monitor) endCongestion(why sink.Reason) {
	m.ease()
	m.congestion.clearAt = never
	m.resolve(&m.congestion.episode, why)
}

// ease stops the clock of congested time.
func (m *Monitor) ease() {
	m.congestion.total = m.congestedTime()
	m.window.congested = m.congestedInWindow()
	m.path.congested = false
}

func (m *Monitor) congestedTime() time.Duration {
	if !m.path.congested {
		return m.congestion.total
	}
	return m.congestion.total + m.path.now - m.congestion.since
}

func (m *Monitor) congestedInWindow() time.Duration {
	if !m.path.congested || !m.window.active {
		return m.window.congested
	}
	return m.window.congested + m.path.now - max(m.congestion.since, m.window.start)
}
