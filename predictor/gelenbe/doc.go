// Package gelenbe is Gelenbe's random neural network, of any shape.
//
// A neuron holds a whole number, its potential. An excitatory spike raises it
// by one and an inhibitory spike lowers it, down to zero. While it is positive
// the neuron fires at random at rate r, each spike costing it one. In the
// steady state neuron i is excited with probability
//
//	q_i = min(1, N_i / D_i)
//	N_i = Λ_i + Σ_j q_j w⁺(j,i)
//	D_i = r_i + λ_i + Σ_j q_j w⁻(j,i)
//	r_i = exit_i + Σ_j [w⁺(i,j) + w⁻(i,j)]
//
// where w⁺(i,j) and w⁻(i,j) are the rates at which an excited i sends each kind
// of spike to j, exit_i is the rate at which its spikes leave the network, and
// Λ and λ are the rates of each kind from outside.
package gelenbe
