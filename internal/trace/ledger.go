package trace

import (
	"time"

	"probe/probe"
	"probe/sink"
)

// A ledger does a prober's accounting for a recording that has only sends and
// replies: it decides what is lost, late, duplicated or reordered. Its callers
// give times on the recording's clock.
type ledger struct {
	timeline
	timeout time.Duration
	// memory is how long past its timeout a probe's reply may still be recorded.
	memory time.Duration
	epoch  time.Duration // when the first probe was sent

	probes  queue[entry] // the latest ones, up to slot next-1
	expired uint64       // slots below this are past their timeout
}

type entry struct {
	sent    time.Duration
	settled time.Duration // no further outcome comes before this
	status  probe.Status
}

// noReply is the RTT of a lost probe.
const noReply = time.Duration(-1)

// probe records the probe of the next slot together with its outcome.
func (l *ledger) probe(sent, rtt time.Duration) {
	if l.send(sent); rtt != noReply {
		l.reply(l.next-1, rtt, sent)
	}
}

// send records the probe of the next slot.
func (l *ledger) send(at time.Duration) {
	if l.next == 0 {
		l.epoch = at
		l.start(at)
	}
	l.advance(at)
	sent := max(at-l.epoch, l.now)
	l.probes.push(entry{sent: sent, status: probe.Sent})
	l.slot(probe.Sample{Status: probe.Sent, Seq: l.next, Sent: sent, At: sent})
}

// advance says that every send and every reply up to now has been recorded.
func (l *ledger) advance(now time.Duration) {
	now -= l.epoch
	for ; l.expired < l.next; l.expired++ {
		e := l.entry(l.expired)
		if e.sent+l.timeout > now {
			break
		}
		l.expire(l.expired, e)
	}
	for l.next-uint64(l.probes.len()) < l.expired && l.probes.front().sent+l.timeout+l.memory < now {
		l.probes.pop()
	}
	l.release(now)
}

func (l *ledger) expire(slot uint64, e *entry) {
	if e.status == probe.Sent {
		e.status, e.settled = probe.Lost, e.sent+l.timeout
		l.outcome(probe.Sample{Status: probe.Lost, Seq: slot, Sent: e.sent, At: e.settled})
	}
}

// entry returns nil for a slot that is forgotten or yet to come.
func (l *ledger) entry(slot uint64) *entry {
	if age := l.next - slot; slot < l.next && age <= uint64(l.probes.len()) {
		return &l.probes.items()[l.probes.len()-int(age)]
	}
	return nil
}

// reply records a reply that arrived rtt after its probe, and no sooner than at.
func (l *ledger) reply(slot uint64, rtt, at time.Duration) {
	e := l.entry(slot)
	if e == nil {
		return
	}
	if rtt > l.timeout {
		l.expire(slot, e)
	}
	// The send time may be an estimate, but only a step of the clock puts it further off.
	at = min(at-l.epoch, e.sent+rtt+l.timeout)
	s := probe.Sample{Status: probe.Duplicate, Seq: slot, Sent: e.sent, RTT: rtt, At: max(e.sent+rtt, at, e.settled)}
	switch e.status {
	case probe.Sent:
		s.Status = probe.Answered
	case probe.Lost:
		s.Status = probe.Late
	case probe.Refused:
		return
	}
	e.status, e.settled = probe.Answered, s.At
	l.outcome(s)
}

// refuse records an ICMP error that came in place of a reply.
func (l *ledger) refuse(slot uint64, at time.Duration, cause error) {
	if e := l.entry(slot); e != nil && e.status == probe.Sent && at-l.epoch <= e.sent+l.timeout {
		e.status = probe.Refused
		l.outcome(probe.Sample{Status: probe.Refused, Seq: slot, Sent: e.sent, At: max(e.sent, at-l.epoch), Err: cause})
	}
}

// close ends the series. A probe that has no reply by now is lost.
func (l *ledger) close() {
	if l.next == 0 {
		return
	}
	for ; l.expired < l.next; l.expired++ {
		l.expire(l.expired, l.entry(l.expired))
	}
	l.finish(0, sink.Stopped)
}

func (e *entry) answered() bool { return e.status == probe.Answered }
