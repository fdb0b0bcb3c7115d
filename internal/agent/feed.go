package agent

import (
	"sync"
	"time"

	"probe/internal/monitor"
	"probe/probe"
)

// Between two ticks the processor's caches go cold, and fetching a monitor's
// memory again costs twice what its work does. So samples that cannot lead to
// an alert wait, within these limits, to be handed over together. A monitor goes
// by the samples' own times, so its results are the same.
const (
	batchProbes = 16
	maxWaiting  = 3 * batchProbes // each is sent and answered, and a tick may be skipped
	maxWait     = 500 * time.Millisecond
	// Targets take turns, this many at a time: all in one tick would overrun it.
	targetsPerTurn = 32
)

// A feed passes a session's samples to a monitor, and lets others look at the
// monitor in between. It is a probe.Observer and a probe.Pacer.
type feed struct {
	// These belong to whoever delivers the samples.
	down bool
	// calmBelow is the RTT under which a reply can wait; zero if none can.
	calmBelow time.Duration
	interval  time.Duration
	turn      uint64
	answered  time.Duration // when the last probe to be answered was sent
	handed    time.Duration // the time that the monitor has been told of
	n         int
	waiting   [maxWaiting]probe.Sample
	// failures counts the slots that were used up before a session began.
	failures uint64

	mu      sync.Mutex
	monitor *monitor.Monitor
}

func (f *feed) Down() bool { return f.down }

func (f *feed) Observe(s probe.Sample) {
	f.waiting[f.n] = s
	f.n++
	canWait := s.Status == probe.Sent && (s.Seq+f.turn)%batchProbes != 0
	if s.Status == probe.Answered {
		canWait, f.answered = s.RTT < f.calmBelow, s.Sent
	}
	if !canWait || f.n == maxWaiting {
		f.flush(s.At)
	}
}

// Advance also hands over if a reply is overdue, which may be the first sign of a stall.
func (f *feed) Advance(now time.Duration) {
	if f.calmBelow == 0 || now-f.answered > f.interval+f.calmBelow || now-f.handed >= maxWait {
		f.flush(now)
	}
}

func (f *feed) flush(now time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.waiting[:f.n] {
		s.Seq += f.failures
		f.monitor.Observe(s)
	}
	f.monitor.Advance(now)
	f.n, f.handed, f.down, f.calmBelow = 0, now, f.monitor.Down(), f.monitor.CalmBelow()
}
