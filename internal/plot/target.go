package plot

import (
	"time"

	"probe/predictor"
	"probe/sink"
)

// shownHorizon is the furthest of the paper's horizons. A nearer forecast hides
// behind the measured line.
const shownHorizon = 10

// A target gathers one path's events. A reply is drawn at the time it arrived,
// which is the clock that alerts go by, and with it the forecast made for it.
type target struct {
	name     string
	timeline timeline
	closeUp  *closeUp // nil unless this is the only target

	zero    time.Time // the wall clock at elapsed time 0
	horizon int
	// due holds the forecasts that await their probe, by slot.
	due      [predictor.MaxHorizon + 1]promise
	open     map[sink.Kind]stretch
	episodes int
}

type promise struct {
	seq                uint64
	forecast, interval span
}

func newTarget(name string) *target {
	return &target{name: name, open: map[sink.Kind]stretch{}}
}

func (t *target) started() bool { return t.timeline.width > 0 }

func (t *target) sample(s *sink.Sample) {
	t.zero = s.Time.Add(-s.Elapsed)
	if !t.started() {
		t.timeline = newTimeline(s.Elapsed)
	}
	switch s.Status {
	case sink.OK:
		t.reply(s, column{probes: 1})
	case sink.Late:
		t.reply(s, column{})
	case sink.Lost, sink.Error:
		t.add(s.Elapsed, &column{probes: 1, lost: 1})
	}
}

func (t *target) reply(s *sink.Sample, c column) {
	c.measured = between(s.RTT, s.RTT)
	c.sum, c.replies = float64(c.measured.high), 1
	if p := t.promise(s.Seq); p.seq == s.Seq {
		c.forecast, c.interval = p.forecast, p.interval
	}
	t.add(s.Elapsed+s.RTT+s.Held, &c)

	if len(s.Forecasts) == 0 {
		return
	}
	f := s.Forecasts[0]
	for _, other := range s.Forecasts[1:] {
		if distance(other.Horizon) < distance(f.Horizon) {
			f = other
		}
	}
	t.horizon = f.Horizon
	p := promise{seq: s.Seq + uint64(f.Horizon), forecast: between(f.RTT, f.RTT)}
	if f.High > 0 {
		p.interval = between(f.Low, f.High)
	}
	*t.promise(p.seq) = p
}

func distance(horizon int) int { return max(horizon-shownHorizon, shownHorizon-horizon) }

func (t *target) promise(seq uint64) *promise { return &t.due[seq%uint64(len(t.due))] }

func (t *target) add(at time.Duration, c *column) {
	t.timeline.add(at, c)
	if t.closeUp != nil {
		t.closeUp.add(at, c)
	}
}

func (t *target) summary(s *sink.Summary) {
	if t.started() && s.Threshold > 0 {
		end := s.Time.Sub(t.zero)
		// A window's end is the next one's start; this leaves that moment to the next.
		t.timeline.paint(&stretch{end - s.Window, end - 1, column{threshold: between(s.Threshold, s.Threshold)}})
	}
}

func (t *target) alert(a *sink.Alert) {
	if !t.started() {
		return
	}
	at := a.Time.Sub(t.zero)
	t.timeline.add(at, &column{})
	if s, ok := t.open[a.Kind]; ok {
		s.to = at
		t.timeline.paint(&s)
		delete(t.open, a.Kind)
	}
	if a.State != sink.Resolved {
		t.open[a.Kind] = stretch{from: at, column: column{marks: mark(a)}}
	}
	if a.State == sink.Firing {
		t.episodes++
	}
	if t.closeUp != nil && a.Kind == sink.Congestion {
		t.closeUp.alert(at, a)
	}
}

func mark(a *sink.Alert) marks {
	switch {
	case a.Kind != sink.Congestion:
		return lossy
	case a.State == sink.Predicted:
		return predicted
	}
	return congested
}
