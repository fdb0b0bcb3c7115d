package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"probe/predictor/gelenbe"
	"probe/predictor/internal/signal"
)

func randomSenses(seed uint64) (senses [signal.Senses]float32) {
	dice := rand.New(rand.NewPCG(seed, 0))
	for k := range senses {
		senses[k] = float32(dice.NormFloat64())
	}
	return senses
}

// general returns the hidden neurons' q as the general network finds them.
func general(l *Layer, senses *[signal.Senses]float32) []float64 {
	const firing = 1000 // each input neuron's r; more than its links add up to
	net := gelenbe.Layered(inputs, Hidden)
	for i := range l.Links {
		net.Exit[i] = firing
		for j := range Hidden {
			k, plus, minus := i*Hidden+j, float64(l.Links[i].Plus()[j]), float64(l.Links[i].Minus()[j])
			net.Weights[2*k], net.Weights[2*k+1] = plus, minus
			net.Exit[i] -= plus + minus
		}
		x := float64(senses[i/2])
		if i%2 == 1 {
			x = -x
		}
		net.Excite[i], net.Inhibit[i] = firing*max(x, 0), firing*max(x, 0)
	}
	for j := range Hidden {
		net.Excite[inputs+j], net.Exit[inputs+j] = float64(l.Own.Plus()[j]), float64(l.Own.Minus()[j])
	}
	return net.Settle()[inputs:]
}

func TestLayerIsGelenbesNetwork(t *testing.T) {
	layer := &Shipped().Layer
	var saturated, free int
	for seed := range uint64(50) {
		senses := randomSenses(seed)
		var state State
		layer.Settle(&senses, &state)
		for j, want := range general(layer, &senses) {
			if got := float64(state.Excitation(j)); math.Abs(got-want) > 1e-5 {
				t.Fatalf("seed %d: q(%d) = %v, want %v", seed, j, got, want)
			}
			if want == 1 {
				saturated++
			} else {
				free++
			}
		}
	}
	if saturated == 0 || free == 0 {
		t.Errorf("%d neurons were saturated and %d not; want some of each", saturated, free)
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	layer, senses := Shipped().Layer, randomSenses(1)
	var slope [Hidden]float32 // of E = Σ slope(j) q(j)
	for j := range slope {
		slope[j] = float32(j%5) - 2.5
	}
	var state State
	var gradient Layer
	layer.Settle(&senses, &state)
	state.Accumulate(&gradient, &slope)

	energy := func() (sum float64) {
		for j, q := range general(&layer, &senses) {
			sum += float64(slope[j]) * q
		}
		return sum
	}
	nonzero := 0
	check := func(weight *float32, got float32) {
		const step = 1.0 / 4096
		was := *weight
		*weight = was + step
		before, high := *weight, energy()
		*weight = was - step
		want := (high - energy()) / float64(before-*weight)
		*weight = was
		if math.Abs(float64(got)-want) > 1e-4*(1+math.Abs(want)) {
			t.Errorf("slope at weight %v = %v, want %v", was, got, want)
		}
		if got != 0 {
			nonzero++
		}
	}
	for j := range layer.Own {
		check(&layer.Own[j], gradient.Own[j])
		for i := range inputs {
			check(&layer.Links[i][j], gradient.Links[i][j])
		}
	}
	if nonzero < inputs {
		t.Errorf("only %d slopes were not zero", nonzero)
	}
}

func TestFeaturesAreBounded(t *testing.T) {
	const limit = gain / 2 * signal.Limit
	for seed := range uint64(50) {
		frame := signal.Frame{Senses: randomSenses(seed)}
		for i := range frame.Deviations {
			frame.Deviations[i] = -signal.Limit
		}
		for k := range frame.Senses {
			frame.Senses[k] *= 1e20
		}
		var x Vector
		Shipped().Layer.Describe(&frame, new(State), &x)
		for i, value := range x {
			if !(signal.Abs(value) <= limit) {
				t.Fatalf("feature %d = %v, want at most %v in size", i, value, limit)
			}
		}
	}
}

func BenchmarkSettle(b *testing.B) {
	layer, senses := &Shipped().Layer, randomSenses(1)
	var state State
	for b.Loop() {
		layer.Settle(&senses, &state)
	}
}
