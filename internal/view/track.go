package view

import (
	"cmp"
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
	// stepTime is set by the second sample. Before that, nothing is kept.
	stepTime time.Duration
	// interval is the mean since the first sample, which evens out the jitter.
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
	if t.stepTime == 0 {
		t.learnInterval(s)
		return
	}
	if now := int((s.Elapsed + s.RTT + s.Held) / t.stepTime); now > t.newest {
		for i := max(t.newest, now-trackSteps) + 1; i <= now; i++ {
			t.steps[i%trackSteps] = step{}
		}
		t.newest, t.zero = now, s.Time.Add(-s.Elapsed)
		t.learnInterval(s)
	}
	i := int((s.Elapsed + s.RTT) / t.stepTime)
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

func (p *past) learnInterval(s *sink.Sample) {
	if !p.started {
		p.started, p.firstSeq, p.firstSent = true, s.Seq, s.Elapsed
	}
	if s.Seq > p.firstSeq {
		p.interval = (s.Elapsed - p.firstSent) / time.Duration(s.Seq-p.firstSeq)
		p.stepTime = cmp.Or(p.stepTime, max(p.interval.Round(finestStep), finestStep))
	}
}

func (t *track) snapshot() past {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.past
}
