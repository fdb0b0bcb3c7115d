package monitor

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"probe/sink"
)

// An episode is the life of one alert, from its opening to its resolution.
type episode struct {
	state  sink.State // empty between episodes
	peak   time.Duration
	kind   sink.Kind
	id     string
	opened time.Duration
	fired  uint64 // episodes so far that reached Firing
}

func (e *episode) open() bool { return e.state != "" }

// announce moves e to the state of alert, opening it if need be, and sends alert
// with the fields that all alerts share.
func (m *Monitor) announce(e *episode, alert sink.Alert) {
	p := &m.path
	alert.Origin, alert.Time, alert.Kind = m.origin, m.wall(p.now), e.kind
	alert.RTT, alert.Threshold, alert.Baseline = p.median, p.threshold, p.baseline
	if !e.open() {
		e.id, e.opened, e.peak = alertID(&alert), p.now, 0
	}
	alert.ID, e.state = e.id, alert.State
	switch alert.State {
	case sink.Firing:
		e.fired++
	case sink.Resolved:
		e.state = ""
	}
	m.out.Alert(&alert)
}

// resolve ends e, if it is open.
func (m *Monitor) resolve(e *episode, why sink.Reason) {
	if !e.open() {
		return
	}
	alert := sink.Alert{State: sink.Resolved, Reason: why, Duration: m.path.now - e.opened, Peak: e.peak}
	if e.kind == sink.Loss {
		alert.LossRatio = m.loss.total.ratio()
	}
	m.announce(e, alert)
}

func (m *Monitor) openAlerts() sink.OpenAlerts {
	return sink.OpenAlerts{Congestion: m.congestion.state, Loss: m.loss.state, Down: m.down.state}
}

// alertID names the episode that a opens. It is derived rather than drawn, so
// that the same input gives the same output; 96 bits keep a fleet's ids apart.
func alertID(a *sink.Alert) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %s %d",
		a.Host, a.Target, a.Address, a.Protocol, a.Kind, a.Time.UnixNano()))
	return hex.EncodeToString(sum[:12])
}
