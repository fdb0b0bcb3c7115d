// Package monitor turns one target's samples into forecasts, alerts and
// summaries.
//
// It does no I/O and reads no clock. What it decides depends on the samples
// alone, never on when or how often it is told that time has passed, so a
// replay gives the alerts of the run that it recorded.
package monitor

import (
	"math"
	"time"

	"probe/predictor"
	"probe/probe"
	"probe/sink"
)

// never is the deadline of something that is not due.
const never = time.Duration(math.MaxInt64)

// A Monitor watches one target. It is a probe.Observer, and is not safe for
// concurrent use.
type Monitor struct {
	cfg    Config
	origin *sink.Origin
	wall   func(time.Duration) time.Time
	out    sink.Sink

	path       path
	nextTick   time.Duration
	congestion congestion
	down       down
	loss       loss
	counts     sink.Counts
	inFlight   int
	rtts       sink.Histogram
	sample     sink.Sample // reused, so that a probe allocates nothing
	forecaster forecaster
	warner     warner
	baseline   baseline
	window     window
}

// New returns a monitor that tells out of origin's path. wall turns the
// samples' times into the events'.
func New(cfg Config, origin *sink.Origin, wall func(time.Duration) time.Time, out sink.Sink) (*Monitor, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	model, err := predictor.New(cfg.Model, cfg.Horizons)
	if err != nil {
		return nil, err
	}
	return &Monitor{
		cfg:        cfg,
		origin:     origin,
		wall:       wall,
		out:        out,
		path:       path{threshold: cfg.Threshold.Absolute},
		nextTick:   never,
		congestion: congestion{episode: episode{kind: sink.Congestion}, clearAt: never},
		down:       down{episode: episode{kind: sink.Down}, deadline: never},
		loss:       newLoss(cfg),
		forecaster: newForecaster(model, cfg.Horizons),
		warner:     newWarner(cfg),
		baseline:   newBaseline(cfg),
		window:     window{end: never},
	}, nil
}

// Observe takes the next step in the life of a probe.
func (m *Monitor) Observe(s probe.Sample) {
	m.Advance(s.At)
	if s.Status == probe.Skipped && m.Down() {
		return // a target that is down is probed sparingly on purpose
	}
	m.window.touch(m.path.now, m.cfg.SummaryEvery)
	switch s.Status {
	case probe.Sent:
		m.counts.Sent++
		m.inFlight++
		m.attempted(&s)
		m.path.flight.push(s.Seq, s.Sent)
		m.nextTick = min(m.nextTick, m.path.now+probe.Tick)
	case probe.NotSent:
		m.counts.SendErrors++
		m.attempted(&s)
		m.failed(&s, sink.NotSent)
	case probe.Skipped:
		m.counts.Skipped += s.Slots
	case probe.Answered:
		m.counts.Received++
		if s.Reordered {
			m.counts.Reordered++
		}
		m.settled(&s)
		m.replied(&s, sink.OK)
	case probe.Late:
		m.counts.Late++
		m.replied(&s, sink.Late)
	case probe.Duplicate:
		m.counts.Duplicate++
		m.out.Sample(m.describe(&s, sink.Duplicate))
	case probe.Lost:
		m.counts.Lost++
		m.settled(&s)
		m.out.Sample(m.describe(&s, sink.Lost))
	case probe.Refused:
		m.counts.Lost++
		m.counts.Refused++
		m.settled(&s)
		m.failed(&s, sink.Refused)
	case probe.Dropped:
		m.counts.LocalDrops++
		m.settled(&s)
		m.down.endSilence() // the target may well have answered
		m.failed(&s, sink.LocalDrop)
	}
}

// Advance does what fell due up to now, each thing at its own time and in order.
func (m *Monitor) Advance(now time.Duration) {
	for {
		due := min(m.window.due(), m.down.deadline, m.congestion.clearAt, m.nextTick)
		if due > now || due == never {
			break
		}
		m.path.now = max(m.path.now, due)
		switch due {
		case m.window.due():
			m.summarize()
		case m.down.deadline:
			m.fireDown()
		case m.congestion.clearAt:
			m.clearCongestion()
		default:
			m.tick()
		}
	}
	m.path.now = max(m.path.now, now)
}

