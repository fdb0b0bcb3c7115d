package monitor

import (
	"strings"
	"syscall"
	"time"

	"probe/probe"
	"probe/sink"
)

const (
	// longestHold is how long a router keeps a packet while it asks for a
	// neighbour's link address: three tries a second apart, and some slack.
	longestHold = 3500 * time.Millisecond
	// harmlessHold delays at most two of the four probes a second that go to a
	// target that is down, and two do not move the median.
	harmlessHold = 500 * time.Millisecond
)

// down is the alert for a target that does not answer, or cannot be sent to.
type down struct {
	deadline time.Duration
	// since is when the first probe after the last reply was due, and probes
	// counts those from it on.
	since  time.Duration
	probes int
	cause  string // the last error since the last reply
	// cutUntil is the end of the last outage that was not a stall.
	cutUntil time.Duration
	episode
}

// attempt notes a probe, whether or not it left the host.
//
// The deadline is set by a probe from the second half of the silence, which
// then has the other half to be answered. At a steady pace that comes to the
// same as waiting for after; but at a slow one the last probe gets its chance,
// and a stall of this process is not mistaken for the target's silence.
func (d *down) attempt(now, after time.Duration, probes int) {
	if d.probes++; d.probes == 1 {
		d.since = now
	}
	if d.deadline == never && d.probes >= probes && now-d.since >= after/2 && !d.open() {
		d.deadline = now + after/2
	}
}

func (d *down) endSilence() { d.probes, d.deadline = 0, never }

// fireDown also ends the other alerts: nothing is known of the delay or the
// loss of a path that carries nothing.
func (m *Monitor) fireDown() {
	d := &m.down
	d.deadline = never
	m.announce(&d.episode, sink.Alert{State: sink.Firing, Cause: d.cause, Hint: downHint(d.cause, m.origin.Protocol)})
	m.endCongestion(sink.WentDown)
	m.resolve(&m.loss.episode, sink.WentDown)
}

// heard notes a sign of life, and reports whether its RTT speaks of the path.
//
// A link that stalls delivers in the end all that it held, and that delay is
// congestion. One that was cut has lost the first probes, and when it returns
// a router lets go of the last few, which only waited for its ARP.
func (m *Monitor) heard(s *probe.Sample) (valid bool) {
	d := &m.down
	if d.open() {
		if s.Sent > d.since+m.cfg.DownAfter/2 && s.RTT > harmlessHold && s.RTT < longestHold {
			d.cutUntil = m.path.now
		}
		m.resolve(&d.episode, sink.Recovered)
		m.loss.restart(m.path.now)
	}
	d.endSilence()
	d.cause = ""
	return s.Sent >= d.cutUntil
}

// downHint says what might help. It goes by the error's text, which is all
// that a recording keeps of it.
func downHint(cause, protocol string) string {
	is := func(errno syscall.Errno) bool { return strings.Contains(cause, errno.Error()) }
	switch {
	case is(syscall.ECONNREFUSED) && protocol == "udp":
		return "the UDP port is closed or a firewall rejects it: run `probe reflect` on the target"
	case is(syscall.ECONNREFUSED), is(syscall.EACCES):
		return "a firewall or a prohibit route rejects the probes"
	case is(syscall.EMSGSIZE):
		return "the probe is too big for the path: lower --size"
	case is(syscall.EPERM):
		return "a firewall on this host stops the probes"
	case is(syscall.ENETUNREACH), is(syscall.ENETDOWN), is(syscall.ENODEV):
		return "there is no route to the target: check the interface and `ip route get`"
	case strings.Contains(cause, "time to live"):
		return "the route to the target probably loops"
	case is(syscall.EHOSTUNREACH):
		return "the target does not answer on its link, or a router has no way to it"
	case is(syscall.EADDRNOTAVAIL):
		return "the source address is not on this host"
	case cause == "" && protocol == "udp":
		return "check that a reflector runs on the target, with the same key, and that firewalls let it through"
	}
	return ""
}
