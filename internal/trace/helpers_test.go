package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"probe/probe"
	"probe/sink"
)

const (
	testTimeout = 2 * time.Second
	// maxWitnessed bounds the memory of a fuzzed line that implies millions of probes.
	maxWitnessed = 200_000
)

// A witness is an Observer that keeps what it is told, and holds the stream to
// the contract of a live prober.
type witness struct {
	tb testing.TB
	Series
	samples []probe.Sample
	state   map[uint64]probe.Sample
	now     time.Duration
	next    uint64
	closed  bool
}

func (w *witness) Advance(time.Duration) {}

func (w *witness) Observe(s probe.Sample) {
	if len(w.samples) == maxWitnessed {
		return
	}
	before, known := w.state[s.Seq]
	ok := s.At >= w.now && s.At >= s.Sent && s.RTT >= 0 && !w.closed
	switch s.Status {
	case probe.Sent, probe.NotSent, probe.Skipped:
		ok = ok && (s.Seq == w.next || len(w.samples) == 0)
		w.next = s.Seq + max(s.Slots, 1)
	case probe.Answered, probe.Lost, probe.Refused, probe.Dropped:
		ok = ok && known && before.Status == probe.Sent && before.Sent == s.Sent
	case probe.Late:
		ok = ok && (before.Status == probe.Lost || w.Origin.Host != unknownHost)
	}
	if !ok {
		w.tb.Fatalf("%+v breaks the contract at %v, before slot %d and after %+v", s, w.now, w.next, before)
	}
	w.now, w.state[s.Seq], w.samples = s.At, s, append(w.samples, s)
}

func (w *witness) Close(now time.Duration, _ sink.Reason) {
	if now < w.now || w.closed {
		w.tb.Fatalf("closed at %v after a sample at %v, or twice", now, w.now)
	}
	w.now, w.closed = now, true
}

// probes describes each probe as its send time and what became of it: an RTT,
// or - for lost, ! for refused, + for a duplicate.
func (w *witness) probes() string {
	var probes []string
	index := map[uint64]int{}
	for _, s := range w.samples {
		i := index[s.Seq]
		switch s.Status {
		case probe.Sent:
			index[s.Seq], probes = len(probes), append(probes, s.Sent.String()+"=")
		case probe.Answered, probe.Late:
			probes[i] += s.RTT.String()
		case probe.Lost:
			probes[i] += "-"
		case probe.Refused:
			probes[i] += "!"
		case probe.Duplicate:
			probes[i] += "+"
		}
	}
	return strings.Join(probes, " ")
}

func (w *witness) count(status probe.Status) (n int) {
	for _, s := range w.samples {
		if s.Status == status {
			n++
		}
	}
	return n
}

// A result is all that came of playing a recording.
type result struct {
	series []*witness
	notes  string
	err    error
}

func (r result) String() string {
	var all []string
	for _, w := range r.series {
		if w.Origin.Target == "file" {
			all = append(all, w.probes())
		} else {
			all = append(all, fmt.Sprintf("%s: %s", w.Origin.Target, w.probes()))
		}
	}
	return strings.Join(all, "; ")
}

func (r result) start() string { return r.series[0].Wall(0).Format(time.RFC3339Nano) }

func play(tb testing.TB, text string, opt Options) (res result) {
	tb.Helper()
	r, err := NewReader(strings.NewReader(text), "file", opt)
	if err != nil {
		return result{err: err}
	}
	r.Warn = func(message string) { res.notes += message + "\n" }
	res.err = Play(tb.Context(), r, testTimeout, func(s Series) (Observer, error) {
		w := &witness{tb: tb, Series: s, state: map[uint64]probe.Sample{}}
		res.series = append(res.series, w)
		return w, nil
	})
	for _, w := range res.series {
		if !w.closed {
			tb.Fatalf("%s was never closed", w.Origin.Target)
		}
	}
	return res
}

// An example is a recording and what must come of it.
type example struct {
	name, text string
	opt        Options
	want       string // as result.String puts it
	start      string // the first probe's time, if it matters
	note       string // a part of the warnings; without it there must be none
	err        string // a part of the error
}

func check(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			got := play(t, e.text, e.opt)
			if e.err != "" {
				if got.err == nil || !strings.Contains(got.err.Error(), e.err) {
					t.Fatalf("got %v and error %v, want an error with %q", got, got.err, e.err)
				}
				return
			}
			if got.err != nil || got.String() != e.want {
				t.Fatalf("error %v\n got %v\nwant %v", got.err, got, e.want)
			}
			if e.start != "" && got.start() != e.start {
				t.Errorf("starts at %s, want %s", got.start(), e.start)
			}
			if !strings.Contains(got.notes, e.note) || e.note == "" && got.notes != "" {
				t.Errorf("warned %q, want %q", got.notes, e.note)
			}
		})
	}
}