// Close resolves the open alerts and gives the last summary. Only Status and
// MarshalBinary may follow.
func (m *Monitor) Close(now time.Duration, why sink.Reason) {
	m.Advance(now)
	m.endCongestion(why)
	m.resolve(&m.loss.episode, why)
	m.resolve(&m.down.episode, why)
	if m.window.active {
		m.summarize()
	}
}

// Down reports whether the down alert is firing.
func (m *Monitor) Down() bool { return m.down.open() }

// Threshold returns the RTT above which the path is congested, or 0 until known.
func (m *Monitor) Threshold() time.Duration { return m.path.threshold }

// CalmBelow returns an RTT so near the baseline that a few replies under it
// change no alert, or 0 while the path is not that calm.
func (m *Monitor) CalmBelow() time.Duration {
	const marginShare = 8
	p := &m.path
	limit := p.baseline + (p.threshold-p.baseline)/marginShare
	if p.threshold <= p.baseline || p.median >= limit || m.openAlerts() != (sink.OpenAlerts{}) || m.lossIsDue() {
		return 0
	}
	return limit
}

// Status returns the target as it stands now.
func (m *Monitor) Status() sink.Status {
	status := sink.Status{
		Origin:       m.origin,
		Counts:       m.counts,
		RTT:          m.path.median,
		Baseline:     m.path.baseline,
		Threshold:    m.path.threshold,
		Forecast:     m.forecaster.furthest(),
		LossRatio:    m.loss.total.ratio(),
		Open:         m.openAlerts(),
		RTTs:         m.rtts,
		Congested:    m.congestedTime(),
		Warnings:     m.warner.score(),
		LossEpisodes: m.loss.fired,
		DownEpisodes: m.down.fired,
	}
	if m.Down() {
		status.LossRatio, status.Cause = 1, m.down.cause
	}
	return status
}

func (m *Monitor) attempted(s *probe.Sample) {
	m.path.pace.add(s.Seq, s.Sent)
	m.down.attempt(m.path.now, m.cfg.DownAfter, m.cfg.DownProbes)
}

func (m *Monitor) settled(s *probe.Sample) {
	m.inFlight--
	m.path.flight.settle(s.Seq)
	if m.path.flight.len() == 0 {
		m.nextTick = never
	}
	if s.Status != probe.Dropped {
		m.loss.add(s)
	}
}

func (m *Monitor) replied(s *probe.Sample, outcome sink.Outcome) {
	p := &m.path
	m.rtts.Add(s.RTT)
	m.window.rtts.add(s.RTT)
	if !m.heard(s) {
		m.out.Sample(m.describe(s, outcome))
		return
	}
	p.addReply(s.RTT)
	rebaselined := false
	if m.baseline.add(s.RTT, p.now, p.pace.interval) {
		rebaselined = m.baseline.learn() && m.cfg.Threshold.Absolute == 0
		p.baseline, p.threshold = m.baseline.estimate()
	}
	reply := predictor.Reply{Seq: s.Seq, Sent: s.Sent, RTT: milliseconds(s.RTT)}
	forecasts := m.forecaster.update(reply)

	event := m.describe(s, outcome)
	event.Forecasts = m.forecaster.latest
	m.out.Sample(event)

	m.judgeCongestion(rebaselined)
	if w, ok := m.warner.reply(p, reply, forecasts); ok {
		m.predict(w)
	}
	m.judgeLoss()
}

func (m *Monitor) failed(s *probe.Sample, fault sink.Fault) {
	event := m.describe(s, sink.Error)
	event.Fault = fault
	if s.Err != nil {
		event.Cause = s.Err.Error()
		m.down.cause = event.Cause
	}
	m.out.Sample(event)
}

func (m *Monitor) describe(s *probe.Sample, outcome sink.Outcome) *sink.Sample {
	m.sample = sink.Sample{
		Origin:    m.origin,
		Time:      m.wall(s.Sent),
		Elapsed:   s.Sent,
		Seq:       s.Seq,
		Status:    outcome,
		RTT:       s.RTT,
		Held:      s.At - s.Sent - s.RTT,
		Reordered: s.Reordered,
	}
	return &m.sample
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func fromMilliseconds(ms float64) time.Duration {
	return time.Duration(ms*float64(time.Millisecond) + 0.5)
}
