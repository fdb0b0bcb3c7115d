package paper

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A curve is a model with parameters to fit.
type curve interface {
	// set takes the parameters that at will use.
	set(params []float64)
	// at returns the output for x, and its derivatives by the parameters unless
	// grad is nil.
	at(x, grad []float64) float64
}

// An example is some lags and the RTT that came of them, both scaled.
type example struct {
	x []float64
	y float64
}

const (
	// Training has converged when the last patience steps together took less than
	// tolerance, as a share, off the cost. It takes some 60 steps, not maxSteps.
	tolerance = 1e-3
	patience  = 5
	maxSteps  = 1000
	// The damping goes from a Gauss-Newton step to one too short to matter.
	leastDamping, firstDamping, mostDamping = 1e-12, 1e-2, 1e6
	// decay holds parameters near their start. Without it a network that has
	// converged on 500 examples fits their noise, and tests worse.
	decay = 1e-4
)

// fit minimises the squared error by Levenberg-Marquardt, and leaves c set to
// the result.
func fit(c curve, start []float64, examples []example) {
	n := len(start)
	var (
		jacobian  = mat.NewDense(n, len(examples), nil) // a row for each parameter
		residuals = mat.NewVecDense(len(examples), nil)
		grad      = make([]float64, n)
		trial     = make([]float64, n)
		damped    = mat.NewSymDense(n, nil)
		hessian   mat.SymDense
		descent   mat.VecDense
		step      mat.VecDense
		factor    mat.Cholesky
	)
	cost := func(params []float64) (sum float64) {
		c.set(params)
		for _, e := range examples {
			miss := e.y - c.at(e.x, nil)
			sum += miss * miss
		}
		moved := floats.Distance(params, start, 2)
		return sum + decay*moved*moved
	}
	params := slices.Clone(start)
	costs, damping := []float64{cost(params)}, firstDamping
	for !converged(costs) && damping < mostDamping {
		for i, e := range examples {
			residuals.SetVec(i, e.y-c.at(e.x, grad))
			jacobian.SetCol(i, grad)
		}
		hessian.SymOuterK(1, jacobian)
		descent.MulVec(jacobian, residuals)
		for i, p := range params {
			descent.SetVec(i, descent.AtVec(i)-decay*(p-start[i]))
		}
		for ; damping < mostDamping; damping *= 4 {
			damped.CopySym(&hessian)
			for i := range n {
				damped.SetSym(i, i, hessian.At(i, i)+decay+damping)
			}
			if !factor.Factorize(damped) || factor.SolveVecTo(&step, &descent) != nil {
				continue
			}
			floats.AddTo(trial, params, step.RawVector().Data)
			if better := cost(trial); better < costs[len(costs)-1] {
				copy(params, trial)
				costs, damping = append(costs, better), max(damping/5, leastDamping)
				break
			}
		}
	}
	c.set(params)
}

func converged(costs []float64) bool {
	last := len(costs) - 1
	return last >= maxSteps || last >= patience && costs[last] > (1-tolerance)*costs[last-patience]
}
