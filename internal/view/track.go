package view

import (
	"sync"
	"time"

	"probe/sink"
)

const (
	// finestStep is the least time that a dot of the chart stands for: short
	// enough to show a lead time, long enough for the eye to follow.
	finestStep = 50 * time.Millisecond
	// trackSteps are kept, two to a character: a wide terminal's worth in 5 kB.
	trackSteps = 320
)

// A step holds the replies that arrived in one dot's time, in milliseconds.
type step struct {
	low, high float32 // zero without a reply
	forecast  float32 // the last one made, at the furthest horizon
	lost      bool    // a probe sent in this time got no reply
}

// A track is one target's recent past, as the probe loop writes it.
type track struct {
	mu sync.Mutex
	past
}

type past struct {
	// interval is learned from the first two samples. Before that, nothing is kept.
	interval  time.Duration
	firstSeq  uint64
	firstSent time.Duration
	started   bool
	horizon   int
	// zero is the wall time from which the steps are counted.
	zero   time.Time
	newest int
	steps  [trackSteps]step
}

func (p *past) stepTime() time.Duration { return max(p.interval, finestStep) }

// at returns step i, which is empty if it is forgotten or yet to come.
func (p *past) at(i int) step {
	if !p.holds(i) {
		return step{}
	}
	return p.steps[i%trackSteps]
}

func (p *past) holds(i int) bool { return i >= 0 && i <= p.newest && i > p.newest-trackSteps }

// add drops s rather than wait for a frame to be copied.
func (t *track) add(s *sink.Sample) {
	if s.Status == sink.Duplicate || !t.mu.TryLock() {
		return
	}
	defer t.mu.Unlock()
	if t.interval <= 0 && !t.learnInterval(s) {
		return
	}
	if now := int((s.Elapsed + s.RTT + s.Held) / t.stepTime()); now > t.newest {
		for i := max(t.newest, now-trackSteps) + 1; i <= now; i++ {
			t.steps[i%trackSteps] = step{}
		}
		t.newest, t.zero = now, s.Time.Add(-s.Elapsed)
	}
	i := int((s.Elapsed + s.RTT) / t.stepTime())
	if !t.holds(i) {
		return
	}
	step := &t.steps[i%trackSteps]
	if s.Status != sink.OK && s.Status != sink.Late {
		step.lost = true
		return
	}
	rtt := float32(inMilliseconds(s.RTT))
	if step.high = max(step.high, rtt); step.low == 0 || rtt < step.low {
		step.low = rtt
	}
	for _, f := range s.Forecasts {
		if f.Horizon >= t.horizon {
			t.horizon, step.forecast = f.Horizon, float32(inMilliseconds(f.RTT))
		}
	}
}

func (p *past) learnInterval(s *sink.Sample) bool {
	if p.started && s.Seq > p.firstSeq {
		p.interval = ((s.Elapsed - p.firstSent) / time.Duration(s.Seq-p.firstSeq)).Round(time.Millisecond)
	}
	p.started, p.firstSeq, p.firstSent = true, s.Seq, s.Elapsed
	return p.interval > 0
}

func (t *track) snapshot() past {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.past
}
