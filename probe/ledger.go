package probe

import (
	"sort"
	"time"
)

const (
	// duplicateWindow is how long an answered probe is remembered, at least until
	// the next is sent. Links and switches duplicate within milliseconds.
	duplicateWindow = time.Second
	// lateWindow is how long past its timeout a lost probe is remembered. Radio
	// links can hold packets for over ten seconds.
	lateWindow = 15 * time.Second
	// maxOverdue bounds the memory of those, at 160 kB a target.
	maxOverdue = 4096
)

// A tag is what a probe carries to be known by when it comes back.
type tag struct {
	// number counts the target's probes and wraps. Only differences matter.
	number uint32
	// token is unpredictable, so that nobody who has not seen the probe, such as
	// another agent, can answer it.
	token uint64
}

// A record is the local half of a probe. Times never travel in the packet.
type record struct {
	token uint64
	slot  uint64
	sent  time.Duration
	// waited is how long after sent the probe entered the interface's queue.
	waited time.Duration
	number uint32
	status Status // Sent until it is settled
	// stamped says that sent is the kernel's time, not ours from just before.
	stamped bool
	// vague says that there is no such time, and that ours may be far too early.
	vague bool
	// overflowed says that the receive buffer was full when the reply was due.
	overflowed bool
}

// A ledger holds the probes that a reply could still refer to.
type ledger struct {
	next    uint32       // the next probe's number
	recent  ring[record] // consecutive numbers, up to next-1
	settled int          // this many of the first in recent are not in flight
	overdue ring[record] // older ones that had no reply, in order
}

func (l *ledger) open(slot, token uint64, now time.Duration) {
	l.recent.push(record{token: token, slot: slot, sent: now, number: l.next, status: Sent})
	l.next++
}

// newest returns the last probe, or nil if there is none.
func (l *ledger) newest() *record { return l.find(l.next - 1) }

// oldestInFlight returns nil if every probe is settled.
func (l *ledger) oldestInFlight() *record {
	for ; l.settled < l.recent.size; l.settled++ {
		if r := l.recent.at(l.settled); r.status == Sent {
			return r
		}
	}
	return nil
}

// inFlight yields the probes that are not settled, newest first.
func (l *ledger) inFlight(yield func(*record) bool) {
	for i := l.recent.size - 1; i >= l.settled; i-- {
		if r := l.recent.at(i); r.status == Sent && !yield(r) {
			return
		}
	}
}

func (l *ledger) find(number uint32) *record {
	age := l.next - number
	if age >= 1 && age <= uint32(l.recent.size) {
		return l.recent.at(l.recent.size - int(age))
	}
	i := sort.Search(l.overdue.size, func(i int) bool { return l.next-l.overdue.at(i).number <= age })
	if i < l.overdue.size && l.overdue.at(i).number == number {
		return l.overdue.at(i)
	}
	return nil
}

// match returns the probe that carried t, or nil.
func (l *ledger) match(t tag) *record {
	if r := l.find(t.number); r != nil && r.token == t.token {
		return r
	}
	return nil
}

// forget drops the probes that nothing more is expected of. It waits until room
// is needed, so that most ticks do not touch old memory.
func (l *ledger) forget(now, timeout time.Duration) {
	if !l.recent.full() {
		return
	}
	for l.settled > 0 && l.recent.size > 1 && now-l.recent.at(0).sent > duplicateWindow {
		if r := l.recent.at(0); r.status == Lost {
			l.overdue.pushWithin(maxOverdue, *r)
		}
		l.recent.dropFirst()
		l.settled--
	}
	for l.overdue.size > 0 && now-l.overdue.at(0).sent > timeout+lateWindow {
		l.overdue.dropFirst()
	}
}
