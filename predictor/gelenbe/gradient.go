package gelenbe

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Gradient sets grad to ∂E/∂Weights at the state that Settle last found, for
// any error E whose direct dependence on q_i is e[i]. For E = ½ Σ a_i (q_i − y_i)²
// that is a_i (q_i − y_i). With
//
//	W(u,v) = [w⁺(u,v) − w⁻(u,v) q_v] / D_v
//	δ_u = e_u + Σ_v W(u,v) δ_v, or 0 where u is saturated
//
// the derivatives are
//
//	∂E/∂w⁺(u,v) = q_u (δ_v/D_v − δ_u/D_u)
//	∂E/∂w⁻(u,v) = −q_u (q_v δ_v/D_v + δ_u/D_u)
//
// The δ_u/D_u terms are there because r_u grows with the weights.
func (net *Network) Gradient(grad, e []float64) {
	if net.recurrent {
		net.solveSlopes(e)
	} else {
		net.propagateSlopes(e)
	}
	q, slope := net.q, net.slope
	for k, link := range net.links {
		u, v := link.From, link.To
		grad[2*k] = q[u] * (slope[v] - slope[u])
		grad[2*k+1] = -q[u] * (q[v]*slope[v] + slope[u])
	}
}

// propagateSlopes finds δ/D from the last neuron back to the first.
func (net *Network) propagateSlopes(e []float64) {
	q, slope := net.q, net.slope
	for u := range slices.Backward(q) {
		slope[u] = 0
		if q[u] == 1 {
			continue
		}
		δ := e[u]
		links, w := net.leaving(u)
		for k, link := range links {
			δ += (w[2*k] - w[2*k+1]*q[link.To]) * slope[link.To]
		}
		slope[u] = δ / net.d[u]
	}
}

// solveSlopes finds δ/D from the linear system (I − W) δ = e.
func (net *Network) solveSlopes(e []float64) {
	size := len(net.q)
	system, known := mat.NewDense(size, size, nil), mat.NewVecDense(size, nil)
	for u, q := range net.q {
		system.Set(u, u, net.d[u])
		if q == 1 {
			continue
		}
		known.SetVec(u, e[u])
		links, w := net.leaving(u)
		for k, link := range links {
			v := link.To
			system.Set(u, v, system.At(u, v)-(w[2*k]-w[2*k+1]*net.q[v]))
		}
	}
	// The system is singular only on the edge of stability, where there is no gradient.
	if err := mat.NewVecDense(size, net.slope).SolveVec(system, known); err != nil {
		clear(net.slope)
	}
}
