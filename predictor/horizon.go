package predictor

import (
	"math"

	"probe/predictor/internal/network"
	"probe/predictor/internal/signal"
)

const (
	// errorRate is that of the running mean of the error's size.
	errorRate = 1.0 / 256
	// A truth is learned in full up to errorReach such errors, or leastReach
	// times the scale, from its forecast. This is Huber's loss: spikes cannot be
	// foreseen, and fitting them would spoil the forecasts in between. Without
	// leastReach a sawtooth, whose errors are mostly nil, would lose its teeth.
	errorReach, leastReach = 3, 2
	// minError, in units of the scale, lets learning start again after a spell
	// of perfect forecasts.
	minError = 0.01
	// trustRate is slow enough that chance alone seldom costs trust.
	trustRate = 1.0 / 1024
)

// A horizon makes the forecasts for one number of steps ahead, and keeps score.
type horizon struct {
	steps  int
	latest Forecast
	record
	pace    float32 // of the interval's margins
	readout readout
}

// A record is how a horizon's forecasts have fared, in units of the scale.
type record struct {
	// Error is their mean absolute error.
	Error float32
	// Agreement is the mean of forecast × true change, Boldness of forecast².
	Agreement, Boldness float32
	// Below and Above are the interval's margins, in units of Error.
	Below, Above margin
}

func newHorizon(steps int, prior network.Vector) horizon {
	walk := float32(math.Sqrt(float64(steps))) // how far a random walk gets
	return horizon{
		steps:   steps,
		record:  record{Error: walk, Agreement: 1, Boldness: 1, Below: firstMargin, Above: firstMargin},
		pace:    marginPace / walk,
		readout: newReadout(steps, prior),
	}
}

// trust is the share of the readout's change that is forecast. It is 1 as long
// as the readout does better than to repeat the last RTT, which is when
// 2·Agreement > Boldness, and falls to 0, that repeat, as it does worse.
func (r *record) trust() float32 {
	if 2*r.Agreement >= r.Boldness {
		return 1
	}
	return max(2*r.Agreement/r.Boldness, 0)
}

// forecast returns the forecast from a frame and its features, and notes it in c.
func (h *horizon) forecast(f *signal.Frame, x *network.Vector, c *claim) Forecast {
	c.target = h.readout.change(x)
	change := min(max(c.target*f.Scale, f.Fall(h.steps)), f.Up)
	rtt := max(f.RTT+h.trust()*change, minRTT)
	usual := h.Error * f.Scale
	c.low, c.high = max(rtt-float32(h.Below)*usual, minRTT), rtt+float32(h.Above)*usual
	h.latest = Forecast{float64(rtt), float64(c.low), float64(c.high)}
	return h.latest
}

// judge scores a claim against the RTT that came, and sets what it will teach.
func (h *horizon) judge(e *entry, c *claim, rtt float32) {
	h.Below.adapt(rtt < c.low, h.pace)
	h.Above.adapt(rtt > c.high, h.pace)

	fall := e.bounds.Fall(h.steps)
	change := max(c.target, fall/e.scale)
	miss := signal.Clip((rtt-e.rtt)/e.scale-change, max(errorReach*h.Error, leastReach))
	signal.Smooth(&h.Error, signal.Abs(miss)+minError, errorRate)
	signal.Smooth(&h.Agreement, change*(change+miss), trustRate)
	signal.Smooth(&h.Boldness, change*change, trustRate)
	if change > c.target { // the bound made this forecast, and only a higher truth faults the readout
		miss = max(miss, 0)
	}
	c.target += miss
}
