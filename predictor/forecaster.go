package predictor

import (
	"math"
	"slices"

	"probe/predictor/internal/network"
	"probe/predictor/internal/signal"
)

// An RTT outside this range, in milliseconds, counts as the nearer end. Logs
// that round to whole milliseconds hold zeros, and squares must fit a float32.
const minRTT, maxRTT = 1e-3, 1e7

// A forecaster is the default model. For each reply,
//
//	path:    the replies so far   → a frame of inputs, in units of a scale s
//	layer:   the frame            → features x, through the random neural network
//	horizon: RTT + s·(w·x)        → the forecast, bounded, with its interval
//
// and the reply is the truth for earlier forecasts, from which w is learned.
type forecaster struct {
	layer    *network.Layer // nil in the model that shows what the layer earns
	horizons []horizon
	out      []Forecast
	state    network.State
	x        network.Vector
	journal  journal
	path     signal.Path
	gram     gram
}

func newForecaster(horizons []int) Model {
	return assemble(horizons, &network.Shipped().Layer, &network.Shipped().Prior)
}

func newLinear(horizons []int) Model { return assemble(horizons, nil, &network.Shipped().Linear) }

func assemble(horizons []int, layer *network.Layer, prior *network.Prior) *forecaster {
	f := &forecaster{
		layer:    layer,
		horizons: make([]horizon, len(horizons)),
		out:      make([]Forecast, len(horizons)),
		journal:  newJournal(slices.Max(horizons), len(horizons)),
	}
	for i, steps := range horizons {
		f.horizons[i] = newHorizon(steps, prior.At(steps))
		f.out[i] = Forecast{minRTT, minRTT, minRTT}
	}
	return f
}

// Update implements Model.
func (f *forecaster) Update(r Reply) []Forecast {
	if math.IsNaN(r.RTT) {
		return f.out
	}
	rtt := float32(min(max(r.RTT, minRTT), maxRTT))
	if f.path.Overtaken(r.Seq, r.Sent) {
		f.catchUp(r.Seq, rtt)
		return f.out
	}
	f.judge(r.Seq, rtt)

	var frame signal.Frame
	f.path.Advance(r.Seq, r.Sent, rtt, &frame)
	f.layer.Describe(&frame, &f.state, &f.x)

	if page, full := f.journal.turnTo(r.Seq); full {
		f.learn(page)
	}
	claims := f.journal.write(r.Seq, &frame, &f.x)
	for i := range f.horizons {
		f.out[i] = f.horizons[i].forecast(&frame, &f.x, &claims[i])
	}
	return f.out
}

// judge holds a reply against the forecasts that were made of it.
func (f *forecaster) judge(seq uint64, rtt float32) {
	for i := range f.horizons {
		h := &f.horizons[i]
		if entry, claims := f.journal.find(seq - uint64(h.steps)); entry != nil {
			h.judge(entry, &claims[i], rtt)
		}
	}
}

// catchUp handles a reply that others overtook. It is as good a truth as any,
// but old news of the path, so the newest reply's forecasts mostly stand.
func (f *forecaster) catchUp(seq uint64, rtt float32) {
	if _, duplicate := f.path.Answer(seq); !duplicate {
		f.judge(seq, rtt)
		f.path.Record(seq, rtt)
	}
	for i := range f.horizons {
		h := &f.horizons[i]
		if known, ok := f.path.Answer(seq + uint64(h.steps)); ok {
			f.out[i] = Forecast{float64(known), float64(known), float64(known)}
			continue
		}
		// That probe is still out, so it has taken this long already.
		waited := float64(rtt - float32(h.steps)*f.path.Interval())
		lift := max(waited-h.latest.RTT, 0)
		f.out[i] = Forecast{h.latest.RTT + lift, h.latest.Low + lift, h.latest.High + lift}
	}
}

// learn adds a page of the journal to the least-squares fits, and improves one
// of them. Taking turns keeps every update short.
func (f *forecaster) learn(p *page) {
	var x block
	p.features(&x)
	f.gram.add(&x)
	for i := range f.horizons {
		var y [pageSize]float32
		for row := range y {
			y[row] = p.entries[row].weight * p.claimsOf(row)[i].target
		}
		f.horizons[i].readout.add(&x, &y)
	}
	if turn := int(f.gram.Pages % MaxHorizons); turn < len(f.horizons) {
		f.horizons[turn].readout.improve(&f.gram)
	}
}
