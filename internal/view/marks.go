package view

import (
	"time"

	"probe/sink"
)

// marks is the line under the plot that shows alerts and lost probes.
func (c *chart) marks() []cell {
	cells := make([]cell, c.width)
	cellOf := func(t time.Time) int {
		step := c.newest
		if !t.IsZero() {
			step = min(int(t.Sub(c.zero)/c.stepTime), step)
		}
		return c.x(step) / dotsAcross
	}
	fill := func(from, to int, mark cell) {
		for x := max(from, 0); x <= min(to, c.width-1); x++ {
			cells[x] = mark
		}
	}
	for _, e := range c.episodes {
		switch {
		case e.kind == sink.Congestion && e.fired.IsZero():
			fill(cellOf(e.opened), cellOf(e.resolved), cell{'┄', &yellow})
		case e.kind == sink.Congestion:
			fill(cellOf(e.opened), cellOf(e.fired), cell{'┄', &yellow})
			fill(cellOf(e.fired), cellOf(e.resolved), cell{'━', &red})
		}
	}
	for i := c.first; i <= c.newest; i++ {
		if c.at(i).lost {
			fill(c.x(i)/dotsAcross, c.x(i)/dotsAcross, cell{'×', &magenta})
		}
	}
	for _, e := range c.episodes {
		if e.kind == sink.Down {
			fill(cellOf(e.opened), cellOf(e.resolved), cell{'━', &magenta})
		}
		if e.kind != sink.Congestion {
			continue
		}
		warned, fired := cellOf(e.opened), cellOf(e.fired)
		if !e.fired.IsZero() {
			fill(fired, fired, cell{'▲', &red})
			warned = min(warned, fired-1) // a short lead time still shows
		}
		if !e.opened.Equal(e.fired) {
			fill(warned, warned, cell{'△', &yellow})
		}
	}
	return cells
}

func marksLegend() string {
	return " " + predicted.paint("predicted") + "  " + congested.paint("firing") + "  " + magenta.Render("× lost") + " "
}
