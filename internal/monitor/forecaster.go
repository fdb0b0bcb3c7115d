package monitor

import (
	"math"

	"probe/predictor"
	"probe/sink"
)

// A forecaster runs a model and checks its forecasts against what came.
type forecaster struct {
	model    predictor.Model
	latest   []sink.Forecast
	horizons []horizon
}

// A horizon scores the forecasts made a fixed number of probes ahead.
type horizon struct {
	// pending holds one forecast for each probe of the horizon, at its seq modulo
	// the horizon: a reply finds its own there, and leaves the next in its place.
	pending          []promise
	checked, covered int
	// Sums of squared errors, in ms².
	model, repeat float64
}

// A promise is a forecast that waits for its probe's reply, in milliseconds.
type promise struct {
	seq                    uint32
	rtt, low, high, repeat float32
}

func newForecaster(model predictor.Model, horizons []int) forecaster {
	f := forecaster{model, make([]sink.Forecast, len(horizons)), make([]horizon, len(horizons))}
	for i, h := range horizons {
		f.latest[i].Horizon = h
		f.horizons[i].pending = make([]promise, h)
	}
	return f
}

func (f *forecaster) update(r predictor.Reply) []predictor.Forecast {
	forecasts := f.model.Update(r)
	for i, next := range forecasts {
		f.horizons[i].update(r, next)
		latest := &f.latest[i]
		latest.RTT, latest.Low, latest.High = fromMilliseconds(next.RTT), fromMilliseconds(next.Low), fromMilliseconds(next.High)
	}
	return forecasts
}

func (h *horizon) update(r predictor.Reply, next predictor.Forecast) {
	seq, steps, rtt := uint32(r.Seq), uint32(len(h.pending)), float32(r.RTT)
	p := &h.pending[r.Seq%uint64(steps)]
	if p.seq == seq && p.repeat > 0 {
		h.checked++
		h.model += square(p.rtt - rtt)
		h.repeat += square(p.repeat - rtt)
		if p.low <= rtt && rtt <= p.high {
			h.covered++
		}
	}
	*p = promise{seq + steps, float32(next.RTT), float32(next.Low), float32(next.High), rtt}
}

func square(x float32) float64 { return float64(x) * float64(x) }

// takeScores appends the scores since the last call.
func (f *forecaster) takeScores(scores []sink.ForecastScore) []sink.ForecastScore {
	for i, h := range f.horizons {
		n := float64(max(h.checked, 1))
		scores = append(scores, sink.ForecastScore{
			Horizon:    len(h.pending),
			Checked:    h.checked,
			Covered:    h.covered,
			RMSE:       fromMilliseconds(math.Sqrt(h.model / n)),
			RepeatRMSE: fromMilliseconds(math.Sqrt(h.repeat / n)),
		})
		f.horizons[i] = horizon{pending: h.pending}
	}
	return scores
}

func (f *forecaster) furthest() (furthest sink.Forecast) {
	for _, forecast := range f.latest {
		if forecast.Horizon > furthest.Horizon {
			furthest = forecast
		}
	}
	return furthest
}
