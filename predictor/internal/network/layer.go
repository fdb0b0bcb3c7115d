// Package network holds the default model's random neural network and the
// weights that it ships with.
//
// It is a feed-forward case of package gelenbe's network, with sizes fixed and
// equations unrolled so that it costs a fraction of a microsecond.
package network

import (
	"math"

	"probe/predictor/internal/signal"
)

const (
	// inputs is the number of input neurons. A rate cannot be negative, so each
	// sense has one neuron for when it is positive and one for when it is not.
	inputs = 2 * signal.Senses
	// Hidden is the number of hidden neurons. Half as many again gain nothing.
	Hidden = 16
	// batch is how many of them are summed at once: their N and D fill the
	// processor's registers.
	batch = 4
)

// Rates holds an excitatory and an inhibitory rate for each hidden neuron.
type Rates [Hidden]struct{ Plus, Minus float32 }

// A Layer is the hidden neurons and the links to them. No rate is negative.
type Layer struct {
	// Links[i][j] is w⁺(i,j) and w⁻(i,j).
	Links [inputs]Rates
	// Own[j] is Λ(j), the excitation from outside, and r(j), the firing rate.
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
	for j := 0; j <= Hidden-batch; j += batch {
		a, b, c, d := l.Own[j], l.Own[j+1], l.Own[j+2], l.Own[j+3]
		for k, i := range &s.firing {
			q, w := s.q[k], l.Links[i][j:j+batch]
			a.Plus, a.Minus = a.Plus+q*w[0].Plus, a.Minus+q*w[0].Minus
			b.Plus, b.Minus = b.Plus+q*w[1].Plus, b.Minus+q*w[1].Minus
			c.Plus, c.Minus = c.Plus+q*w[2].Plus, c.Minus+q*w[2].Minus
			d.Plus, d.Minus = d.Plus+q*w[3].Plus, d.Minus+q*w[3].Minus
		}
		s.sums[j], s.sums[j+1], s.sums[j+2], s.sums[j+3] = a, b, c, d
	}
}

// negative is x's sign bit. A branch on it would be mispredicted half the time.
func negative(x float32) uint8 { return uint8(math.Float32bits(x) >> 31) }

// Excitation returns q(j) = min(1, N(j)/D(j)) of hidden neuron j.
func (s *State) Excitation(j int) float32 { return min(1, s.sums[j].Plus/s.sums[j].Minus) }

// Accumulate adds to gradient that of an error E, given ∂E/∂q(j) for each hidden
// neuron. A saturated neuron passes nothing back; for the others,
//
//	∂E/∂w⁺(i,j) =  q(i) ∂E/∂q(j) / D(j)
//	∂E/∂w⁻(i,j) = −q(i) ∂E/∂q(j) q(j) / D(j)
//
// and Λ(j) and r(j) are as links from a neuron that is always excited.
func (s *State) Accumulate(gradient *Layer, slope *[Hidden]float32) {
	var bySum Rates // ∂E/∂N and ∂E/∂D
	for j := range bySum {
		if q := s.Excitation(j); q < 1 {
			bySum[j].Plus = slope[j] / s.sums[j].Minus
			bySum[j].Minus = -q * bySum[j].Plus
		}
	}
	gradient.Own.add(1, &bySum)
	for k, i := range &s.firing {
		gradient.Links[i].add(s.q[k], &bySum)
	}
}

func (r *Rates) add(factor float32, other *Rates) {
	for j := range r {
		r[j].Plus += factor * other[j].Plus
		r[j].Minus += factor * other[j].Minus
	}
}
