package paper

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"probe/predictor/gelenbe"
)

// The paper's models all look at 5 RTTs, and its networks have 8 hidden units.
const (
	lags   = 5
	hidden = 8
)

// autoregression has a weight for each lag, then a constant.
type autoregression struct{ params []float64 }

func newAutoregression([]example) (curve, []float64) {
	return new(autoregression), make([]float64, lags+1)
}

func (a *autoregression) set(params []float64) { a.params = params }

func (a *autoregression) at(x, grad []float64) float64 {
	if grad != nil {
		copy(grad, x)
		grad[lags] = 1
	}
	return floats.Dot(a.params[:lags], x) + a.params[lags]
}

// radial is the RBF network. Each Gaussian has a centre, an inverse width and a
// height, all trained, and a constant comes last.
type radial struct{ params []float64 }

const perGaussian = lags + 2

// newRadial starts with wide Gaussians on evenly spaced examples.
func newRadial(examples []example) (curve, []float64) {
	const sharpness, middle = 0.5, 0.5
	var params []float64
	for k := range hidden {
		params = append(params, examples[k*len(examples)/hidden].x...)
		params = append(params, sharpness, 0)
	}
	return new(radial), append(params, middle)
}

func (r *radial) set(params []float64) { r.params = params }

func (r *radial) at(x, grad []float64) float64 {
	sum := r.params[hidden*perGaussian]
	for k := range hidden {
		p := r.params[k*perGaussian:]
		centre, sharpness, height := p[:lags], p[lags], p[lags+1]
		var square float64
		for i, c := range centre {
			square += (x[i] - c) * (x[i] - c)
		}
		bell := math.Exp(-sharpness * sharpness * square)
		sum += height * bell
		if grad != nil {
			g, common := grad[k*perGaussian:], 2*height*bell*sharpness
			for i, c := range centre {
				g[i] = common * sharpness * (x[i] - c)
			}
			g[lags], g[lags+1] = -common*square, bell
		}
	}
	if grad != nil {
		grad[hidden*perGaussian] = 1
	}
	return sum
}

// random is the 5-8 random neural network. Its parameters are the square roots
// of its weights, which may not be negative.
type random struct {
	net   *gelenbe.Network
	roots []float64
	seed  []float64 // picks the output's derivatives
}

const output = lags + hidden

func newRandom([]example) (curve, []float64) {
	r := &random{net: gelenbe.Layered(lags, hidden, 1), seed: make([]float64, output+1)}
	r.seed[output] = 1
	source, roots := rand.New(rand.NewPCG(1, 1)), make([]float64, len(r.net.Weights))
	for i := range roots {
		roots[i] = 0.1 + 0.4*source.Float64()
	}
	return r, roots
}

func (r *random) set(roots []float64) {
	r.roots = roots
	floats.MulTo(r.net.Weights, roots, roots)
}

func (r *random) at(x, grad []float64) float64 {
	for i, rate := range x {
		r.net.Excite[i] = max(rate, 0)
	}
	q := r.net.Settle()[output]
	if grad != nil {
		r.net.Gradient(grad, r.seed)
		floats.Mul(grad, r.roots)
		floats.Scale(2, grad)
	}
	return q
}
