package probe

import "time"

// Status says what a Sample reports about its probe.
type Status uint8

// A slot is Skipped, NotSent or Sent. A probe that was Sent is settled exactly
// once, as Answered, Lost, Refused or Dropped. Late and Duplicate may follow.
const (
	Sent      Status = iota // it left the host
	Answered                // its reply came within the timeout
	Lost                    // the timeout passed without a reply
	Refused                 // an ICMP error came in place of a reply
	Dropped                 // its reply or timestamp vanished while this host's receive buffer overflowed
	Late                    // a reply came for a probe already reported Lost
	Duplicate               // a further reply came for a probe that has one
	NotSent                 // this host could not send it
	Skipped                 // the process was stalled when it was due
)

// A Sample is one step in the life of one probe.
//
// Times count from the start of the run on a monotonic clock, so a step of the
// wall clock changes none of them.
type Sample struct {
	Status Status
	// Reordered marks a reply that came after the reply to a later probe.
	Reordered bool
	// Seq is the probe's slot: the number of intervals since the target's first.
	Seq uint64
	// Slots is the length of a Skipped run, which starts at Seq.
	Slots uint64
	// Sent is when the probe left, or was due to.
	Sent time.Duration
	// At is when this step happened. For a reply it is Sent + RTT + any time
	// that was not spent on the path, such as the reflector's own.
	At time.Duration
	// RTT is set for Answered, Late and Duplicate.
	RTT time.Duration
	// Err is the cause of Refused and NotSent.
	Err error
}

// An Observer receives one target's samples in order of At. Calls never
// overlap. They come from the loop that sends the probes, so they must not block.
type Observer interface {
	Observe(Sample)
	// Advance says that every sample up to now has been delivered. It is called
	// at least every Tick while a probe is outstanding, whatever the interval.
	Advance(now time.Duration)
}

// A Pacer is an Observer that knows when its target is down. Such a target is
// probed only a few times a second; the slots between are not reported.
type Pacer interface {
	Down() bool
}

// Tick is the longest that a reply waits before its Observer hears of it.
const Tick = 5 * time.Millisecond
