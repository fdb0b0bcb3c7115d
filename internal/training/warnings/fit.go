package main

import (
	"log"
	"math"
	"math/rand/v2"

	"probe/predictor/crossing"
)

// The settings of Adam with weight decay.
const (
	steps, batch, warmUp = 100_000, 512, 200
	topRate, decay       = 5e-3, 0.02
	// blur is the noise added to a path's traits. They are much the same all
	// through a trace, and the network would otherwise learn the traces by heart.
	blur = 0.35
	// tiny keeps Adam's averages off zero and out of the slow, denormal numbers.
	tiny = 1e-18
)

// fit returns the weights that make the examples likeliest.
func fit(random *rand.Rand, examples []example, steps int) *crossing.Weights {
	var (
		network               crossing.Network
		weights, mean, square crossing.Weights
		loss                  float64
	)
	weights.Randomize(random)
	for step := 1; step <= steps; step++ {
		var gradient crossing.Weights
		for range batch {
			e := examples[random.IntN(len(examples))]
			for i := range crossing.Traits {
				e.signs[i] += blur * (2*random.Float32() - 1)
			}
			loss += network.AddGradient(&gradient, &weights, &e.signs, e.wait)
		}
		rate := float32(topRate * min(float64(step)/warmUp, 1-float64(step)/float64(steps)))
		for i, g := range gradient {
			mean[i] += 0.1 * (g + tiny - mean[i])
			square[i] += 0.01 * (g*g + 1e8*tiny - square[i])
			weights[i] -= rate * (mean[i]/float32(math.Sqrt(float64(square[i]))) + decay*weights[i])
		}
		weights.Clamp()
		if every := steps / 10; step%every == 0 {
			log.Printf("step %d: loss %.4f", step, loss/float64(every*batch))
			loss = 0
		}
	}
	return &weights
}
