package crossing

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Window is how soon congestion must come for a warning to be right.
const Window = time.Second

const ms = time.Millisecond

// waits are the upper ends of the classes into which the time until congestion
// falls. They are half an octave apart where most warnings are given.
var waits = [...]time.Duration{15 * ms, 35 * ms, 50 * ms, 70 * ms, 100 * ms, 140 * ms, 200 * ms, 400 * ms, Window}

const (
	// beyond is the last class: no congestion within the Window.
	beyond  = len(waits)
	classes = beyond + 1
	// A rate cannot be negative, so each sign has one input neuron for when it is
	// positive and one for when it is not. One more always fires.
	inputs = 2*len(Signs{}) + 1
	// hidden is the number of hidden neurons. A second layer of them did worse.
	hidden = 64
	// The readout sees an excitation less its usual value, times gain, which is about ±1.
	usual, gain = 0.8, 8
	// longestOdds, a natural logarithm, keeps every probability clear of 0 and 1.
	longestOdds = 12
)

// Weights are a Network's parameters: the links of each input neuron, then a
// row of the readout for each class.
type Weights [inputs*2*hidden + classes*(hidden+1)]float32

// links returns w⁺(i,j) for each hidden neuron j, and then w⁻(i,j).
func (w *Weights) links(i int) []float32 { return w[i*2*hidden:][:2*hidden] }

func (w *Weights) readout() []float32 { return w[inputs*2*hidden:] }

// Randomize sets weights to train from. Each hidden neuron starts on the edge of
// saturation, excited by one half of each sign and inhibited by the other.
func (w *Weights) Randomize(random *rand.Rand) {
	for k := range len(Signs{}) {
		for j := range hidden {
			rate, half := float32(math.Abs(0.1*random.NormFloat64())), random.IntN(2)
			w.links(2*k + half)[j], w.links(2*k + 1 - half)[hidden+j] = rate, rate
		}
	}
	for j := range hidden {
		w.links(inputs - 1)[j] = 1
	}
	for i := range w.readout() {
		w.readout()[i] = float32(0.1 * random.NormFloat64())
	}
}

// Clamp raises to zero any rate that a step of training has made negative.
func (w *Weights) Clamp() {
	for i, rate := range w[:inputs*2*hidden] {
		w[i] = max(rate, 0)
	}
}

// A Network is a feed-forward case of Gelenbe's random neural network, under a
// softmax over the time until congestion. With the input neurons' activity x,
// hidden neuron j is excited with probability
//
//	q(j) = min(1, N(j)/D(j))
//	N(j) =     Σ x(i) w⁺(i,j)
//	D(j) = 1 + Σ x(i) w⁻(i,j)
//
// It holds only this state, so that all paths can share one set of Weights.
type Network struct {
	sums [2 * hidden]float32 // N, then D
	// seen is q as the readout sees it, and a 1 for its bias.
	seen [hidden + 1]float32
	out  [classes]float32
}

var linear gonum.Implementation

// firing returns which of sign k's two neurons is active, and how much.
func firing(k int, sign float32) (neuron int, x float32) {
	return 2*k + int(math.Float32bits(sign)>>31), max(sign, -sign)
}

func (n *Network) excitation(j int) float32 { return min(1, n.sums[j]/(1+n.sums[hidden+j])) }

// chances returns the probability of each class. The slice is the network's own.
func (n *Network) chances(w *Weights, signs *Signs) []float32 {
	copy(n.sums[:], w.links(inputs-1))
	for k, sign := range signs {
		i, x := firing(k, sign)
		linear.Saxpy(len(n.sums), x, w.links(i), 1, n.sums[:], 1)
	}
	for j := range hidden {
		n.seen[j] = gain * (n.excitation(j) - usual)
	}
	n.seen[hidden] = 1
	out := n.out[:]
	linear.Sgemv(blas.NoTrans, classes, len(n.seen), 1, w.readout(), len(n.seen), n.seen[:], 1, 0, out, 1)

	var sum float32
	top := slices.Max(out)
	for c, odds := range out {
		out[c] = float32(math.Exp(float64(max(odds-top, -longestOdds))))
		sum += out[c]
	}
	for c := range out {
		out[c] /= sum
	}
	return out
}

// AddGradient adds to gradient that of the loss on one example, in which
// congestion came wait after the signs. It returns the loss: the negative
// logarithm of the probability that the weights gave to that.
func (n *Network) AddGradient(gradient, w *Weights, signs *Signs, wait time.Duration) float64 {
	class, _ := slices.BinarySearch(waits[:], wait+1)
	miss := n.chances(w, signs)
	loss := -math.Log(float64(miss[class]))
	miss[class]--
	columns := len(n.seen)
	linear.Sger(classes, columns, 1, miss, 1, n.seen[:], 1, gradient.readout(), columns)

	// From here on, seen and sums give way to the loss's slopes along them.
	linear.Sgemv(blas.Trans, classes, columns, gain, w.readout(), columns, miss, 1, 0, n.seen[:], 1)
	for j := range hidden {
		q, slope := n.excitation(j), n.seen[j]/(1+n.sums[hidden+j])
		if q == 1 {
			slope = 0
		}
		n.sums[j], n.sums[hidden+j] = slope, -q*slope
	}
	linear.Saxpy(len(n.sums), 1, n.sums[:], 1, gradient.links(inputs-1), 1)
	for k, sign := range signs {
		i, x := firing(k, sign)
		linear.Saxpy(len(n.sums), x, n.sums[:], 1, gradient.links(i), 1)
	}
	return loss
}
