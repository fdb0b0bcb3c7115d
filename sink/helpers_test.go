package sink

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	ms      = time.Millisecond
	hostile = "a\"b'c\\\n\r\x1b[2J\x00\u009b\u202e $(touch x) `id` %s é"
)

var (
	epoch   = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	gateway = &Origin{Host: "web1", Target: "gw", Address: "192.0.2.1", Protocol: "icmp"}
)

// sample is a reply with all that the default settings give it.
func sample(seq int) *Sample {
	elapsed := time.Duration(seq) * 5 * ms
	s := &Sample{Origin: gateway, Time: epoch.Add(elapsed), Elapsed: elapsed, Seq: uint64(seq), Status: OK, RTT: 12345678}
	for _, horizon := range []int{1, 5, 10, 40} {
		s.Forecasts = append(s.Forecasts, Forecast{horizon, 12456789, 11456789, 13456789})
	}
	return s
}

func alert(o *Origin, at time.Duration, kind Kind, state State) *Alert {
	a := &Alert{Origin: o, Time: epoch.Add(at), Kind: kind, State: state, ID: "e1", RTT: 31 * ms, Threshold: 30 * ms}
	switch state {
	case Predicted:
		a.RTT, a.Forecast, a.ETA, a.Probability = 25*ms, 40*ms, 90*ms, 0.875
	case Resolved:
		a.Duration, a.Peak, a.Reason = 2*time.Second, 55*ms, Recovered
	}
	return a
}

// A buffer can be read while it is written to.
type buffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.b.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.b.String()
}

func (b *buffer) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Contains(b.String(), text) })
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(2 * ms) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type event struct {
	Type, Target, State string
	Seq                 int
}

// parse fails the test on a torn line.
func parse(t *testing.T, text string) []event {
	t.Helper()
	var events []event
	for line := range strings.Lines(text) {
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil || !strings.HasSuffix(line, "\n") {
			t.Fatalf("torn line %q: %v", line, err)
		}
		events = append(events, e)
	}
	return events
}

// wantSamples checks that text is the samples from first to before end, in order.
func wantSamples(t *testing.T, text string, first, end int) {
	t.Helper()
	events := parse(t, text)
	if len(events) != end-first {
		t.Fatalf("got %d lines, want %d", len(events), end-first)
	}
	for i, e := range events {
		if e.Seq != first+i {
			t.Fatalf("line %d has seq %d, want %d", i, e.Seq, first+i)
		}
	}
}

func send(s Sink, first, end int) {
	for seq := first; seq < end; seq++ {
		s.Sample(sample(seq))
	}
}

func openOutputs(t testing.TB, fileCap int64, specs ...string) (*Outputs, *buffer) {
	t.Helper()
	log := new(buffer)
	o := NewOutputs(nil, NewLog(log))
	if err := o.Set(specs, fileCap); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { o.Close(t.Context()) })
	return o, log
}
