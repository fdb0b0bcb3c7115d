package predictor

// The rivals are the textbook forecasters and those of Hu et al., which the
// default model is measured against. None has an interval.

// rivalFloor is the lowest forecast, in milliseconds: no path is faster.
const rivalFloor = 1e-3

// rivalFlat forecasts one value, a moving average of the RTT, at every horizon.
type rivalFlat struct {
	gain, average float64
	forecasts     []Forecast
}

// newLast returns the model that repeats the last RTT.
func newLast(horizons []int) Model {
	return &rivalFlat{gain: 1, forecasts: make([]Forecast, len(horizons))}
}

// newEWMA returns TCP's smoothed RTT, with the gain of RFC 6298.
func newEWMA(horizons []int) Model {
	return &rivalFlat{gain: 1.0 / 8, forecasts: make([]Forecast, len(horizons))}
}

func (m *rivalFlat) Update(r Reply) []Forecast {
	if m.average == 0 {
		m.average = r.RTT
	}
	m.average = (1-m.gain)*m.average + m.gain*r.RTT
	for i := range m.forecasts {
		m.forecasts[i].RTT = max(m.average, rivalFloor)
	}
	return m.forecasts
}
