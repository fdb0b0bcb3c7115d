package network

import "probe/predictor/internal/signal"

// The features are the deviations, a constant, and one for each hidden neuron.
const (
	constant = signal.Deviations
	// FirstHidden is where the features of the hidden neurons start.
	FirstHidden = constant + 1
	// Features is how many there are.
	Features = FirstHidden + Hidden
)

// A Vector has a value for each feature. A forecast's change from the newest
// RTT, in units of the scale, is the dot product of features and weights.
type Vector = [Features]float32

// gated lists the deviations that the first hidden neurons let through. So the
// network can say "return to the mean" after a spike and "follow the trend" as
// a queue fills, however large either is.
var gated = [...]int{
	signal.Mean8, signal.Mean32, signal.Mean32, signal.Mean128, signal.Mean1024,
	signal.Median, signal.Floor, signal.Span,
}

// gain brings a hidden neuron's feature to about the size of a deviation.
const gain = 4

// Gain returns what hidden neuron j's idle probability, 1 − q(j), is multiplied
// by to give its feature.
func Gain(f *signal.Frame, j int) float32 {
	if j < len(gated) {
		return gain / 2 * f.Deviations[gated[j]]
	}
	return gain
}

// Describe sets x to the features of a frame, and s to the layer's steady state.
// A nil layer sets only the direct features.
func (l *Layer) Describe(f *signal.Frame, s *State, x *Vector) {
	copy(x[:], f.Deviations[:])
	x[constant] = 1
	if l == nil {
		return
	}
	l.Settle(&f.Senses, s)
	for j := range Hidden {
		x[FirstHidden+j] = Gain(f, j) * (1 - s.Excitation(j))
	}
}
