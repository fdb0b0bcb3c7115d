// Package network holds the default model's random neural network and the
// weights that it ships with.
//
// It is a feed-forward case of package gelenbe's network, with fixed sizes and
// dense rows of float32, so that it costs a fraction of a microsecond.
package network

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"

	"probe/predictor/internal/signal"
)

const (
	// inputs is the number of input neurons. A rate cannot be negative, so each
	// sense has one neuron for when it is positive and one for when it is not.
	inputs = 2 * signal.Senses
	// Hidden is the number of hidden neurons. Twice as many gain under 0.5 %.
	Hidden = 16
)

// Rates holds an excitatory rate for each hidden neuron, and then an inhibitory
// one for each.
type Rates [2 * Hidden]float32

// Plus returns the excitatory rates.
func (r *Rates) Plus() []float32 { return r[:Hidden] }

// Minus returns the inhibitory rates.
func (r *Rates) Minus() []float32 { return r[Hidden:] }

func (r *Rates) add(factor float32, other *Rates) {
	gonum.Implementation{}.Saxpy(len(r), factor, other[:], 1, r[:], 1)
}

// A Layer is the hidden neurons and the links to them. No rate is negative.
type Layer struct {
	// Links[i] is w⁺(i,j) and w⁻(i,j).
	Links [inputs]Rates
	// Own is Λ(j), the excitation from outside, and r(j), the firing rate.
	Own Rates
}

// A State is a Layer's steady state for one frame.
type State struct {
	// Of the two input neurons of sense k, only firing[k] is excited, with
	// probability q[k].
	firing [signal.Senses]uint8
	q      [signal.Senses]float32
	// sums is N and D of each hidden neuron.
	sums Rates
}

// Settle finds the steady state. An input neuron is excited and inhibited alike
// by its sense x, in units of its own firing rate, which squashes it:
//
//	q(i) = |x| / (1 + |x|)
//	N(j) = Λ(j) + Σ q(i) w⁺(i,j)
//	D(j) = r(j) + Σ q(i) w⁻(i,j)
func (l *Layer) Settle(senses *[signal.Senses]float32, s *State) {
	for k, x := range senses {
		size := signal.Abs(x)
		s.firing[k], s.q[k] = uint8(2*k)+negative(x), size/(1+size)
	}
	s.sums = l.Own
	for k, i := range &s.firing {
		s.sums.add(s.q[k], &l.Links[i])
	}
}

// negative is x's sign bit. A branch on it would be mispredicted half the time.
func negative(x float32) uint8 { return uint8(math.Float32bits(x) >> 31) }

// Excitation returns q(j) = min(1, N(j)/D(j)) of hidden neuron j.
func (s *State) Excitation(j int) float32 { return min(1, s.sums.Plus()[j]/s.sums.Minus()[j]) }

// Accumulate adds to gradient that of an error E, given ∂E/∂q(j) for each hidden
// neuron. A saturated neuron passes nothing back; for the others,
//
//	∂E/∂w⁺(i,j) =  q(i) ∂E/∂q(j) / D(j)
//	∂E/∂w⁻(i,j) = −q(i) ∂E/∂q(j) q(j) / D(j)
//
// and Λ(j) and r(j) are as links from a neuron that is always excited.
func (s *State) Accumulate(gradient *Layer, slope *[Hidden]float32) {
	var bySum Rates // ∂E/∂N and ∂E/∂D
	for j, d := range s.sums.Minus() {
		if q := s.Excitation(j); q < 1 {
			bySum.Plus()[j], bySum.Minus()[j] = slope[j]/d, -slope[j]*q/d
		}
	}
	gradient.Own.add(1, &bySum)
	for k, i := range &s.firing {
		gradient.Links[i].add(s.q[k], &bySum)
	}
}
