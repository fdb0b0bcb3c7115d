package plot

import (
	"image/color"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Blue against orange can be told apart with any kind of colour blindness.
var (
	paperColor     = color.White
	inkColor       = color.Gray{0x22}
	faintColor     = color.Gray{0x66}
	gridColor      = color.NRGBA{0, 0, 0, 0x18}
	measuredColor  = color.NRGBA{0x0b, 0x5c, 0xad, 0xff}
	rangeColor     = color.NRGBA{0x6f, 0xa8, 0xdc, 0xff}
	forecastColor  = color.NRGBA{0xe8, 0x6a, 0x10, 0xff}
	intervalColor  = color.NRGBA{0xe8, 0x6a, 0x10, 0x38}
	thresholdColor = color.NRGBA{0xb0, 0x1c, 0x2e, 0xff}
	lostColor      = color.Gray{0x22}
)

// markStyles is the ribbon's lanes, the lowest first.
var markStyles = []struct {
	mark  marks
	color color.NRGBA
	label string
}{
	{congested, color.NRGBA{0xd6, 0x3a, 0x4a, 0xff}, "congested"},
	{predicted, color.NRGBA{0xf5, 0xc0, 0x11, 0xff}, "predicted"},
	{lossy, color.NRGBA{0x6f, 0x42, 0xc1, 0xff}, "loss or down"},
}

var (
	measuredLine  = draw.LineStyle{Color: measuredColor, Width: 0.9}
	rangeLine     = draw.LineStyle{Color: rangeColor, Width: 0.9}
	forecastLine  = draw.LineStyle{Color: forecastColor, Width: 0.9}
	thresholdLine = draw.LineStyle{Color: thresholdColor, Width: 0.9, Dashes: []vg.Length{4, 2.5}}
)

const (
	titleSize vg.Length = 11
	labelSize vg.Length = 9
)

// An alignment is the share of a text that lies left of its place.
type alignment = vg.Length

const (
	alignLeft   alignment = 0
	alignCentre alignment = 0.5
	alignRight  alignment = 1
)

// A pen is a canvas with a typeface.
type pen struct {
	draw.Canvas
	face font.Face
}

func (p *pen) box(c color.Color, left, bottom, right, top vg.Length) {
	p.FillPolygon(c, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
}

// trace draws a solid line in pieces, because the rasteriser's time grows with
// the square of a path's length.
func (p *pen) trace(style draw.LineStyle, line []vg.Point) {
	const piece = 100
	for i := 0; i < len(line)-1; i += piece {
		p.StrokeLines(style, line[i:min(i+piece+1, len(line))])
	}
}

// text writes s with its middle at height y, and returns its width.
func (p *pen) text(s string, size vg.Length, c color.Color, x, y vg.Length, align alignment) vg.Length {
	p.face.Font.Size = size
	width := p.face.Width(s)
	p.SetColor(c)
	p.FillString(p.face, vg.Point{X: x - align*width, Y: y - size/3}, s)
	return width
}
