// Package paper repeats the experiment of Hu et al., "Multi-step Network Delay
// Prediction Model Based on RNN", on every window of a recording: 505 samples
// to train on, and 200 to forecast 1, 5 and 10 steps ahead.
package paper

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"probe/internal/eval"
	"probe/internal/trace"
	"probe/predictor"
	"probe/probe"
	"probe/sink"
)

// An entrant is a column of the table.
type entrant struct {
	name string
	forecaster
}

// An Experiment cuts series into windows, and tries them on all cores.
type Experiment struct {
	ctx      context.Context
	entrants []entrant
	workers  errgroup.Group
	// results is by window, then horizon and entrant. A window that was
	// interrupted has none.
	results []*[]trial
}

// New starts an experiment that enters the named model beside the paper's.
// Windows that have not begun when ctx ends are left out. Finish must follow.
func New(ctx context.Context, model string) *Experiment {
	e := &Experiment{ctx: ctx, entrants: []entrant{
		{"AR", trained(newAutoregression)},
		{"RBF", trained(newRadial)},
		{"RNN", trained(newRandom)},
		{"last", online("last")},
		{model, online(model)},
	}}
	e.workers.SetLimit(runtime.GOMAXPROCS(0))
	return e
}

// Open adds a series, as trace.Play asks.
func (e *Experiment) Open(string, trace.Series) (trace.Observer, error) {
	return &cutter{experiment: e}, nil
}

// A cutter gathers a series' replies into windows. As in the paper, a sample
// is a reply: a lost probe is not a step.
type cutter struct {
	experiment *Experiment
	window     []predictor.Reply
}

func (c *cutter) Observe(s probe.Sample) {
	if s.Status != probe.Answered && s.Status != probe.Late {
		return
	}
	c.window = append(c.window, predictor.Reply{Sent: s.Sent, RTT: float64(s.RTT) / float64(time.Millisecond)})
	if len(c.window) == windowSize {
		c.experiment.start(c.window)
		c.window = nil
	}
}

func (*cutter) Advance(time.Duration)            {}
func (*cutter) Close(time.Duration, sink.Reason) {}

func (e *Experiment) start(window []predictor.Reply) {
	slices.SortStableFunc(window, func(a, b predictor.Reply) int { return cmp.Compare(a.Sent, b.Sent) })
	for i := range window {
		window[i].Seq = uint64(i)
	}
	trials := new([]trial)
	e.results = append(e.results, trials)
	e.workers.Go(func() error {
		if e.ctx.Err() != nil {
			return nil
		}
		for _, horizon := range horizons {
			for _, entrant := range e.entrants {
				t, err := try(entrant.forecaster, window, horizon)
				if err != nil {
					return err
				}
				*trials = append(*trials, t)
			}
		}
		return nil
	})
}

// Finish waits for the windows, and returns the table of their medians.
func (e *Experiment) Finish() (*Report, error) {
	if err := e.workers.Wait(); err != nil {
		return nil, err
	}
	done := slices.DeleteFunc(e.results, func(trials *[]trial) bool { return len(*trials) == 0 })
	if len(done) == 0 {
		return nil, fmt.Errorf("the paper's protocol needs %d replies from one target", windowSize)
	}
	report := &Report{Windows: len(done)}
	for h, horizon := range horizons {
		row := Horizon{Steps: horizon, Published: published[h]}
		for k, entrant := range e.entrants {
			median := func(figure func(*trial) float64) float64 {
				values := make([]float64, len(done))
				for i, trials := range done {
					values[i] = figure(&(*trials)[h*len(e.entrants)+k])
				}
				return eval.Quantile(0.5, values)
			}
			row.Measured = append(row.Measured, Cells{
				entrant.name, median((*trial).Gamma), median((*trial).MSE), median((*trial).MRE),
				median(func(t *trial) float64 { return 1000 * t.took.Seconds() }),
			})
		}
		report.Horizons = append(report.Horizons, row)
	}
	return report, nil
}
