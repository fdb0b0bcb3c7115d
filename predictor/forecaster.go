package predictor

import (
	"encoding/binary"
	"errors"
	"math"
)

// forecaster expects the RTT to return toward its running mean, as fast as the
// path's autocorrelation at one step implies.
type forecaster struct {
	horizons []int
	out      []Forecast
	moments  struct{ N, Last, Mean, Variance, Covariance float64 }
}

func newForecaster(horizons []int) *forecaster {
	return &forecaster{horizons: horizons, out: make([]Forecast, len(horizons))}
}

func (f *forecaster) Update(r Reply) []Forecast {
	const memory, z90 = 1000, 1.645
	m := &f.moments
	m.N = min(m.N+1, memory)
	m.Mean += (r.RTT - m.Mean) / m.N
	d := r.RTT - m.Mean
	m.Variance += (d*d - m.Variance) / m.N
	m.Covariance += (d*(m.Last-m.Mean) - m.Covariance) / m.N
	m.Last = r.RTT
	rho := min(max(m.Covariance/(m.Variance+1e-12), 0), 1)
	for i, h := range f.horizons {
		kept := math.Pow(rho, float64(h))
		rtt := m.Mean + kept*d
		width := z90 * math.Sqrt(m.Variance*(1-kept*kept))
		f.out[i] = Forecast{RTT: rtt, Low: max(rtt-width, rtt/2), High: rtt + width}
	}
	return f.out
}

func (f *forecaster) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, &f.moments)
}

func (f *forecaster) UnmarshalBinary(data []byte) error {
	if len(data) != binary.Size(&f.moments) {
		return errors.New("saved model has the wrong size")
	}
	_, err := binary.Decode(data, binary.LittleEndian, &f.moments)
	return err
}
