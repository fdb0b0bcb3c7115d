package crossing

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		n                         Network
		weights, gradient, unused Weights
		signs                     Signs
	)
	for i := range weights {
		weights[i] = float32(0.2 * random.NormFloat64())
	}
	for i := range signs {
		signs[i] = float32(random.NormFloat64())
	}
	const wait, step = 70 * time.Millisecond, 1e-3
	n.AddGradient(&gradient, &weights, &signs, wait)
	for i, w := range weights {
		weights[i] = w + step
		above := n.AddGradient(&unused, &weights, &signs, wait)
		weights[i] = w - step
		below := n.AddGradient(&unused, &weights, &signs, wait)
		weights[i] = w
		if want := (above - below) / (2 * step); math.Abs(float64(gradient[i])-want) > 2e-3 {
			t.Errorf("slope at weight %d = %.4f, want %.4f", i, gradient[i], want)
		}
	}
}

func TestWeightsFileFitsTheNetwork(t *testing.T) {
	if got, want := len(weightsFile), 4*len(Weights{}); got != want {
		t.Errorf("weights.bin has %d bytes, want %d: train it again", got, want)
	}
}

func TestMedianWait(t *testing.T) {
	// Half of the 0.5 that comes is in by a quarter of the way from 100 to 200 ms.
	got := medianWait([]float32{0, 0.0625, 0, 0.125, 0.25, 0.0625, 0, 0.5}, 0.5)
	if want := 125 * time.Millisecond; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
