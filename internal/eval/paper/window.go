package paper

import (
	"slices"
	"time"

	"probe/internal/eval"
	"probe/predictor"
)

// The paper's protocol.
const (
	trainSize  = 505
	testSize   = 200
	windowSize = trainSize + testSize
)

var horizons = []int{1, 5, 10}

// A forecaster readies itself on a window's training part, and returns a
// function that forecasts the RTT a horizon after sample i. It is asked for
// each i in turn, and may look at nothing later than i.
type forecaster func(window []predictor.Reply, horizon int) (func(i int) float64, error)

// A trial is one model's result on one window at one horizon.
type trial struct {
	eval.Errors
	took time.Duration // by the forecasts of the test part
}

func try(f forecaster, window []predictor.Reply, horizon int) (t trial, err error) {
	forecast, err := f(window, horizon)
	if err != nil {
		return t, err
	}
	var made [testSize]float64
	start := time.Now()
	for i := range made {
		made[i] = forecast(trainSize + i - horizon)
	}
	t.took = time.Since(start)
	for i, rtt := range made {
		t.Add(rtt, window[trainSize+i].RTT)
	}
	return t, nil
}

// online is a model of the agent's, started afresh. It goes on learning through
// the test part, as it would in use.
func online(name string) forecaster {
	return func(window []predictor.Reply, horizon int) (func(int) float64, error) {
		model, err := predictor.New(name, horizons)
		if err != nil {
			return nil, err
		}
		for _, reply := range window[:trainSize-horizon] {
			model.Update(reply)
		}
		which := slices.Index(horizons, horizon)
		return func(i int) float64 { return model.Update(window[i])[which].RTT }, nil
	}
}

// The paper scales RTTs so that their range just fills [0, 1]. That hobbles its
// own network, so room is left on either side, in multiples of the range.
const (
	// inputRoom lets it read an RTT under any that it was trained on.
	inputRoom = 1
	// outputRoom lets it extend a slope. Its output can change by at most twice
	// the share that its inputs do, which on equal scales is too little.
	outputRoom = 8
)

// A scale maps RTTs to [0, 1].
type scale struct{ low, span float64 }

func newScale(rtts []float64, room float64) scale {
	const leastSpan = 1e-3 // a microsecond, if the RTT never changed
	low := slices.Min(rtts)
	span := max(slices.Max(rtts)-low, leastSpan)
	return scale{low - room*span, (1 + 2*room) * span}
}

func (s scale) down(rtt float64) float64 { return (rtt - s.low) / s.span }
func (s scale) up(y float64) float64     { return s.low + y*s.span }

// trained is a curve fitted to the training part, for one horizon alone.
func trained(newCurve func([]example) (curve, []float64)) forecaster {
	return func(window []predictor.Reply, horizon int) (func(int) float64, error) {
		inputs := make([]float64, len(window))
		for i, reply := range window {
			inputs[i] = reply.RTT
		}
		in, out := newScale(inputs[:trainSize], inputRoom), newScale(inputs[:trainSize], outputRoom)
		for i, rtt := range inputs {
			inputs[i] = in.down(rtt)
		}
		upTo := func(i int) []float64 { return inputs[i+1-lags : i+1] }

		var examples []example
		for i := lags - 1; i+horizon < trainSize; i++ {
			examples = append(examples, example{upTo(i), out.down(window[i+horizon].RTT)})
		}
		c, start := newCurve(examples)
		fit(c, start, examples)
		return func(i int) float64 { return out.up(c.at(upTo(i), nil)) }, nil
	}
}
