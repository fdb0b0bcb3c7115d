package monitor

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"probe/probe"
	"probe/sink"
)

const (
	ms      = time.Millisecond
	second  = time.Second
	minute  = time.Minute
	timeout = 2 * second
)

// A fate says what becomes of the probe that is sent at a given time: its RTT,
// or else its status and error.
type fate func(sent time.Duration) probe.Sample

func answered(rtt time.Duration) probe.Sample { return probe.Sample{Status: probe.Answered, RTT: rtt} }

func steady(rtt time.Duration) fate {
	return func(time.Duration) probe.Sample { return answered(rtt) }
}

func failing(status probe.Status, err error) fate {
	return func(time.Duration) probe.Sample { return probe.Sample{Status: status, Err: err} }
}

var silent = failing(probe.Lost, nil)

// with is f, except from one time up to another.
func (f fate) with(from, to time.Duration, other fate) fate {
	return func(sent time.Duration) probe.Sample {
		if from <= sent && sent < to {
			return other(sent)
		}
		return f(sent)
	}
}

// every is f, except for one probe in n.
func (f fate) every(n int, other fate) fate {
	count := 0
	return func(sent time.Duration) probe.Sample {
		if count++; count%n == 0 {
			return other(sent)
		}
		return f(sent)
	}
}

// samples returns what a prober reports of a path, in order of At.
func (f fate) samples(interval, length time.Duration) []probe.Sample {
	var all []probe.Sample
	for seq := range uint64(length / interval) {
		sent := time.Duration(seq) * interval
		end := f(sent)
		add := func(status probe.Status, after, rtt time.Duration) {
			all = append(all, probe.Sample{Status: status, Seq: seq, Slots: 1, Sent: sent, At: sent + after, RTT: rtt, Err: end.Err})
		}
		if end.Status == probe.NotSent || end.Status == probe.Skipped {
			add(end.Status, 0, 0)
			continue
		}
		add(probe.Sent, 0, 0)
		switch {
		case end.Status == probe.Refused:
			add(probe.Refused, ms, 0)
		case end.Status != probe.Answered:
			add(end.Status, timeout, 0)
		case end.RTT > timeout:
			add(probe.Lost, timeout, 0)
			add(probe.Late, end.RTT, end.RTT)
		default:
			add(probe.Answered, end.RTT, end.RTT)
		}
	}
	slices.SortStableFunc(all, func(a, b probe.Sample) int { return cmp.Compare(a.At, b.At) })
	return all
}

// A rig is a monitor and all that it has said.
type rig struct {
	*Monitor
	alerts    []sink.Alert
	summaries []sink.Summary
	last      sink.Sample
}

func wallClock(d time.Duration) time.Time { return time.Unix(0, int64(d)) }

func at(a sink.Alert) time.Duration { return time.Duration(a.Time.UnixNano()) }

func newRig(t testing.TB, cfg Config) *rig {
	t.Helper()
	r := new(rig)
	var err error
	if r.Monitor, err = New(cfg, &sink.Origin{Host: "here", Target: "there", Protocol: "icmp"}, wallClock, r); err != nil {
		t.Fatal(err)
	}
	return r
}

// unwarned returns settings for the tests that are not about warnings or models.
func unwarned(t testing.TB, threshold string) Config {
	t.Helper()
	cfg := Defaults()
	cfg.Confidence, cfg.Model = 1, "last"
	if err := cfg.Threshold.Set(threshold); err != nil {
		t.Fatal(err)
	}
	return cfg
}

func (r *rig) Sample(s *sink.Sample) { r.last = *s }
func (r *rig) Alert(a *sink.Alert)   { r.alerts = append(r.alerts, *a) }
func (r *rig) Summary(s *sink.Summary) {
	kept := *s
	kept.Forecasts = slices.Clone(s.Forecasts)
	r.summaries = append(r.summaries, kept)
}

func (r *rig) feed(samples []probe.Sample) *rig {
	for _, s := range samples {
		r.Observe(s)
	}
	return r
}

// play probes a path until length. It leaves the last probes in flight.
func (r *rig) play(f fate, interval, length time.Duration) *rig {
	return r.feed(slices.DeleteFunc(f.samples(interval, length), func(s probe.Sample) bool { return s.At >= length }))
}

// expect fails unless the alerts so far are these: a kind, and a state or the
// reason for resolving.
func (r *rig) expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, a := range r.alerts {
		got = append(got, string(a.Kind)+" "+cmp.Or(string(a.Reason), string(a.State)))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("alerts = %q, want %q", got, want)
	}
}

func near(t *testing.T, what string, got, want, tolerance time.Duration) {
	t.Helper()
	if (got - want).Abs() > tolerance {
		t.Errorf("%s = %v, want %v ± %v", what, got, want, tolerance)
	}
}
