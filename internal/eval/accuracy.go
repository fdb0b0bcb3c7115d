package eval

import (
	"math/bits"
	"slices"

	"probe/predictor"
)

const (
	// warmUpProbes go unscored. It is the paper's training set.
	warmUpProbes = 505
	// repeat names the model that the others' errors are divided by.
	repeat = "last"
	// reordering is how many slots a reply may be overtaken by and still be scored.
	reordering = 64
	// exact, a nanosecond, stands in for no error at all: a ratio of 0 means none.
	exact = 1e-6
)

// accuracy runs the rival models on one path, and scores their forecasts and
// the agent's as the probes that they were made for are answered.
type accuracy struct {
	horizons []int
	names    []string          // the agent's model first
	rivals   []predictor.Model // for names[1:]
	from     uint64            // the first slot whose forecasts count

	ring   []made // by slot; the length is a power of two
	scores []horizonScore
}

// made is the forecasts made at one reply, by horizon.
type made struct {
	seq    uint64
	own    []predictor.Forecast
	rivals []float64 // for each horizon, every rival's
}

type horizonScore struct {
	errors []Errors // by model
	// Of the agent's forecasts, those that had an interval and those that it held.
	bounded, covered int
}

func newAccuracy(own string, horizons []int) (*accuracy, error) {
	a := &accuracy{
		horizons: horizons,
		names:    []string{own},
		ring:     make([]made, 1<<bits.Len(uint(slices.Max(horizons)+reordering))),
		scores:   make([]horizonScore, len(horizons)),
	}
	for _, name := range predictor.Names() {
		if name == own {
			continue
		}
		model, err := predictor.New(name, horizons)
		if err != nil {
			return nil, err
		}
		a.names, a.rivals = append(a.names, name), append(a.rivals, model)
	}
	for i := range a.scores {
		a.scores[i].errors = make([]Errors, len(a.names))
	}
	return a, nil
}

// add takes the next reply to arrive, with the forecasts that the agent made of it.
func (a *accuracy) add(r predictor.Reply, own []predictor.Forecast) {
	for i, h := range a.horizons {
		seq := r.Seq - uint64(h)
		if m := a.slot(seq); m.seq == seq && m.own != nil && seq >= a.from {
			a.scores[i].add(m.own[i], m.rivals[i*len(a.rivals):], r.RTT)
		}
	}
	m := a.slot(r.Seq)
	if m.own == nil {
		m.rivals = make([]float64, len(a.horizons)*len(a.rivals))
	}
	m.seq, m.own = r.Seq, append(m.own[:0], own...)
	for k, rival := range a.rivals {
		for i, f := range rival.Update(r) {
			m.rivals[i*len(a.rivals)+k] = f.RTT
		}
	}
}

func (a *accuracy) slot(seq uint64) *made { return &a.ring[seq&uint64(len(a.ring)-1)] }

func (s *horizonScore) add(own predictor.Forecast, rivals []float64, truth float64) {
	s.errors[0].Add(own.RTT, truth)
	for k := range s.errors[1:] {
		s.errors[1+k].Add(rivals[k], truth)
	}
	if own.High > 0 {
		s.bounded++
		if own.Low <= truth && truth <= own.High {
			s.covered++
		}
	}
}

// report leaves out a horizon at which nothing was scored.
func (a *accuracy) report() (horizons []Horizon) {
	for i, s := range a.scores {
		last := &s.errors[slices.Index(a.names, repeat)]
		if last.n == 0 {
			continue
		}
		h := Horizon{Steps: a.horizons[i], Checked: int(last.n)}
		if s.bounded > 0 {
			h.Coverage = new(share(s.covered, s.bounded))
		}
		for k, e := range s.errors {
			model := Accuracy{Model: a.names[k], RMSE: e.RMSE(), MAE: e.MAE(), Gamma: e.Gamma(), MSE: e.MSE(), MRE: e.MRE()}
			if last.MSE() > 0 { // or the RTT never changed, and there is no ratio
				model.RMSERatio, model.MAERatio = max(e.RMSE(), exact)/last.RMSE(), max(e.MAE(), exact)/last.MAE()
			}
			h.Models = append(h.Models, model)
		}
		horizons = append(horizons, h)
	}
	return horizons
}
