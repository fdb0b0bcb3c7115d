package trace

import (
	"time"

	"probe/probe"
	"probe/sink"
)

// A timeline puts one series' samples on the tape in order of time. It is told
// of slots in their order, and of outcomes in any order, ahead of their time.
type timeline struct {
	tape  *tape
	track *track
	// judgeOrder is set where the recording does not say which replies were overtaken.
	judgeOrder bool

	outcomes queue[probe.Sample] // by At
	now      time.Duration       // the time of the last sample given out
	next     uint64              // the slot after the last one given out
	replied  uint64              // the highest slot with a reply
}

// start begins the series, whose time zero is epoch on the recording's clock.
func (l *timeline) start(epoch time.Duration) {
	l.setClock(epoch)
	l.tape.put(step{track: l.track, op: begin})
}

func (l *timeline) setClock(epoch time.Duration) {
	l.tape.put(step{track: l.track, op: setClock, Sample: probe.Sample{At: epoch}})
}

// slot gives out a Sent, NotSent or Skipped sample, after all that precedes it.
func (l *timeline) slot(s probe.Sample) {
	l.release(s.At)
	l.next = s.Seq + max(s.Slots, 1)
	l.emit(&s)
}

// outcome holds s until its time comes.
func (l *timeline) outcome(s probe.Sample) {
	l.outcomes.insert(s, func(o *probe.Sample) bool { return o.At > s.At })
}

// release gives out the outcomes up to now.
func (l *timeline) release(now time.Duration) {
	for ; l.outcomes.len() > 0; l.outcomes.pop() {
		s := l.outcomes.front()
		if s.At > now || s.Seq >= l.next {
			return
		}
		if l.judgeOrder && (s.Status == probe.Answered || s.Status == probe.Late) {
			s.Reordered = s.Status == probe.Answered && s.Seq < l.replied
			l.replied = max(l.replied, s.Seq)
		}
		l.emit(s)
	}
}

func (l *timeline) emit(s *probe.Sample) {
	// Rounded or estimated times can disagree a little; time must not run back.
	l.now = max(l.now, s.At)
	s.At = l.now
	l.tape.put(step{track: l.track, Sample: *s})
}

// finish gives out the rest and ends the series, no earlier than at.
func (l *timeline) finish(at time.Duration, why sink.Reason) {
	l.release(forever)
	l.track.why = why
	l.tape.put(step{track: l.track, op: end, Sample: probe.Sample{At: max(at, l.now)}})
}

const forever = time.Duration(1<<63 - 1)
