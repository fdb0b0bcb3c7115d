package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/gonum"

	"probe/predictor/internal/network"
	"probe/predictor/internal/signal"
)

const (
	batchSize = 256
	// peakRate is Adam's. At five times this, longer training stops helping.
	peakRate = 0.002
	// errorReach bounds an error, in units of the repeat's RMSE.
	errorReach = 8
	// minFiring keeps D away from zero.
	minFiring = 0.2
)

// emphasis is each knot's share in the layer: most go to the default horizons.
var emphasis = [knots]float32{1, 0.3, 1, 1, 0.3, 1, 0.2, 0.1}

var blas gonum.Implementation

// A student is the weights being learned, and the gradient of one batch.
type student struct {
	layer, layerSlope *network.Layer // nil for a linear model
	prior, priorSlope network.Prior
	state             network.State
	x                 network.Vector
}

// descend trains the layer, unless it is nil, and returns the prior to go with it.
func descend(families [][]*path, layer *network.Layer, steps int) network.Prior {
	dice := rand.New(rand.NewPCG(1, 2))
	s := &student{layer: layer}
	if layer != nil {
		s.layerSlope = new(network.Layer)
		scatter(layer, dice)
	}
	parameters := s.parameters()
	for step := 1; step <= steps; step++ {
		for range batchSize {
			family := families[dice.IntN(len(families))]
			p := family[dice.IntN(len(family))]
			s.study(p, &p.examples[dice.IntN(len(p.examples))])
		}
		adam(parameters, step, steps)
	}
	return s.prior
}

// scatter starts each neuron near the edge of saturation, with a random signed
// weight for each sense: it excites through one of its two neurons and
// inhibits through the other.
func scatter(layer *network.Layer, dice *rand.Rand) {
	const spread, excitation = 0.25, 0.7
	for j := range network.Hidden {
		layer.Own.Plus()[j], layer.Own.Minus()[j] = excitation, 1
		for k := range signal.Senses {
			w := float32(spread * dice.NormFloat64())
			positive, negative := &layer.Links[2*k], &layer.Links[2*k+1]
			positive.Plus()[j], positive.Minus()[j] = max(w, 0), max(-w, 0)
			negative.Plus()[j], negative.Minus()[j] = max(-w, 0), max(w, 0)
		}
	}
}

// study adds the gradient of one example's error: half the square of each
// knot's miss, in units of the repeat's RMSE.
func (s *student) study(p *path, e *example) {
	var byNeuron [network.Hidden]float32 // ∂E/∂q
	f, x := &e.frame, s.x[:]
	s.layer.Describe(f, &s.state, &s.x)

	for k, horizon := range network.Knots {
		if math.IsNaN(float64(e.change[k])) {
			continue
		}
		w := s.prior[k][:]
		miss := f.Scale*blas.Sdot(len(x), x, 1, w, 1) - e.change[k]
		if bounded := f.Fall(horizon) - e.change[k]; miss < bounded {
			miss = min(bounded, 0) // the bound made this forecast, and only a higher truth faults the weights
		}
		miss = signal.Clip(miss/p.repeat[k], errorReach)
		slope := emphasis[k] * signal.Clip(miss*f.Scale/p.repeat[k], errorReach*errorReach) // ∂E/∂(w·x)
		blas.Saxpy(len(x), slope, x, 1, s.priorSlope[k][:], 1)
		for j := range byNeuron {
			byNeuron[j] -= slope * w[network.FirstHidden+j] * network.Gain(f, j)
		}
	}
	if s.layer != nil {
		s.state.Accumulate(s.layerSlope, &byNeuron)
	}
}

// A parameter is a weight, its lower bound, its slope, and Adam's two moments.
type parameter struct {
	value, slope        *float32
	least, mean, square float32
}

func (s *student) parameters() (all []parameter) {
	for k := range s.prior {
		for i := range s.prior[k] {
			all = append(all, parameter{value: &s.prior[k][i], slope: &s.priorSlope[k][i], least: -math.MaxFloat32})
		}
	}
	if s.layer == nil {
		return all
	}
	add := func(rates, slopes *network.Rates, leastMinus float32) {
		for j := range network.Hidden {
			all = append(all,
				parameter{value: &rates.Plus()[j], slope: &slopes.Plus()[j]},
				parameter{value: &rates.Minus()[j], slope: &slopes.Minus()[j], least: leastMinus})
		}
	}
	add(&s.layer.Own, &s.layerSlope.Own, minFiring)
	for i := range s.layer.Links {
		add(&s.layer.Links[i], &s.layerSlope.Links[i], 0)
	}
	return all
}

// adam takes a step of Kingma and Ba's method, projected onto the bounds, and
// clears the slopes. Its rate rises quickly, holds, and falls to nothing.
func adam(parameters []parameter, step, steps int) {
	const meanRate, squareRate, epsilon = 0.1, 0.005, 1e-6
	done := float32(step) / float32(steps)
	rate := peakRate * min(1, 30*done, 1.5*(1-done))
	unbias := 1 / (1 - math.Pow(1-squareRate, float64(step)))
	for i := range parameters {
		p := &parameters[i]
		signal.Smooth(&p.mean, *p.slope, meanRate)
		signal.Smooth(&p.square, *p.slope**p.slope, squareRate)
		size := float32(math.Sqrt(float64(p.square)*unbias)) + epsilon
		*p.value, *p.slope = max(*p.value-rate*p.mean/size, p.least), 0
	}
}
