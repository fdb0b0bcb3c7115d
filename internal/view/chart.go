package view

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
)

const (
	labelWidth = len(" 0.025 ms ")
	// chartFoot is the lines under the plot: alerts, axis and times.
	chartFoot = 3
	// minChartHeight leaves three rows for the plot.
	minChartHeight = chartFoot + 3
	// cellsPerTick is two seconds at the finest step.
	cellsPerTick = 20
	// bridgedSteps is the longest gap that a line is drawn across. Jitter leaves
	// gaps of one step where each has a single probe.
	bridgedSteps = 2
)

// A chart draws one target's past, with the present near its right edge.
type chart struct {
	*past
	episodes  []*episode
	threshold time.Duration
	width     int // of the plot, in cells
	zoom      int // dots a step
	first     int // the step at the left edge
	ahead     int // steps from a forecast's making to its probe's reply
	scale     scale
}

func drawChart(p *past, episodes []*episode, threshold time.Duration, width, height int) []string {
	c := chart{past: p, episodes: episodes, threshold: threshold, width: max(width-labelWidth-2, 1)}
	if p.stepTime == 0 {
		c.past = &past{stepTime: finestStep}
	}
	dots := c.width * dotsAcross
	c.zoom = (dots + trackSteps - 1) / trackSteps
	c.ahead = int(c.foresight() / c.stepTime)
	c.first = p.newest + min(c.ahead, dots/c.zoom/4) + 1 - dots/c.zoom
	low, high := c.extent()
	plot := newCanvas(c.width, height-chartFoot)
	c.scale = newScale(low, high, len(plot))
	c.drawThreshold(plot)
	c.drawForecast(plot)
	c.drawRTT(plot)

	var lines []string
	for row, cells := range slices.Backward(plot) {
		lines = append(lines, c.label(row)+render(cells))
	}
	if notice := c.outageNotice(); notice != "" {
		notice = lipgloss.Place(width, len(plot), lipgloss.Center, lipgloss.Center, notice)
		lines = strings.Split(notice, "\n")[:len(plot)]
	}
	lines = append(lines, faint.Render(fmt.Sprintf("%*s │", labelWidth-1, "alerts"))+render(c.marks()))
	return append(lines, c.timeAxis()...)
}

// foresight is how far ahead the forecast that is drawn looks.
func (p *past) foresight() time.Duration {
	return time.Duration(p.horizon) * p.interval.Round(time.Millisecond/10)
}

func (c *chart) x(step int) int { return (step - c.first) * c.zoom }

// extent is the range of what is in sight, but for the forecast: a wild one
// must not flatten what was measured.
func (c *chart) extent() (low, high float64) {
	low, high = math.Inf(1), max(inMilliseconds(c.threshold), 0.1)
	if c.threshold > 0 {
		low = inMilliseconds(c.threshold)
	}
	for i := c.first; i <= c.newest; i++ {
		if s := c.at(i); s.high > 0 {
			low, high = min(low, float64(s.low)), max(high, float64(s.high))
		}
	}
	if math.IsInf(low, 1) {
		low = 0
	}
	return low, high
}

// outageNotice takes the place of a plot that an outage has left empty.
func (c *chart) outageNotice() string {
	for i := c.first; i <= c.newest; i++ {
		if c.at(i).high > 0 {
			return ""
		}
	}
	for _, e := range c.episodes {
		if e.condition() == down && e.resolved.IsZero() {
			text := down.paint("down since "+e.opened.Local().Format(time.TimeOnly)) + "\n" + e.onset + "\n" + e.hint
			return plain.Width(c.width).Align(lipgloss.Center).Render(text)
		}
	}
	return ""
}

func (c *chart) thresholdRow() int {
	if c.threshold == 0 {
		return -1
	}
	return c.scale.dot(inMilliseconds(c.threshold)) / dotsUp
}

func (c *chart) drawThreshold(plot canvas) {
	if row := c.thresholdRow(); row >= 0 {
		for x := range plot[row] {
			plot[row][x] = cell{'╌', &yellow}
		}
	}
}

// drawForecast puts each forecast at the time that it was for, as loose dots.
func (c *chart) drawForecast(plot canvas) {
	for i := c.first - c.ahead; i <= c.newest; i++ {
		if forecast := c.at(i).forecast; forecast > 0 {
			plot.dot(c.x(i+c.ahead), c.scale.dot(float64(forecast)), &cyan)
		}
	}
}

// drawRTT draws each step from its least to its greatest RTT, so that no spike
// is lost, and joins it to the step before.
func (c *chart) drawRTT(plot canvas) {
	before := c.first - bridgedSteps - 1
	for i := c.first; i <= c.newest; i++ {
		s := c.at(i)
		if s.high == 0 {
			continue
		}
		low, high, from := c.scale.dot(float64(s.low)), c.scale.dot(float64(s.high)), i
		if b := c.at(before); i-before <= bridgedSteps {
			low, high, from = min(low, c.scale.dot(float64(b.high))+1), max(high, c.scale.dot(float64(b.low))-1), before+1
		}
		for y := low; y <= high; y++ {
			style := &green
			if row := c.thresholdRow(); row >= 0 && y/dotsUp > row {
				style = &red
			}
			for x := c.x(from); x < c.x(i+1); x++ {
				plot.dot(x, y, style)
			}
		}
		before = i
	}
}

func (c *chart) label(row int) string {
	switch {
	case row == c.thresholdRow():
		return yellow.Render(fmt.Sprintf("%*s ", labelWidth-1, millis(c.threshold))) + faint.Render("┤")
	case row%2 == 1:
		return spaces(labelWidth) + faint.Render("│")
	}
	// Four digits tell the rows apart, and hide the error of their sum.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(c.scale.value(row), 'g', 4, 64), 64)
	return faint.Render(fmt.Sprintf("%*s ms ┤", labelWidth-4, strconv.FormatFloat(rounded, 'f', -1, 64)))
}

func (c *chart) timeAxis() []string {
	axis, times := []rune(strings.Repeat("─", c.width)), []byte(spaces(labelWidth+1+c.width+1))
	tickTime := c.stepTime * cellsPerTick * dotsAcross / time.Duration(c.zoom)
	for x, ago := c.x(c.newest)/dotsAcross, time.Duration(0); x >= 0; x, ago = x-cellsPerTick, ago+tickTime {
		text := "now"
		if ago > 0 {
			text = (-ago).Round(100 * time.Millisecond).String()
		}
		axis[x] = '┬'
		copy(times[max(labelWidth+1+x-len(text)/2, 0):], text)
	}
	return []string{faint.Render(spaces(labelWidth) + "└" + string(axis)), faint.Render(string(times))}
}

func legend(p *past) string {
	forecast := " forecast"
	if p.horizon > 0 {
		forecast += " made " + p.foresight().String() + " before"
	}
	return " " + green.Render("⠤⠒") + " RTT  " + cyan.Render("⠂⠂") + forecast + "  " + yellow.Render("╌╌") + " threshold "
}
