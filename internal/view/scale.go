package view

import "math"

// A scale maps milliseconds to rows, so that the middle of each is a round number.
type scale struct{ bottom, perRow float64 }

// newScale fits low to high into rows, at least three.
func newScale(low, high float64, rows int) scale {
	if low < high/2 {
		low = 0 // not worth the surprise of an axis that does not start at zero
	}
	perRow := roundUp(max(high-low, high/10) / float64(rows-1))
	for {
		bottom := math.Floor(low/perRow) * perRow
		if bottom+perRow*(float64(rows)-0.5) > high {
			return scale{bottom, perRow}
		}
		perRow = roundUp(perRow * 1.01)
	}
}

// roundUp returns the first round number from x on.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digits := range []float64{1, 1.5, 2, 2.5, 3, 4, 5, 7.5} {
		if digits*power >= x {
			return digits * power
		}
	}
	return 10 * power
}

func (s scale) value(row int) float64 { return s.bottom + float64(row)*s.perRow }

// dot returns the height of ms in dots.
func (s scale) dot(ms float64) int { return int(math.Floor(((ms-s.bottom)/s.perRow + 0.5) * dotsUp)) }
