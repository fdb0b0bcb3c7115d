package predictor

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"

	"probe/predictor/internal/network"
	"probe/predictor/internal/signal"
)

// Each horizon's weights w minimise, over past features x and changes y,
//
//	Σ keepᵃᵍᵉ ω² (y − w·x)² + λ |w − w₀|²
//
// which is to solve (G + λI) w = b + λw₀, with G = Σ ω² x xᵀ and b = Σ ω² x y.
const (
	// keep forgets a page over 32,768 probes, near three minutes at the default
	// interval. Quicker changes are the business of the inputs.
	keep = 1 - pageSize/32768.0
	// damping is Marquardt's share of G's diagonal that is added to λ. It
	// outweighs G's rounding errors, which could else make the fit diverge.
	damping = 1e-4
	// maxWeight is far beyond any useful weight, and keeps forecasts finite.
	maxWeight = 1e3
	// maxLeverage bounds ω|x|. The replies of a stall or a route change would
	// else outweigh the ordinary ones for the next quarter of an hour.
	maxLeverage = 8
)

// influence returns ω.
func influence(x *network.Vector) float32 {
	square := gonum.Implementation{}.Sdot(len(x), x[:], 1, x[:], 1)
	return min(1, maxLeverage/float32(math.Sqrt(float64(square))))
}

// A gram is the part of the fit that the horizons share.
type gram struct {
	Pages uint64 // how many have been added
	// G is the lower triangle, row by row.
	G [network.Features * (network.Features + 1) / 2]float32
}

func (g *gram) row(i int) []float32 { return g.G[i*(i+1)/2:][:i+1] }

func (g *gram) add(x *block) {
	g.Pages++
	for i := range x {
		accumulate(g.row(i), x, &x[i])
	}
}

// accumulate ages each sum[i], and adds the dot product of x[i] and y. For so
// short a product a call to BLAS costs more than the arithmetic.
func accumulate(sum []float32, x *block, y *[pageSize]float32) {
	y0, y1, y2, y3, y4, y5, y6, y7 := y[0], y[1], y[2], y[3], y[4], y[5], y[6], y[7]
	columns := x[:len(sum)]
	for i := range sum {
		c := &columns[i]
		sum[i] = keep*sum[i] + ((c[0]*y0 + c[1]*y1 + c[2]*y2 + c[3]*y3) + (c[4]*y4 + c[5]*y5 + c[6]*y6 + c[7]*y7 + signal.Tiny))
	}
}

// A readout is one horizon's weights, and its own part of the fit.
type readout struct {
	fit
	prior  network.Vector // w₀
	lambda float32
}

// A fit is what a readout has learned.
type fit struct{ W, B network.Vector }

func newReadout(steps int, prior network.Vector) readout {
	return readout{fit{W: prior}, prior, stiffness(float64(steps))}
}

// stiffness returns λ: how many replies the starting weights count as. It grows
// with the horizon, as forecasts that overlap share their errors. The second
// term keeps one burst from teaching a far horizon that bursts are the rule.
func stiffness(steps float64) float32 { return float32(60*math.Sqrt(steps) + steps*steps/8) }

// change returns w·x.
func (r *readout) change(x *network.Vector) float32 {
	return gonum.Implementation{}.Sdot(len(x), x[:], 1, r.W[:], 1)
}

func (r *readout) add(x *block, y *[pageSize]float32) { accumulate(r.B[:], x, y) }

// improve makes one Gauss-Seidel sweep over the equations. They change little
// between sweeps, so it does as well as a factorisation at a tenth of the cost.
func (r *readout) improve(g *gram) {
	var blas gonum.Implementation
	w := r.W[:]
	rest := r.B // b, less the terms of G w above the diagonal
	for i := range w {
		for j, value := range g.row(i)[:i] {
			rest[j] -= value * w[i]
		}
	}
	for i := range w {
		row := g.row(i)
		lambda := r.lambda + damping*row[i]
		solved := (rest[i] - blas.Sdot(i, row, 1, w, 1) + lambda*r.prior[i]) / (row[i] + lambda)
		w[i] = signal.Clip(solved, maxWeight)
	}
}
