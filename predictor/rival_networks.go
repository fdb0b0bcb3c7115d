package predictor

import (
	"math"
	"math/rand/v2"

	"probe/predictor/gelenbe"
)

// rivalRBF is the paper's network of Gaussian radial basis functions, with its
// output layer fitted online by least squares.
type rivalRBF struct {
	fit      rivalFit
	examples int
	// mean and variance follow the RTT. The inputs are standardised by origin and
	// unit, which move only when far behind, because that undoes the fit.
	mean, variance, origin, unit float64
	features                     [rivalHidden + 1]float64
}

// rivalCentres are in standard deviations from the mean: three levels, and a
// bump at each lag so that a slope shows. They are fixed because the output
// layer cannot keep up with centres that move.
var rivalCentres = [rivalHidden]rivalInput{
	{-1, -1, -1, -1, -1}, {}, {1, 1, 1, 1, 1},
	{0: 1}, {1: 1}, {2: 1}, {3: 1}, {4: 1},
}

const (
	// rivalDrift is the rate at which a network's input scale moves: far slower
	// than its weights, yet one stall does not flatten the inputs for good.
	rivalDrift = 1.0 / 20_000
	// rivalWidth is the Gaussians' width in standard deviations. A narrow one
	// knows nothing of a queue higher than it has seen, and forecasts far worse.
	rivalWidth = 50.0
)

func newRBF(horizons []int) Model {
	return newRivalWindow(horizons, &rivalRBF{fit: newRivalFit(rivalHidden+1, len(horizons))})
}

func (m *rivalRBF) learn(x *rivalInput, truth []float64) {
	m.examples++
	rate := max(1/float64(m.examples), rivalDrift)
	deviation := x[0] - m.mean
	m.mean += rate * deviation
	m.variance = (1 - rate) * (m.variance + rate*deviation*deviation)
	unit := max(math.Sqrt(m.variance), rivalFloor)
	if math.Abs(m.mean-m.origin) > 2*m.unit || unit > 2*m.unit || unit < m.unit/2 {
		m.origin, m.unit = m.mean, unit
		m.fit.forget()
	}
	m.fit.learn(m.expand(x), truth)
}

func (m *rivalRBF) predict(x *rivalInput, forecast []float64) bool {
	return m.fit.predict(m.expand(x), forecast)
}

func (m *rivalRBF) expand(x *rivalInput) []float64 {
	var z rivalInput
	for i, rtt := range x {
		z[i] = (rtt - m.origin) / m.unit
	}
	for k := range rivalCentres {
		var square float64
		for i, c := range &rivalCentres[k] {
			square += (z[i] - c) * (z[i] - c)
		}
		m.features[k] = math.Exp(-square / (2 * rivalWidth * rivalWidth))
	}
	m.features[rivalHidden] = 1
	return m.features[:]
}

// rivalPaper is the paper's 5-8 random neural network as printed: RTTs scaled
// by their range, and a step of plain gradient descent for each example.
type rivalPaper struct {
	net       *gelenbe.Network
	low, high float64
	e, grad   []float64
}

const (
	// rivalStep is the paper's η, which it does not give. Simulated queues
	// do best at half of this, and radio paths at a few times it.
	rivalStep = 0.02
	// rivalLeastWeight keeps every neuron able to fire.
	rivalLeastWeight = 1e-6
)

func newPaper(horizons []int) Model {
	net := gelenbe.Layered(rivalLags, rivalHidden, len(horizons))
	random := rand.New(rand.NewPCG(1, 1))
	for i := range net.Weights {
		net.Weights[i] = 0.2 * random.Float64()
	}
	return newRivalWindow(horizons, &rivalPaper{
		net: net, low: math.MaxFloat32,
		e: make([]float64, len(net.Exit)), grad: make([]float64, len(net.Weights)),
	})
}

func (m *rivalPaper) learn(x *rivalInput, truth []float64) {
	shrink := rivalDrift * max(0, m.high-m.low)
	m.low, m.high = m.low+shrink, m.high-shrink
	for _, y := range truth {
		m.low, m.high = min(m.low, y), max(m.high, y+rivalFloor)
	}
	e := m.e[rivalLags+rivalHidden:]
	for i, q := range m.outputs(x) {
		e[i] = q - m.scale(truth[i])
	}
	m.net.Gradient(m.grad, m.e)
	for i, w := range m.net.Weights {
		m.net.Weights[i] = max(w-rivalStep*m.grad[i], rivalLeastWeight)
	}
}

func (m *rivalPaper) predict(x *rivalInput, forecast []float64) bool {
	for i, q := range m.outputs(x) {
		forecast[i] = m.low + q*(m.high-m.low)
	}
	return true
}

func (m *rivalPaper) outputs(x *rivalInput) []float64 {
	for i, rtt := range x {
		m.net.Excite[i] = m.scale(rtt)
	}
	return m.net.Settle()[rivalLags+rivalHidden:]
}

func (m *rivalPaper) scale(rtt float64) float64 { return max(0, (rtt-m.low)/(m.high-m.low)) }
