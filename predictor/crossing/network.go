package crossing

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Window is how soon congestion must come for a warning to be right.
const Window = time.Second

// waits are the upper ends of the classes into which the time until congestion falls.
var waits = [...]time.Duration{
	20 * time.Millisecond, 50 * time.Millisecond, 65 * time.Millisecond, 100 * time.Millisecond,
	200 * time.Millisecond, 400 * time.Millisecond, Window,
}

// beyond is the last class: no congestion within the Window.
const beyond = len(waits)

// The sizes of the network's layers. Half as wide again gains about a point of
// episodes warned of, for nearly twice the work.
const (
	inputs, first, second, classes = len(Signs{}), 48, 24, beyond + 1
)

// Weights are a Network's parameters: a matrix for each layer, with a row for
// each unit that ends in the unit's bias.
type Weights [first*(inputs+1) + second*(first+1) + classes*(second+1)]float32

// A Network is two layers of rectified linear units under a softmax over the
// time until congestion. It holds only their outputs, so that all paths can
// share one set of Weights.
type Network struct {
	// units has each layer in turn, from the inputs on, each followed by a 1.
	units [inputs + first + second + classes + 3]float32
	back  [first + 1]float32 // for AddGradient
}

// layers says where each layer's inputs are in units, and its matrix in Weights.
var layers = [...]layer{
	{inputs + 1, first, 0, 0},
	{first + 1, second, inputs + 1, first * (inputs + 1)},
	{second + 1, classes, inputs + first + 2, first*(inputs+1) + second*(first+1)},
}

type layer struct{ columns, rows, unit, weight int }

func (l layer) of(n *Network, w *Weights) (in, out, matrix []float32) {
	return n.units[l.unit:][:l.columns], n.units[l.unit+l.columns:][:l.rows], w[l.weight:][:l.rows*l.columns]
}

var linear gonum.Implementation

// chances returns the probability of each class. The slice is the network's own.
func (n *Network) chances(w *Weights, signs *Signs) []float32 {
	copy(n.units[:], signs[:])
	var in, out, matrix []float32
	for i, l := range &layers {
		in, out, matrix = l.of(n, w)
		in[len(in)-1] = 1
		linear.Sgemv(blas.NoTrans, l.rows, l.columns, 1, matrix, l.columns, in, 1, 0, out, 1)
		if i < len(layers)-1 {
			for j, x := range out {
				out[j] = max(x, 0)
			}
		}
	}
	var sum float32
	top := slices.Max(out)
	for j, x := range out {
		out[j] = float32(math.Exp(float64(max(x-top, -longestOdds))))
		sum += out[j]
	}
	for j := range out {
		out[j] /= sum
	}
	return out
}

// longestOdds, a natural logarithm, keeps every probability clear of 0 and 1.
const longestOdds = 12

// AddGradient adds to gradient that of the loss on one example, in which
// congestion came wait after the signs. It returns the loss: the negative
// logarithm of the probability that the weights gave to that.
func (n *Network) AddGradient(gradient, w *Weights, signs *Signs, wait time.Duration) float64 {
	class, _ := slices.BinarySearch(waits[:], wait+1)
	chances := n.chances(w, signs)
	loss := -math.Log(float64(chances[class]))
	chances[class]--
	// From the last layer back, each unit's output gives way to the loss's slope at that unit.
	for _, l := range slices.Backward(layers[:]) {
		in, slopes, matrix := l.of(n, w)
		_, _, sums := l.of(n, gradient)
		back := n.back[:]
		clear(back)
		for j, slope := range slopes {
			if slope == 0 {
				continue
			}
			linear.Saxpy(l.columns, slope, in, 1, sums[j*l.columns:], 1)
			if l.unit > 0 {
				linear.Saxpy(l.columns, slope, matrix[j*l.columns:], 1, back, 1)
			}
		}
		for j := 0; l.unit > 0 && j < len(in); j++ {
			if in[j] > 0 {
				in[j] = back[j]
			}
		}
	}
	return loss
}
