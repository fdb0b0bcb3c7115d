package predictor

import (
	"math/bits"
	"slices"
)

// The paper's models all look at 5 RTTs, and its networks have 8 hidden units.
const (
	rivalLags   = 5
	rivalHidden = 8
)

// rivalInput is the RTTs of consecutive slots, the latest first.
type rivalInput = [rivalLags]float64

// A rivalLearner maps the last few RTTs to one at each horizon.
type rivalLearner interface {
	learn(x *rivalInput, truth []float64)
	// predict reports whether it has learned enough for the forecast to count.
	predict(x *rivalInput, forecast []float64) bool
}

// rivalWindow makes a Model of a rivalLearner by sliding a window over the
// slots, as the paper does. An example is learned once the reply at its
// furthest horizon is in. Where the learner has no forecast, the RTT is repeated.
type rivalWindow struct {
	learner  rivalLearner
	horizons []int
	furthest uint64

	ring   []float64 // RTTs by slot; the length is a power of two
	latest uint64
	filled uint64 // slots up to latest that have an RTT, measured or bridged

	x         rivalInput
	y         []float64
	forecasts []Forecast
}

// rivalReach bounds a forecast to this factor outside the RTTs that it was
// made from. Unbounded, one stall sends a fitted line below zero or to hours.
const rivalReach = 2

func newRivalWindow(horizons []int, learner rivalLearner) Model {
	furthest := uint64(slices.Max(horizons))
	return &rivalWindow{
		learner: learner, horizons: slices.Clone(horizons), furthest: furthest,
		ring:      make([]float64, 1<<bits.Len64(furthest+rivalLags)),
		y:         make([]float64, len(horizons)),
		forecasts: make([]Forecast, len(horizons)),
	}
}

func (m *rivalWindow) Update(r Reply) []Forecast {
	inOrder := m.filled == 0 || r.Seq > m.latest
	if inOrder {
		m.extend(r)
	}
	ready := inOrder && m.filled >= m.furthest+rivalLags
	if ready {
		from := m.latest - m.furthest
		for i, h := range m.horizons {
			m.y[i] = *m.slot(from + uint64(h))
		}
		m.learner.learn(m.lags(from), m.y)
	}
	low, high := r.RTT, r.RTT
	if ready && m.learner.predict(m.lags(m.latest), m.y) {
		low, high = slices.Min(m.x[:])/rivalReach, slices.Max(m.x[:])*rivalReach
	}
	for i, y := range m.y {
		m.forecasts[i].RTT = max(min(y, high), low, rivalFloor)
	}
	return m.forecasts
}

// extend adds a reply. It bridges a short gap with a straight line, and starts
// afresh after a long one.
func (m *rivalWindow) extend(r Reply) {
	gap, before := r.Seq-m.latest, *m.slot(m.latest)
	if m.filled == 0 || gap > uint64(len(m.ring)) {
		m.filled, gap = 0, 1
	}
	for back := range gap {
		*m.slot(r.Seq - back) = r.RTT + (before-r.RTT)*float64(back)/float64(gap)
	}
	m.latest = r.Seq
	m.filled += gap
}

func (m *rivalWindow) slot(seq uint64) *float64 { return &m.ring[seq&uint64(len(m.ring)-1)] }

func (m *rivalWindow) lags(seq uint64) *rivalInput {
	for i := range m.x {
		m.x[i] = *m.slot(seq - uint64(i))
	}
	return &m.x
}
