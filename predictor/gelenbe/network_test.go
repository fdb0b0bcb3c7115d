package gelenbe

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

// shapes returns networks with random rates: layered and fully recurrent, each
// with and without a neuron that is driven into saturation.
func shapes() map[string]*Network {
	var everyPair []Link
	for from := range 5 {
		for to := range 5 {
			if from != to {
				everyPair = append(everyPair, Link{from, to})
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(net *Network, extra float64) *Network {
		for _, rates := range [][]float64{net.Weights, net.Excite, net.Inhibit, net.Exit} {
			for i := range rates {
				rates[i] = 0.1 + random.Float64()
			}
		}
		net.Excite[3] += extra
		return net
	}
	return map[string]*Network{
		"layered":             fill(Layered(3, 4, 2), 0),
		"layered saturated":   fill(Layered(3, 4, 2), 10),
		"recurrent":           fill(New(5, everyPair), 0),
		"recurrent saturated": fill(New(5, everyPair), 15),
	}
}

// simulate plays a network spike by spike, and returns the share of the time
// that each neuron is excited. Every source of spikes ticks at its full rate,
// and a tick of a neuron at rest does nothing.
func simulate(net *Network, ticks int) []float64 {
	const outside = -1
	type source struct{ from, to, spike int }
	var sources []source
	var rates []float64
	add := func(rate float64, s source) { rates, sources = append(rates, rate), append(sources, s) }
	for i := range net.Exit {
		add(net.Excite[i], source{outside, i, +1})
		add(net.Inhibit[i], source{outside, i, -1})
		add(net.Exit[i], source{i, i, 0})
	}
	for k, link := range net.links {
		add(net.Weights[2*k], source{link.From, link.To, +1})
		add(net.Weights[2*k+1], source{link.From, link.To, -1})
	}
	floats.CumSum(rates, rates)

	random := rand.New(rand.NewPCG(3, 4))
	potential, excited := make([]int, len(net.Exit)), make([]float64, len(net.Exit))
	for range ticks {
		for i, k := range potential {
			excited[i] += float64(min(k, 1)) / float64(ticks)
		}
		i, _ := slices.BinarySearch(rates, random.Float64()*rates[len(rates)-1])
		s := sources[i]
		if s.from != outside {
			if potential[s.from] == 0 {
				continue
			}
			potential[s.from]--
		}
		potential[s.to] = max(0, potential[s.to]+s.spike)
	}
	return excited
}

func TestSteadyStateIsWhatSpikesDo(t *testing.T) {
	for name, net := range shapes() {
		got, want := net.Settle(), simulate(net, 1_000_000)
		if floats.Distance(got, want, math.Inf(1)) > 0.015 {
			t.Errorf("%s: q = %.3f, but the spikes give %.3f", name, got, want)
		}
		if saturated := got[3] == 1; saturated != (net.Excite[3] > 10) {
			t.Errorf("%s: q = %.3f does not cover the case that it is named for", name, got)
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const wanted = 0.3
	for name, net := range shapes() {
		e := slices.Clone(net.Settle())
		floats.AddConst(-wanted, e)
		got := make([]float64, len(net.Weights))
		net.Gradient(got, e)

		want := fd.Gradient(nil, func(weights []float64) (sum float64) {
			copy(net.Weights, weights)
			for _, q := range net.Settle() {
				sum += (q - wanted) * (q - wanted) / 2
			}
			return sum
		}, slices.Clone(net.Weights), &fd.Settings{Formula: fd.Central})
		if !floats.EqualApprox(got, want, 1e-7) {
			t.Errorf("%s:\n got %.6f\nwant %.6f", name, got, want)
		}
	}
}

func TestFeedForwardAllocatesNothing(t *testing.T) {
	net := shapes()["layered"]
	grad := make([]float64, len(net.Weights))
	if n := testing.AllocsPerRun(10, func() { net.Gradient(grad, net.Settle()) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
