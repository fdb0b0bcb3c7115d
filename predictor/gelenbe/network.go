package gelenbe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Link carries spikes from one neuron to another.
type Link struct{ From, To int }

// A Network is neurons and the links between them. Its rates may be set freely
// between calls, but none may be negative and every neuron must be able to
// fire. It is not safe for concurrent use.
type Network struct {
	// Weights holds w⁺ of link k at 2k and w⁻ at 2k+1.
	Weights []float64
	// Excite, Inhibit and Exit are each neuron's Λ, λ and exit rate.
	Excite, Inhibit, Exit []float64

	links []Link
	// Links first[i] up to first[i+1] are those that leave neuron i.
	first []int
	// recurrent is set if a link leads back to an earlier neuron.
	recurrent bool

	q, d []float64
	// The rates of spikes that have reached each neuron since its last turn.
	plus, minus []float64
	slope       []float64 // δ/D: how the error grows with a neuron's N
}

// New returns a network with all its rates zero. The links must be in order of
// From. If each also leads to a later neuron, the network is feed-forward and
// its methods allocate nothing.
func New(neurons int, links []Link) *Network {
	if !slices.IsSortedFunc(links, func(a, b Link) int { return a.From - b.From }) {
		panic("gelenbe: links are not in order of From")
	}
	vector := func() []float64 { return make([]float64, neurons) }
	net := &Network{
		Weights: make([]float64, 2*len(links)),
		Excite:  vector(), Inhibit: vector(), Exit: vector(),
		links: slices.Clone(links), first: make([]int, neurons+1),
		q: vector(), d: vector(), plus: vector(), minus: vector(), slope: vector(),
	}
	for _, link := range links {
		net.first[link.From+1]++
		net.recurrent = net.recurrent || link.To <= link.From
	}
	for i := range neurons {
		net.first[i+1] += net.first[i]
	}
	return net
}

// Layered returns a feed-forward network in which each neuron is linked to all
// of the next layer. Neurons are numbered from the first layer on, and those of
// the last have an exit rate of 1.
func Layered(sizes ...int) *Network {
	var links []Link
	start := 0
	for layer, size := range sizes[:len(sizes)-1] {
		next := start + size
		for from := start; from < next; from++ {
			for to := range sizes[layer+1] {
				links = append(links, Link{from, next + to})
			}
		}
		start = next
	}
	net := New(start+sizes[len(sizes)-1], links)
	for i := range net.Exit[start:] {
		net.Exit[start+i] = 1
	}
	return net
}

// A stable recurrent network converges geometrically. The cap ends the search
// in one that is on the edge of stability.
const (
	settled   = 1e-14
	maxSweeps = 10_000
)

// Settle returns q, the steady state. The slice is the network's own.
func (net *Network) Settle() []float64 {
	clear(net.plus)
	clear(net.minus)
	net.sweep()
	if !net.recurrent {
		return net.q
	}
	before := make([]float64, len(net.q))
	for range maxSweeps {
		copy(before, net.q)
		net.sweep()
		if floats.Distance(before, net.q, math.Inf(1)) < settled {
			break
		}
	}
	return net.q
}

// sweep gives each neuron a turn: it takes in the spikes that have reached it,
// and passes its own on.
func (net *Network) sweep() {
	plus, minus := net.plus, net.minus
	for i := range net.q {
		links, w := net.leaving(i)
		r := net.Exit[i]
		for k := range links {
			r += w[2*k] + w[2*k+1]
		}
		d := r + net.Inhibit[i] + minus[i]
		q := min(1, (net.Excite[i]+plus[i])/d)
		net.q[i], net.d[i], plus[i], minus[i] = q, d, 0, 0
		for k, link := range links {
			plus[link.To] += q * w[2*k]
			minus[link.To] += q * w[2*k+1]
		}
	}
}

// leaving returns the links that leave neuron i, and their weights.
func (net *Network) leaving(i int) ([]Link, []float64) {
	from, to := net.first[i], net.first[i+1]
	return net.links[from:to], net.Weights[2*from : 2*to]
}
