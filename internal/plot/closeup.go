package plot

import (
	"fmt"
	"math"
	"time"

	"probe/sink"
)

const (
	// closeUpProbes is few enough to tell one from the next, as in the paper's figures.
	closeUpProbes = 400
	// closeUpAfter of them follow the moment that the alert fired.
	closeUpAfter = 150
)

// warned reports whether a lead is long enough to use, and too short to be luck.
func warned(lead time.Duration) bool { return 50*time.Millisecond <= lead && lead <= time.Second }

// A closeUp keeps the probes around one episode: the last that was warned of,
// or else the last, or else just the end of the recording.
type closeUp struct {
	recent [closeUpProbes]stretch // a ring
	count  int

	// Of the episode chosen.
	fired, resolved time.Duration
	lead, threshold time.Duration
	until           int // the count at which its last probe is in
	kept            []stretch
}

func (c *closeUp) add(at time.Duration, probe *column) {
	c.recent[c.count%closeUpProbes] = stretch{at, at, *probe}
	if c.count++; c.count == c.until {
		c.keep()
	}
}

func (c *closeUp) keep() { c.kept = append(c.kept[:0], c.recent[:min(c.count, closeUpProbes)]...) }

func (c *closeUp) alert(at time.Duration, a *sink.Alert) {
	switch {
	case a.State == sink.Firing && (warned(a.Lead) || !warned(c.lead)):
		c.fired, c.resolved, c.lead, c.threshold = at, math.MaxInt64, a.Lead, a.Threshold
		c.until = c.count + closeUpAfter
	case a.State == sink.Resolved:
		c.resolved = min(c.resolved, at)
	}
}

// chart returns the close-up, unless the whole recording is already that close.
func (c *closeUp) chart(zero time.Time) (chart, bool) {
	if c.count <= 2*closeUpProbes {
		return chart{}, false
	}
	if c.until == 0 || c.count < c.until {
		c.keep()
	}
	start := c.kept[0].from
	for _, probe := range c.kept {
		start = min(start, probe.from)
	}
	line := newTimeline(start)
	for _, probe := range c.kept {
		line.add(probe.from, &probe.column)
	}
	view := chart{timeline: &line, zero: zero, title: "Close-up: the end of the recording"}
	if c.until == 0 {
		return view, true
	}
	line.paint(&stretch{start, line.end(), column{threshold: between(c.threshold, c.threshold)}})
	line.paint(&stretch{c.fired, c.resolved, column{marks: congested}})
	view.title = "Close-up: the last episode"
	if c.lead > 0 {
		line.paint(&stretch{c.fired - c.lead, c.fired, column{marks: predicted}})
	}
	if warned(c.lead) {
		view.title += fmt.Sprintf(" that was warned of, %d ms ahead", c.lead.Milliseconds())
	}
	return view, true
}
