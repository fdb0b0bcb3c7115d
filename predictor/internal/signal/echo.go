package signal

import "gonum.org/v1/gonum/blas/gonum"

const (
	// taps covers a few periods of a paced flow, at the default interval.
	taps = 48
	// echoRate lets the filter follow flows that last about a second.
	echoRate = 0.03
	// echoQuiet stops the filter from learning much from steps near zero.
	echoQuiet = 4

	furthestEcho = 10
)

var echoHorizons = [...]int{1, 5, furthestEcho}

// An echo finds periodic structure: paced flows, TCP's self-clocking, a radio's
// frames. For each of its horizons it has a normalised least-mean-squares
// filter, which forecasts the sum of the next steps from the latest ones. The
// periods change as flows come and go, too fast for the readout to follow.
type echo struct {
	steps   [taps + furthestEcho]float32 // the newest first
	weights [len(echoHorizons)][taps]float32
}

// next learns from a step, and returns the change expected at each horizon.
func (e *echo) next(step float32) (change [len(echoHorizons)]float32) {
	var blas gonum.Implementation
	copy(e.steps[1:], e.steps[:])
	e.steps[0] = step
	rate := echoRate / (echoQuiet + blas.Sdot(taps, e.steps[1:], 1, e.steps[1:], 1))

	var truth float32
	summed := 0
	for i, horizon := range echoHorizons {
		for ; summed < horizon; summed++ {
			truth += e.steps[summed]
		}
		w, then := e.weights[i][:], e.steps[horizon:]
		change[i] = blas.Sdot(taps, w, 1, e.steps[:], 1)
		blas.Saxpy(taps, rate*(truth-blas.Sdot(taps, w, 1, then, 1)), then, 1, w, 1)
	}
	return change
}
