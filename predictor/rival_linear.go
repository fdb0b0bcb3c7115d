package predictor

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// rivalFit is online least squares from some features to several outputs. It
// keeps the normal equations and solves them now and then, which is cheaper
// than the recursive form and cannot wind up on a constant input.
type rivalFit struct {
	width int
	// Each has a row of width entries: for each feature, of which gram fills the
	// upper triangle, or for each output.
	gram, factor, moments, weights []float64
	examples                       int
}

const (
	// rivalRefit is the number of examples between two solutions.
	rivalRefit = 32
	// rivalWarmUp is several examples for each unknown.
	rivalWarmUp = 2 * rivalRefit
	// rivalKeep is the share of the past that outlives a solution: a memory of
	// 3,200 examples, long beside a queue's cycle and short beside a route's life.
	rivalKeep = 0.99
	// rivalRidge, a share of the diagonal, keeps equal features solvable.
	rivalRidge = 1e-12
)

func newRivalFit(features, outputs int) rivalFit {
	rows := func(n int) []float64 { return make([]float64, n*features) }
	return rivalFit{
		width: features,
		gram:  rows(features), factor: rows(features), moments: rows(outputs), weights: rows(outputs),
	}
}

func (f *rivalFit) row(matrix []float64, i int) []float64 { return matrix[i*f.width:][:f.width] }

func (f *rivalFit) learn(features, truth []float64) {
	for i, x := range features {
		floats.AddScaled(f.row(f.gram, i)[i:], x, features[i:])
	}
	for i, y := range truth {
		floats.AddScaled(f.row(f.moments, i), y, features)
	}
	if f.examples++; f.examples%rivalRefit == 0 {
		f.solve()
		floats.Scale(rivalKeep, f.gram)
		floats.Scale(rivalKeep, f.moments)
	}
}

func (f *rivalFit) solve() {
	n := f.width
	copy(f.factor, f.gram)
	for i := range n {
		f.factor[i*n+i] += rivalRidge * (1 + f.gram[i*n+i])
	}
	root, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: f.factor})
	if !ok {
		return
	}
	copy(f.weights, f.moments)
	for i := range len(f.weights) / n {
		lapack64.Potrs(root, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: f.row(f.weights, i)})
	}
}

func (f *rivalFit) forget() {
	clear(f.gram)
	clear(f.moments)
	f.examples = 0
}

func (f *rivalFit) predict(features, forecast []float64) bool {
	for i := range forecast {
		forecast[i] = floats.Dot(f.row(f.weights, i), features)
	}
	return f.examples >= rivalWarmUp
}

// rivalAR is an autoregression with a constant, fitted for each horizon directly.
type rivalAR struct {
	fit      rivalFit
	features [rivalLags + 1]float64
}

func newAR(horizons []int) Model {
	return newRivalWindow(horizons, &rivalAR{fit: newRivalFit(rivalLags+1, len(horizons))})
}

func (m *rivalAR) learn(x *rivalInput, truth []float64) { m.fit.learn(m.expand(x), truth) }
func (m *rivalAR) predict(x *rivalInput, forecast []float64) bool {
	return m.fit.predict(m.expand(x), forecast)
}

func (m *rivalAR) expand(x *rivalInput) []float64 {
	copy(m.features[:], x[:])
	m.features[rivalLags] = 1
	return m.features[:]
}
