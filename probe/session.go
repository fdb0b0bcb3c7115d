package probe

import (
	"cmp"
	"slices"
	"time"
)

// downInterval paces a target that is down: often enough to see it return at
// once, and seldom enough not to flood a path that is already in trouble.
const downInterval = 250 * time.Millisecond

// A Session is one target being probed.
type Session struct {
	observer Observer
	pacer    Pacer // nil if the observer is none
	shard    *shard
	lane     *lane
	timeout  time.Duration

	firstSlot uint64 // the lane's slot that is this session's Seq 0
	lastTry   time.Duration
	ledger    ledger
	inbox     []event
	active    bool          // it is in its shard's active list
	told      time.Duration // the time that the observer has been told up to

	// The last probe, by slot, that has been answered.
	answeredSlot uint64
	answeredSent time.Duration
	leastRTT     time.Duration

	placement
}

// An event is something learned during a step. The sockets give events in an
// order of their own, so they wait in the inbox until the step ends.
type event struct {
	status Status // Sent, NotSent, Skipped, Refused, Dropped, or Answered for any reply
	number uint32
	at     time.Duration
	rtt    time.Duration
	slot   uint64 // for NotSent and Skipped
	slots  uint64 // for Skipped
	err    error
}

// Stop ends the probing. The observer is told of all that has arrived, and is
// not called after Stop returns. Probes still in flight are never settled.
func (s *Session) Stop() { s.shard.prober.remove(s) }

// resting reports whether the target is down and not yet due another try.
func (s *Session) resting(now time.Duration) bool {
	return s.pacer != nil && s.pacer.Down() && now-s.lastTry < downInterval-Tick/2
}

func (s *Session) post(e event) {
	s.inbox = append(s.inbox, e)
	if !s.active {
		s.active = true
		s.shard.active = append(s.shard.active, s)
	}
}

// deliver tells the observer all that happened up to now, in order, and reports
// whether any probe is still in flight.
func (s *Session) deliver(now time.Duration) bool {
	slices.SortStableFunc(s.inbox, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	for i := range s.inbox {
		e := &s.inbox[i]
		s.expire(e.at)
		s.apply(e)
	}
	s.inbox = s.inbox[:0]
	s.expire(now)
	s.told = max(s.told, now)
	s.observer.Advance(s.told)
	s.ledger.forget(now, s.timeout)
	return s.ledger.oldestInFlight() != nil
}

// expire settles the probes whose timeout passed before now.
func (s *Session) expire(now time.Duration) {
	for r := s.ledger.oldestInFlight(); r != nil && r.sent+s.timeout < now; r = s.ledger.oldestInFlight() {
		r.status = Lost
		if r.overflowed {
			r.status = Dropped
		}
		s.tell(Sample{Status: r.status, Seq: r.slot, Sent: r.sent, At: r.sent + s.timeout})
	}
}

func (s *Session) apply(e *event) {
	if e.status == NotSent || e.status == Skipped {
		s.tell(Sample{Status: e.status, Seq: e.slot, Slots: e.slots, Sent: e.at, At: e.at, Err: e.err})
		return
	}
	r := s.ledger.find(e.number)
	sample := Sample{Status: e.status, Seq: r.slot, Sent: r.sent, At: e.at, RTT: e.rtt, Err: e.err}
	switch {
	case e.status == Sent:
	case e.status != Answered && r.status == Sent:
		r.status = e.status
	case e.status != Answered, r.status == Refused, r.status == Dropped:
		return // it has been accounted for, and not as a probe that may yet be late
	case r.status == Sent:
		r.status = Answered
		sample.Reordered = r.slot < s.answeredSlot
		s.answered(r, e)
	case r.status == Lost:
		r.status, sample.Status = Late, Late
		s.answered(r, e)
	default:
		sample.Status = Duplicate
	}
	s.tell(sample)
}

func (s *Session) answered(r *record, e *event) {
	s.answeredSlot, s.answeredSent = max(s.answeredSlot, r.slot), max(s.answeredSent, r.sent)
	if s.leastRTT == 0 || e.rtt < s.leastRTT {
		s.leastRTT = e.rtt
	}
	s.silentSince = 0
}

// tell keeps time from going back, as it would for a packet that was stamped
// just before one step and queued just after.
func (s *Session) tell(sample Sample) {
	s.told = max(s.told, sample.At)
	sample.At = s.told
	s.observer.Observe(sample)
}
