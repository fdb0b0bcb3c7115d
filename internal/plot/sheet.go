package plot

import (
	"fmt"
	"image/color"
	"slices"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"probe/predictor"
	"probe/sink"
)

// The layout, in points.
const (
	sheetWidth   = 880
	chartHeight  = 230
	legendHeight = 24
	marginLeft   = 58
	marginRight  = 26
	marginTop    = 6
)

// maxCharts is as many as a reader will scroll through.
const maxCharts = 8

// A sheet is charts one above another, and their legend.
type sheet struct {
	charts  []chart
	horizon int
	note    string
}

func compose(targets []*target) (s sheet) {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !t.started() })
	if len(targets) == 0 {
		s.note = "no probes"
	}
	if len(targets) > maxCharts {
		slices.SortStableFunc(targets, func(a, b *target) int { return b.episodes - a.episodes })
		s.note = fmt.Sprintf("the %d of %d targets with most alerts", maxCharts, len(targets))
		targets = targets[:maxCharts]
	}
	for _, t := range targets {
		s.horizon = max(s.horizon, t.horizon)
		s.charts = append(s.charts, chart{&t.timeline, t.zero, sink.Printable(t.name)})
		if t.closeUp != nil {
			if near, ok := t.closeUp.chart(t.zero); ok {
				s.charts = append(s.charts, near)
			}
		}
	}
	return s
}

func (s sheet) size() (width, height vg.Length) {
	return sheetWidth, vg.Length(marginTop + len(s.charts)*chartHeight + legendHeight)
}

func (s sheet) draw(canvas vg.CanvasSizer) error {
	typeface, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		return err
	}
	p := &pen{draw.New(canvas), font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans"}, Face: typeface}}
	width, height := s.size()
	p.box(paperColor, 0, 0, width, height)
	var all column
	for i, c := range s.charts {
		top := height - vg.Length(marginTop+i*chartHeight)
		c.draw(p, vg.Rectangle{
			Min: vg.Point{X: marginLeft, Y: top - chartHeight},
			Max: vg.Point{X: width - marginRight, Y: top},
		})
		total := c.total()
		all.merge(&total)
	}
	s.drawLegend(p, &all)
	return nil
}

// drawLegend names what the charts show, and nothing that they do not.
func (s sheet) drawLegend(p *pen, all *column) {
	const y, keyWidth = legendHeight * 0.6, 14
	x := vg.Length(marginLeft)
	name := func(label string) {
		x += keyWidth + 4
		x += p.text(label, labelSize, inkColor, x, y, alignLeft) + 14
	}
	line := func(shown span, style draw.LineStyle, label string) {
		if !shown.empty() {
			style.Width *= 1.5
			p.StrokeLine2(style, x, y, x+keyWidth, y)
			name(label)
		}
	}
	patch := func(shown bool, c color.Color, width vg.Length, label string) {
		if shown {
			p.box(c, x+keyWidth-width, y-3.5, x+keyWidth, y+3.5)
			name(label)
		}
	}
	line(all.measured, measuredLine, "measured RTT")
	patch(int(all.replies) > maxColumns*len(s.charts), rangeColor, keyWidth, "its range")
	line(all.forecast, forecastLine, fmt.Sprintf("forecast %d probes earlier", s.horizon))
	patch(!all.interval.empty(), intervalColor, keyWidth, fmt.Sprintf("%.0f %% interval", 100*predictor.Coverage))
	line(all.threshold, thresholdLine, "threshold")
	for _, style := range markStyles {
		patch(all.marks&style.mark != 0, style.color, keyWidth, style.label)
	}
	patch(all.lost > 0, lostColor, 1.5, "lost")
	_, height := s.size()
	p.text(s.note, labelSize, faintColor, sheetWidth/2, height-marginTop-titleHeight/2, alignCentre)
}
