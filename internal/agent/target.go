package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"time"

	"probe/internal/config"
	"probe/internal/monitor"
	"probe/internal/recorder"
	"probe/probe"
	"probe/sink"
)

// retryEvery paces the attempts to open a socket for a target whose interface
// or source address is missing.
const retryEvery = time.Second

// A target is a configured path and its monitor.
type target struct {
	feed
	cfg config.Target

	// The rest belongs to the agent's goroutine.
	addr    netip.Addr // invalid until the name resolves
	tape    *recorder.Target
	session *probe.Session
	trouble error // why there is no session
	retryAt time.Duration
	lookup
}

func (t *target) status() sink.Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.monitor.Status()
}

// finish ends the probing and closes the monitor, which can still be read.
func (t *target) finish(now time.Duration, why sink.Reason) {
	if t.session != nil {
		t.session.Stop()
		t.session = nil
	}
	t.flush(now)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.monitor.Close(now, why)
	if t.tape != nil {
		t.tape.Close()
	}
}

// begin gives t a new monitor for addr, warm if the path is known, and starts
// to probe if addr is valid.
func (a *Agent) begin(t *target, addr netip.Addr) error {
	origin := &sink.Origin{Host: a.cfg.Hostname, Target: t.cfg.Name, Protocol: t.cfg.Probe.Protocol.String(), Labels: t.cfg.Labels}
	if addr.IsValid() {
		origin.Address = addr.String()
	}
	out, tape := a.sinks.forTarget(t.cfg)
	m, err := monitor.New(t.cfg.Monitor, origin, a.clock.at, out)
	if err != nil {
		return fmt.Errorf("target %q: %w", t.cfg.Name, err)
	}
	t.mu.Lock()
	t.monitor, t.interval, t.failures, t.down, t.calmBelow = m, t.cfg.Probe.Interval, 0, false, 0
	t.addr, t.tape, t.trouble = addr, tape, nil
	a.memory.recall(t)
	t.mu.Unlock()
	if addr.IsValid() {
		a.connect(t, a.prober.Now())
	}
	return nil
}

func (a *Agent) connect(t *target, now time.Duration) {
	spec := t.cfg.Probe
	spec.Addr = netip.AddrPortFrom(t.addr, spec.Addr.Port())
	t.session, t.trouble = a.prober.Add(spec, &t.feed)
	t.retryAt = now + retryEvery
}

// retry looks after a target that has no session. Telling its monitor of failed
// sends makes it down, with the cause, like any other that cannot be reached.
func (a *Agent) retry(t *target, now time.Duration) {
	if t.addr.IsValid() && now >= t.retryAt {
		a.connect(t, now)
	}
	if t.session != nil {
		return
	}
	if cause := cmp.Or(t.trouble, t.unresolved(now)); cause != nil {
		t.Observe(probe.Sample{Status: probe.NotSent, Sent: now, At: now, Err: cause})
		t.failures++
	}
}

// forbidden returns the error of a target that this process may not probe.
func (a *Agent) forbidden() error {
	for _, t := range a.list() {
		if errors.Is(t.trouble, os.ErrPermission) {
			return t.trouble
		}
	}
	return nil
}
