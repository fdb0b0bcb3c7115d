package plot

import (
	"time"

	"gonum.org/v1/plot/vg"
)

// A chart is one timeline on its own axes, with a ribbon of alerts above and
// the lost probes below.
type chart struct {
	*timeline
	zero  time.Time
	title string
}

// The parts of a chart's height, in points.
const (
	titleHeight  = 20
	laneHeight   = 3
	ribbonHeight = 3 * laneHeight
	lossHeight   = 12
	labelsHeight = 26
)

func (c chart) total() (all column) {
	for i := range c.columns {
		all.merge(&c.columns[i])
	}
	return all
}

func (c chart) draw(p *pen, area vg.Rectangle) {
	top, bottom := area.Max.Y-titleHeight-ribbonHeight, area.Min.Y+labelsHeight
	times := timeAxis{c.zero, c.start, c.end(), area.Min.X, area.Max.X}
	p.text(c.title, titleSize, inkColor, area.Min.X, area.Max.Y-titleHeight/2, alignLeft)
	if times.dated() {
		from := c.zero.Add(c.start).UTC().Format("from 2006-01-02 15:04:05 UTC")
		p.text(from, labelSize, faintColor, area.Max.X, area.Max.Y-titleHeight/2, alignRight)
	}
	c.drawAlerts(p, times, bottom, top)
	for _, t := range times.ticks() {
		p.box(gridColor, t.at-0.25, bottom-3, t.at+0.25, top)
		p.text(t.label, labelSize, faintColor, t.at, bottom-10, alignCentre)
	}
	p.box(faintColor, area.Min.X, bottom-0.5, area.Max.X, bottom)
	c.drawLoss(p, times, bottom)

	all := c.total()
	if all.measured.empty() {
		p.text("no replies", titleSize, faintColor, (area.Min.X+area.Max.X)/2, (bottom+top)/2, alignCentre)
		return
	}
	rtts := newRTTAxis(all.measured.union(all.threshold), bottom+lossHeight, top)
	for _, t := range rtts.ticks() {
		p.box(gridColor, area.Min.X, t.at-0.25, area.Max.X, t.at+0.25)
		p.text(t.label, labelSize, faintColor, area.Min.X-5, t.at, alignRight)
	}
	for _, run := range c.runs(times, rtts, func(c *column) span { return c.interval }) {
		p.FillPolygon(intervalColor, run.outline())
	}
	for _, run := range c.runs(times, rtts, func(c *column) span { return c.forecast }) {
		p.trace(forecastLine, run.zigzag())
	}
	for _, run := range c.runs(times, rtts, func(c *column) span { return c.measured }) {
		p.trace(rangeLine, run.zigzag())
	}
	for _, run := range c.runs(times, rtts, (*column).mean) {
		p.trace(measuredLine, run.zigzag())
	}
	for _, run := range c.runs(times, rtts, func(c *column) span { return c.threshold }) {
		p.StrokeLines(thresholdLine, run.zigzag())
	}
}

func (c chart) edge(times timeAxis, column int) vg.Length {
	return times.x(c.start + time.Duration(column)*c.width)
}

func (c chart) drawAlerts(p *pen, times timeAxis, bottom, top vg.Length) {
	for lane, style := range markStyles {
		tint := style.color
		tint.A = 0x14
		if style.mark == predicted && c.width < 100*time.Millisecond { // a warning has a width to see
			tint.A = 0x48
		}
		for i := 0; i < len(c.columns); i++ {
			first := i
			for i < len(c.columns) && c.columns[i].marks&style.mark != 0 {
				i++
			}
			if i > first {
				left, right := c.edge(times, first), c.edge(times, i)
				p.box(tint, left, bottom, right, top)
				floor := top + vg.Length(lane*laneHeight)
				p.box(style.color, min(left, right-1), floor, right, floor+laneHeight)
			}
		}
	}
}

// drawLoss raises a bar with the share lost, from a stub for a single probe.
func (c chart) drawLoss(p *pen, times timeAxis, bottom vg.Length) {
	const stub = 3
	for i, col := range c.columns {
		if col.lost > 0 {
			height := stub + (lossHeight-stub)*vg.Length(col.lost)/vg.Length(col.probes)
			left := c.edge(times, i)
			p.box(lostColor, left, bottom, max(left+0.7, c.edge(times, i+1)), bottom+height)
		}
	}
}

// A run is the bars of columns that follow one another without a hole.
type run []bar

type bar struct{ x, low, high vg.Length }

// holeFactor times the usual distance between replies is a hole, which a line
// must not bridge.
const holeFactor = 20

func (c chart) runs(times timeAxis, rtts rttAxis, pick func(*column) span) (runs []run) {
	used := 0
	for i := range c.columns {
		if c.columns[i].probes > 0 {
			used++
		}
	}
	hole, last := holeFactor*len(c.columns)/max(used, 1), 0
	for i := range c.columns {
		s := pick(&c.columns[i])
		if s.empty() {
			continue
		}
		if len(runs) == 0 || i-last > hole {
			runs = append(runs, nil)
		}
		x := (c.edge(times, i) + c.edge(times, i+1)) / 2
		runs[len(runs)-1], last = append(runs[len(runs)-1], bar{x, rtts.y(s.low), rtts.y(s.high)}), i
	}
	return runs
}

// zigzag is a line through both ends of every bar, the nearer end first. It
// starts a little early, so that a lone reply has a length to show.
func (r run) zigzag() []vg.Point {
	line := []vg.Point{{X: r[0].x - 1, Y: r[0].low}}
	for _, b := range r {
		near, far := b.low, b.high
		if line[len(line)-1].Y > (near+far)/2 {
			near, far = far, near
		}
		line = append(line, vg.Point{X: b.x, Y: near})
		if far != near {
			line = append(line, vg.Point{X: b.x, Y: far})
		}
	}
	return line
}

func (r run) outline() []vg.Point {
	points := make([]vg.Point, 2*len(r))
	for i, b := range r {
		points[i], points[len(points)-1-i] = vg.Point{X: b.x, Y: b.high}, vg.Point{X: b.x, Y: b.low}
	}
	return points
}
