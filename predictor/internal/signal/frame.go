// Package signal turns a path's replies into the inputs of the default model.
//
// Inputs are differences from the newest RTT in units of a running scale. They
// mean the same on a LAN and on a satellite link, so one network serves both.
package signal

import "math"

// The deviations. Each is a level of the path less the newest RTT, unless it
// says otherwise.
const (
	Mean8 = iota // robust means over so many replies
	Mean32
	Mean128
	Mean1024
	Median  // of the last five replies
	Floor   // the empty queue
	Ceiling // the full queue
	Span    // the first of the means over spans of lags, and so the present trend

	round    = Span + len(spans) // the level a round trip ago, and two changes that followed
	surprise = round + 3         // two means of the echo filter's error
	echo1    = surprise + 2      // the echo filter's forecast for the next probe
	step     = echo1 + 1         // the first of the latest steps, reversed
	echo5    = step + steps      // and its forecasts further ahead
	echo10   = echo5 + 1

	// Deviations is how many there are.
	Deviations = echo10 + 1
	// sensed is how many of them the input neurons receive. The older steps
	// and further echoes help only linearly.
	sensed = step + 3
	// steps covers the ripple of a few flows; the echo filter looks further.
	steps = 8
)

// The traits say what sort of path this is, and in what state.
const (
	nearFloor = sensed + iota // the queue's length, finely
	fullness                  // from -1 at the floor to 1 at the ceiling
	agitation                 // recent steps against usual ones
	loss                      // the share of recent replies that followed a gap
	momentum                  // the correlation of one step with the next
	reach                     // how far four steps go against one
	skew                      // whether large steps go up or down
	wander                    // the spread of the level against that of the steps
	stepRate                  // the last step in probe intervals: -1 as a stall drains
	scaleRate                 // the scale in probe intervals

	// Senses is how many signed inputs the network has.
	Senses
)

// Limit bounds the size of a deviation, so that no reply can dominate a fit.
const Limit = 20

// A Frame is what is known of a path when a reply arrives.
type Frame struct {
	// RTT is the reply's, and Scale is the size of the path's recent steps.
	// These and the bounds are in milliseconds.
	RTT, Scale float32
	Bounds
	// Deviations are in units of Scale, and each is of about size one.
	Deviations [Deviations]float32
	// Senses are the first deviations and the traits. They are not bounded.
	Senses [Senses]float32
}

// Bounds limit how far a forecast may be from the newest RTT.
type Bounds struct {
	// Down and Up are the distances to the floor and the ceiling.
	Down, Up float32
	// Interval is the time between probes.
	Interval float32
}

// Fall returns the lowest change that is plausible at a horizon. A probe sent h
// intervals later is still unanswered, so its RTT is at most that much lower.
func (b *Bounds) Fall(horizon int) float32 { return -min(b.Down, float32(horizon)*b.Interval) }

// deviate sets deviation i from its value in milliseconds, and its usual size
// in units of the scale.
func (f *Frame) deviate(i int, ms, usual float32) {
	z := ms / (usual * f.Scale)
	f.Deviations[i] = z * Limit / (Limit + Abs(z))
	if i < sensed {
		f.Senses[i] = z / 2
	}
}

// Abs is math.Abs for float32.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Clip limits x to ±limit.
func Clip(x, limit float32) float32 {
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}

// Tiny is added to whatever decays. It keeps a quiet path out of the subnormal
// numbers, on which many processors are a hundred times slower.
const Tiny = 1e-15

// Smooth moves an exponential mean toward x.
func Smooth(mean *float32, x, rate float32) { *mean += rate * (x + Tiny - *mean) }
