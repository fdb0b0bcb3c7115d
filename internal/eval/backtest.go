// Package eval backtests the agent on recordings: its forecasts beside other
// models', and its warnings beside plain rules'.
//
// Every model and rule hears of a reply only when it arrived. A recording is
// read once and not kept.
package eval

import (
	"probe/internal/monitor"
	"probe/internal/trace"
	"probe/predictor"
	"probe/sink"
)

// A Backtest gathers any number of paths into one Report.
type Backtest struct {
	cfg   monitor.Config
	also  sink.Multi
	rules []rule
	paths []*path

	// The rival models cost about as much as reading and monitoring, so they run
	// on another core, a batch of replies behind.
	filling     *batch
	full, empty chan *batch
}

// A batch is replies, each with its path and the agent's forecasts.
type batch struct {
	replies   []predictor.Reply
	scorers   []*accuracy
	forecasts []predictor.Forecast
}

const (
	// batchSize makes the hand-over cost nothing beside the work.
	batchSize = 2048
	batches   = 4
)

// New starts a backtest of an agent with the given settings. The agent's events
// also go to any sinks given. Finish must follow.
func New(cfg monitor.Config, also ...sink.Sink) *Backtest {
	b := &Backtest{
		cfg: cfg, also: also, rules: rules(),
		filling: new(batch), full: make(chan *batch, batches), empty: make(chan *batch, batches),
	}
	for range batches - 1 {
		b.empty <- new(batch)
	}
	go b.score()
	return b
}

// Open adds a series of the named file, as trace.Play asks.
func (b *Backtest) Open(file string, series trace.Series) (trace.Observer, error) {
	p, err := newPath(b, file, series)
	if err != nil {
		return nil, err
	}
	b.paths = append(b.paths, p)
	return p, nil
}

func (b *Backtest) queue(scorer *accuracy, s *sink.Sample) {
	next := b.filling
	next.replies = append(next.replies, predictor.Reply{Seq: s.Seq, Sent: s.Elapsed, RTT: milliseconds(s.RTT)})
	next.scorers = append(next.scorers, scorer)
	for _, f := range s.Forecasts {
		next.forecasts = append(next.forecasts,
			predictor.Forecast{RTT: milliseconds(f.RTT), Low: milliseconds(f.Low), High: milliseconds(f.High)})
	}
	if len(next.replies) == batchSize {
		b.full <- next
		b.filling = <-b.empty
	}
}

func (b *Backtest) score() {
	defer close(b.empty)
	n := len(b.cfg.Horizons)
	for next := range b.full {
		for i, reply := range next.replies {
			next.scorers[i].add(reply, next.forecasts[i*n:][:n])
		}
		next.replies, next.scorers, next.forecasts = next.replies[:0], next.scorers[:0], next.forecasts[:0]
		b.empty <- next
	}
}

// Finish ends the backtest, once every series is closed.
func (b *Backtest) Finish() *Report {
	b.full <- b.filling
	close(b.full)
	for range b.empty { //nolint:revive // It closes when the last batch is scored.
	}

	report := &Report{Model: b.cfg.Model, Threshold: b.cfg.Threshold.String(), Paths: []Path{}}
	var all record
	for _, p := range b.paths {
		one, record := p.report()
		report.Paths = append(report.Paths, one)
		if record != nil {
			all.merge(record)
		}
	}
	if len(b.paths) > 1 {
		pooled := &Pooled{Horizons: poolHorizons(b.cfg.Horizons, report.Paths)}
		if all.plains != nil {
			pooled.Warnings = all.report(b.rules)
		}
		pooled.Verdict = verdict("over these paths", pooled.Horizons, pooled.Warnings)
		report.Pooled = pooled
	}
	return report
}
