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
	// keep forgets a page over 65,536 probes. Quick changes are the business
	// of the inputs; the weights gain from every minute that they remember.
	keep = 1 - pageSize/65536.0
	// stiffness is λ at one step: the starting weights count as so many replies.
	// λ grows with the horizon, as forecasts that overlap share their errors.
	stiffness, stiffnessGrowth = 30, 0.75
	// damping is Marquardt's share of G's diagonal that is added to λ. It
	// outweighs G's rounding errors, which could else make the fit diverge.
	damping = 1e-4
	// maxWeight is far beyond any useful weight, and keeps forecasts finite.
	maxWeight = 1e3
	// usualRate is that at which the usual scale follows, for each reply.
	usualRate = 1.0 / 1024
	// maxEmphasis bounds ω² and its inverse.
	maxEmphasis = 16
)

// A block is the features of a page, each entry's multiplied by its ω.
type block [network.Features][pageSize]float32

// A gram is the part of the fit that the horizons share.
type gram struct {
	Pages uint64  // how many have been added
	Usual float32 // about the geometric mean of the scale
	// G is the lower triangle, row by row.
	G [network.Features * (network.Features + 1) / 2]float32
}

func (g *gram) row(i int) []float32 { return g.G[i*(i+1)/2:][:i+1] }

// weigh fills x from a page, and returns each entry's ω. Errors in milliseconds
// would call for ω = scale, and let one stall decide all; errors in units of
// the scale for ω = 1, and let idle spells decide. The square root lies between.
func (g *gram) weigh(p *page, x *block) (omega [pageSize]float32) {
	g.Pages++
	rate := max(usualRate, 1/float32(pageSize*g.Pages))
	for row := range p.entries {
		e := &p.entries[row]
		if e.scale == 0 {
			continue
		}
		if g.Usual == 0 {
			g.Usual = e.scale
		}
		ratio := min(max(e.scale/g.Usual, 1.0/maxEmphasis), maxEmphasis)
		g.Usual *= 1 + rate*(ratio-1)/(ratio+1)
		omega[row] = float32(math.Sqrt(float64(ratio)))
		unit := omega[row] * featureUnit
		for i, value := range &e.features {
			x[i][row] = unit * float32(value)
		}
	}
	return omega
}

func (g *gram) add(x *block) {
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
	return readout{fit{W: prior}, prior, float32(stiffness * math.Pow(float64(steps), stiffnessGrowth))}
}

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
