package eval

import (
	"time"

	"probe/internal/monitor"
	"probe/internal/trace"
	"probe/probe"
	"probe/sink"
)

// sparse is the time between replies past which every congested one would be an
// episode of its own. It is just under quiet, to take in ping's default.
const sparse = quiet * 9 / 10

// A path is the agent's monitor of one series, and the sink of its events.
type path struct {
	*monitor.Monitor
	backtest *Backtest
	file     string
	series   trace.Series

	started     bool
	first, last probe.Sample  // the probes sent
	now         time.Duration // of the latest sample
	accuracy    *accuracy
	warnings    *warnings
	levels      levels
}

func newPath(b *Backtest, file string, series trace.Series) (p *path, err error) {
	p = &path{backtest: b, file: file, series: series, warnings: newWarnings(b.rules)}
	p.levels.gap = b.cfg.ClearAfter + sink.IncidentGap
	if p.Monitor, err = monitor.New(b.cfg, series.Origin, series.Wall, p); err != nil {
		return nil, err
	}
	p.accuracy, err = newAccuracy(b.cfg.Model, b.cfg.Horizons)
	return p, err
}

func (p *path) Observe(s probe.Sample) {
	if !p.started {
		p.started, p.first = true, s
		p.accuracy.from = s.Seq + warmUpProbes
	}
	if s.Status == probe.Sent {
		p.last = s
	}
	p.now = s.At
	p.Monitor.Observe(s)
}

func (p *path) Sample(s *sink.Sample) {
	// The monitor makes no forecast of a reply that says nothing of the path, such
	// as one that waited in a router for a cut link to return.
	if len(s.Forecasts) > 0 {
		p.backtest.queue(p.accuracy, s)
		now := p.now - p.first.Sent
		if median := p.warnings.reply(s.Elapsed, now, s.RTT, p.Threshold()); p.warnings.count >= medianOf {
			p.levels.add(now, median)
		}
	}
	p.backtest.also.Sample(s)
}

func (p *path) Summary(s *sink.Summary) {
	p.backtest.also.Summary(s)
}

func (p *path) Alert(a *sink.Alert) {
	at := p.now + a.Time.Sub(p.series.Wall(p.now))
	p.warnings.alert(at-p.first.Sent, a)
	p.backtest.also.Alert(a)
}

// report also returns the record of the warnings, if they could be judged.
func (p *path) report() (Path, *record) {
	status, duration := p.Status(), max(0, p.last.Sent-p.first.Sent)
	replies := int(status.Received + status.Late)
	r := Path{
		File: p.file, Target: p.series.Origin.Target,
		Probes: int(status.Sent), Replies: replies,
		Late: int(status.Late), Lost: int(status.Lost) - int(status.Late),
		Duration: duration.Seconds(),
		Min:      milliseconds(status.RTTs.Min), Max: milliseconds(status.RTTs.Max),
		Mean:      share(1000*status.RTTs.Sum, float64(replies)),
		Threshold: milliseconds(status.Threshold),
		Horizons:  p.accuracy.report(),
	}
	if p.last.Seq > p.first.Seq {
		r.Interval = milliseconds(duration) / float64(p.last.Seq-p.first.Seq)
	}
	if r.Replies == 0 {
		r.Verdict = "No probe was answered, so there is nothing to forecast."
		return r, nil
	}
	var judged *record
	if p.warnings.count >= medianOf && duration > warmUp {
		r.Suggested, r.Thresholds = p.levels.report(duration)
		if r.Interval <= milliseconds(sparse) {
			judged = p.warnings.finish()
			r.Warnings = judged.report(p.backtest.rules)
		}
	}
	r.Verdict = verdict("on this path", r.Horizons, r.Warnings)
	return r, judged
}
