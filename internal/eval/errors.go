package eval

import "math"

// Errors sums up how forecasts differed from what was measured.
type Errors struct {
	n, squared, absolute, worst float64
	x, y, xx, yy, xy            float64 // x is the truth and y the forecast
}

// Add counts one forecast, in milliseconds.
func (e *Errors) Add(forecast, truth float64) {
	miss := math.Abs(forecast - truth)
	e.n++
	e.squared += miss * miss
	e.absolute += miss
	if miss > e.worst*truth && truth > 0 {
		e.worst = miss / truth
	}
	e.x += truth
	e.y += forecast
	e.xx += truth * truth
	e.yy += forecast * forecast
	e.xy += truth * forecast
}

// RMSE is the root of the mean squared error.
func (e *Errors) RMSE() float64 { return math.Sqrt(share(e.squared, e.n)) }

// MAE is the mean absolute error.
func (e *Errors) MAE() float64 { return share(e.absolute, e.n) }

// MSE is what the paper calls so: the squared errors over the squared RTTs.
func (e *Errors) MSE() float64 { return share(e.squared, e.xx) }

// MRE is the largest error relative to its RTT.
func (e *Errors) MRE() float64 { return e.worst }

// Gamma is Pearson's correlation, or 0 where either side never varied.
func (e *Errors) Gamma() float64 {
	const rounding = 1e-9 // of a sum of millions of squares
	varX, varY := e.n*e.xx-e.x*e.x, e.n*e.yy-e.y*e.y
	if varX <= rounding*e.n*e.xx || varY <= rounding*e.n*e.yy {
		return 0
	}
	return (e.n*e.xy - e.x*e.y) / math.Sqrt(varX*varY)
}

// share is part over whole, and 0 of nothing.
func share[T int | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
