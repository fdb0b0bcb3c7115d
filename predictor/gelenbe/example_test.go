package gelenbe_test

import (
	"fmt"

	"probe/predictor/gelenbe"
)

func Example() {
	// One neuron feeds another, with three excitatory spikes to each inhibitory one.
	net := gelenbe.Layered(1, 1)
	copy(net.Weights, []float64{0.75, 0.25})
	net.Excite[0] = 0.8
	fmt.Printf("%.2f\n", net.Settle())
	// Output: [0.80 0.50]
}
