package probe

import "time"

// A clock tells the time since the run began, and translates the kernel's
// timestamps to it. Those are on the wall clock, which can be stepped.
type clock struct {
	start time.Time
	// wall is time.Now, but for tests.
	wall func() time.Time
	// offset is the wall clock's lead, in Unix time, and before is what it was
	// until the last step. Both clocks are slewed alike, so only a step moves it.
	offset, before time.Duration
}

func (c *clock) now() time.Duration { return time.Since(c.start) }

// check looks for a step of the wall clock, and returns the time.
func (c *clock) check() time.Duration {
	early := c.now()
	wall := time.Duration(c.wall().UnixNano())
	late := c.now()
	c.calibrate(early, wall, late)
	return late
}

// calibrate takes a reading of the wall clock that was made between two of
// ours. The offset stays exactly as it is unless they contradict it, so that it
// cancels out of every RTT.
func (c *clock) calibrate(early, wall, late time.Duration) {
	least, most := wall-late, wall-early
	if c.offset < least || c.offset > most {
		c.before, c.offset = c.offset, least+(most-least)/2
	}
}

// translate returns the time of a kernel timestamp that must lie between from
// and to. It fails for one that is missing or makes no sense.
func (c *clock) translate(stamp, from, to time.Duration) (time.Duration, bool) {
	for _, offset := range [...]time.Duration{c.offset, c.before} {
		if at := stamp - offset; stamp != 0 && from <= at && at <= to {
			return at, true
		}
	}
	return 0, false
}
