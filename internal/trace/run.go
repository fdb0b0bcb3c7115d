package trace

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"probe/probe"
	"probe/sink"
)

const (
	// clockJitter is how far the wall clock may seem to move against the
	// monotonic one without having been set.
	clockJitter = time.Millisecond
	// maxWaiting is four times the probes of the longest timeout at the shortest interval.
	maxWaiting = 4 * int(probe.MaxTimeout/probe.MinInterval)
)

// A run is the agent's sample lines for one target, from one start of the
// agent. They are in order of outcome, and a probe in flight has no line yet,
// so a slot is given out only once those before it are accounted for.
type run struct {
	timeline
	why sink.Reason

	waiting     queue[probe.Sample] // Sent or NotSent, by Seq
	first, last slotTime            // the lowest and highest slots with a line
	given       slotTime            // the last slot given out
	seen, begun bool                // a slot has had a line; one has been given out
	// settled is a slot up to which every probe has had its line.
	settled uint64
	heard   time.Duration // the time of the latest line

	epoch time.Duration // the wall clock at time zero, by the latest line
	steps queue[clockStep]

	summarized bool // no sample has followed the last summary
	inFlight   uint64
}

type slotTime struct {
	seq  uint64
	sent time.Duration
}

type clockStep struct{ at, epoch time.Duration }

func newRun(line timeline, epoch time.Duration) *run {
	line.start(epoch)
	return &run{timeline: line, why: sink.Stopped, epoch: epoch}
}

func (r *run) sameClock(epoch time.Duration) bool { return (epoch - r.epoch).Abs() <= clockJitter }

// goesOnWith reports whether s is next by the monotonic clock, whatever the
// wall clock did.
func (r *run) goesOnWith(s *probe.Sample) bool {
	return s.At >= r.heard-clockJitter && (s.At-r.heard < probe.MaxTimeout || s.Seq == r.last.seq+1)
}

// fits reports whether s can be of this run: a probe's first line must be the
// only one for its slot, and one that follows must have had a first.
func (r *run) fits(s *probe.Sample, follows bool) bool {
	if s.Seq > r.last.seq {
		return !follows && s.Sent >= r.last.sent-clockJitter
	}
	if s.Sent > r.last.sent+clockJitter {
		return false
	}
	if r.begun && s.Seq < r.next {
		return follows && s.Seq >= r.first.seq
	}
	_, waits := slices.BinarySearchFunc(r.waiting.items(), s.Seq, func(w probe.Sample, seq uint64) int { return cmp.Compare(w.Seq, seq) })
	return waits == follows
}

func (r *run) add(s probe.Sample, follows bool, epoch time.Duration) error {
	if !r.sameClock(epoch) {
		r.epoch = epoch
		r.steps.push(clockStep{s.At, epoch})
	}
	r.heard, r.summarized = max(r.heard, s.At), false
	if follows {
		s.At = r.heard // never before its probe's first line
	}
	if s.Status != probe.NotSent {
		r.outcome(s)
	}
	if !follows {
		slot := probe.Sample{Status: probe.Sent, Seq: s.Seq, Sent: s.Sent, At: s.Sent}
		if s.Status == probe.NotSent {
			slot = s
		}
		r.waiting.insert(slot, func(w *probe.Sample) bool { return w.Seq > s.Seq })
		if !r.seen || s.Seq < r.first.seq {
			r.first = slotTime{s.Seq, s.Sent}
		}
		if r.seen = true; s.Seq >= r.last.seq {
			r.last = slotTime{s.Seq, s.Sent}
		}
	}
	// Probes time out in order, so none before this one is still in flight.
	if s.Status == probe.Lost || s.Status == probe.Dropped {
		r.settled = max(r.settled, s.Seq)
	}
	if max(r.waiting.len(), r.outcomes.len()) > maxWaiting {
		return fmt.Errorf("more than %d samples of one target are within %v", maxWaiting, probe.MaxTimeout)
	}
	r.giveReady()
	return nil
}

// summarize takes a summary line, which may turn out to be the run's last.
func (r *run) summarize(wall time.Duration, inFlight uint64) {
	at := wall - r.epoch
	// A summary out of step with the samples has met a change of the clock.
	if at < r.heard-probe.MaxTimeout || at > r.heard+2*probe.MaxTimeout+r.pace() {
		at = r.heard
	}
	r.heard, r.summarized, r.inFlight = max(r.heard, at), true, min(inFlight, uint64(maxWaiting))
}

// giveReady gives out the slots before which no probe can still be in flight.
func (r *run) giveReady() {
	for r.waiting.len() > 0 {
		s := r.waiting.front()
		if s.Seq != r.next && s.Seq > r.settled && s.Sent+probe.MaxTimeout >= r.heard {
			return
		}
		r.give(*s)
		r.waiting.pop()
	}
}

// give gives out s, after skipping any slots before it.
func (r *run) give(s probe.Sample) {
	for ; r.steps.len() > 0 && r.steps.front().at <= s.At; r.steps.pop() {
		r.release(r.steps.front().at - 1)
		r.setClock(r.steps.front().epoch)
	}
	if r.begun && s.Seq > r.next {
		r.slot(probe.Sample{Status: probe.Skipped, Seq: r.next, Slots: s.Seq - r.next, Sent: s.Sent, At: s.Sent})
	}
	r.slot(s)
	r.begun, r.given = true, slotTime{s.Seq, s.Sent}
}

// pace is the mean time from one slot to the next.
func (r *run) pace() time.Duration {
	return max(r.last.sent-r.first.sent, 0) / time.Duration(max(r.last.seq-r.first.seq, 1))
}

// close ends the run. The last summary counts the probes that were in flight
// and so have no line: they are the last slots, and then the latest gaps.
func (r *run) close() {
	var gaps, tail uint64
	if r.waiting.len() > 0 {
		gaps = r.last.seq + 1 - r.next - uint64(r.waiting.len())
	}
	pace := r.pace()
	if !r.summarized || pace == 0 {
		r.inFlight = 0
	} else if tail = uint64((r.heard - r.last.sent) / pace); tail+gaps == r.inFlight+1 && tail > 0 {
		tail-- // the last tick was due but had not come
	}
	tail = min(max(tail, r.inFlight-min(gaps, r.inFlight)), r.inFlight)
	skipped := gaps - min(gaps, r.inFlight-tail)

	unanswered := func(seq uint64, sent time.Duration) {
		sent = min(max(sent, r.given.sent), r.heard)
		r.give(probe.Sample{Status: probe.Sent, Seq: seq, Sent: sent, At: sent})
	}
	for _, s := range r.waiting.items() {
		skip := min(skipped, s.Seq-r.next)
		skipped -= skip
		for seq := r.next + skip; seq < s.Seq; seq++ {
			unanswered(seq, s.Sent-time.Duration(s.Seq-seq)*pace)
		}
		r.give(s)
	}
	// A target that is down has its probes further apart.
	stride := uint64(1)
	if tail > 0 {
		stride = max(uint64((r.heard-r.last.sent)/pace)/tail, 1)
	}
	for n := stride; n <= tail*stride; n += stride {
		unanswered(r.last.seq+n, r.last.sent+time.Duration(n)*pace)
	}
	r.finish(r.heard, r.why)
}
