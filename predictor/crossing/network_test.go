package crossing

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"probe/predictor/gelenbe"
)

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		n                         Network
		weights, gradient, unused Weights
		signs                     Signs
	)
	weights.Randomize(random)
	for i := range signs {
		signs[i] = float32(random.NormFloat64())
	}
	const wait, step = 70 * time.Millisecond, 3e-4
	n.AddGradient(&gradient, &weights, &signs, wait)
	for i, w := range weights {
		weights[i] = w + step
		above := n.AddGradient(&unused, &weights, &signs, wait)
		weights[i] = w - step
		below := n.AddGradient(&unused, &weights, &signs, wait)
		weights[i] = w
		if want := (above - below) / (2 * step); math.Abs(float64(gradient[i])-want) > 5e-3 {
			t.Errorf("slope at weight %d = %.4f, want %.4f", i, gradient[i], want)
		}
	}
}

func TestHiddenLayerIsGelenbes(t *testing.T) {
	// An input neuron with activity x is excited with probability x/most.
	const most = 10
	p := path{threshold: 70}
	p.approach(60)
	reference := gelenbe.Layered(inputs, hidden)
	rates := make([]float64, inputs)
	for i := range inputs {
		for j := range hidden {
			plus, minus := float64(trained().links(i)[j]), float64(trained().links(i)[hidden+j])
			if plus < 0 || minus < 0 {
				t.Fatalf("link %d to %d has a negative rate", i, j)
			}
			copy(reference.Weights[2*(i*hidden+j):], []float64{most * plus, most * minus})
			rates[i] += most * (plus + minus)
		}
		reference.Exit[i] = 1
	}
	excite := func(i int, x float32) { reference.Excite[i] = float64(x) / most * (1 + rates[i]) }
	excite(inputs-1, 1)
	for k, sign := range p.signs {
		excite(firing(k, sign))
	}
	for j, want := range reference.Settle()[inputs:] {
		if got := p.network.excitation(j); math.Abs(float64(got)-want) > 1e-5 {
			t.Errorf("q(%d) = %v, want %v", j, got, want)
		}
	}
}

func TestWeightsFileFitsTheNetwork(t *testing.T) {
	if got, want := len(weightsFile), 4*len(Weights{}); got != want {
		t.Errorf("weights.bin has %d bytes, want %d: train it again", got, want)
	}
}

func TestMedianWait(t *testing.T) {
	// Half of the 0.5 that comes is in by a quarter of the way from 100 to 140 ms.
	got := medianWait([]float32{0, 0.0625, 0, 0, 0.125, 0.25, 0.0625, 0, 0, 0.5}, 0.5)
	if want := 110 * time.Millisecond; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
