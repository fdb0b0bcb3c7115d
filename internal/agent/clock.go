package agent

import (
	"sync/atomic"
	"time"
)

// leastStep is the smallest step of the wall clock that events follow. NTP
// slews smaller errors away, and slewing moves the run's clock too.
const leastStep = 10 * time.Millisecond

// A wallClock turns times on the run's monotonic clock into events' times.
type wallClock struct {
	elapsed func() time.Duration
	now     func() time.Time
	start   atomic.Int64 // the run's, in Unix nanoseconds, as the wall clock now has it
}

func newWallClock(elapsed func() time.Duration) *wallClock {
	c := &wallClock{elapsed: elapsed, now: time.Now}
	for c.start.Load() == 0 {
		c.check()
	}
	return c
}

func (c *wallClock) at(elapsed time.Duration) time.Time {
	return time.Unix(0, c.start.Load()+int64(elapsed))
}

// check follows a step of the wall clock, and returns its size.
func (c *wallClock) check() time.Duration {
	before, wall, after := c.elapsed(), c.now(), c.elapsed()
	step := wall.Sub(c.at(after))
	// A thread that was put aside between the readings has seen no step.
	if after-before > leastStep/10 || step.Abs() < leastStep {
		return 0
	}
	c.start.Add(int64(step))
	return step.Round(time.Millisecond)
}
