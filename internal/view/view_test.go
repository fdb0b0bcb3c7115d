package view

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"probe/sink"
)

const ms = time.Millisecond

var start = time.Date(2026, 1, 2, 3, 4, 5, 0, time.Local)

// A scene is a view of targets whose state a test sets.
type scene struct {
	*screen
	statuses []sink.Status
}

func newScene(targets, width, height int) *scene {
	s := new(scene)
	for i := range targets {
		s.statuses = append(s.statuses, sink.Status{
			Origin: &sink.Origin{Target: fmt.Sprint("host-", i)},
			Counts: sink.Counts{Sent: 1, Received: 1},
			RTT:    20 * ms, Baseline: 20 * ms, Threshold: 30 * ms,
		})
	}
	s.screen = newScreen(New(func() []sink.Status { return s.statuses }, io.Discard, io.Discard))
	s.Update(tea.WindowSizeMsg{Width: width, Height: height})
	s.Update(frameMsg{})
	return s
}

// probe gives the first target a sample every interval, lost where rtt is zero.
func (s *scene) probe(interval, length time.Duration, rtt func(sent time.Duration) time.Duration) {
	for seq := range length / interval {
		sent := seq * interval
		sample := sink.Sample{Origin: s.statuses[0].Origin, Time: start.Add(sent), Elapsed: sent, Seq: uint64(seq), Status: sink.Lost}
		if sample.RTT = rtt(sent); sample.RTT > 0 {
			sample.Status, sample.Forecasts = sink.OK, []sink.Forecast{{Horizon: 40, RTT: rtt(sent + 40*interval)}}
		}
		s.view.Sample(&sample)
	}
}

func (s *scene) alert(at time.Duration, a sink.Alert) {
	a.Origin, a.Time = s.statuses[0].Origin, start.Add(at)
	s.view.Alert(&a)
}

// episode plays six seconds with one congestion episode and some loss in them.
func (s *scene) episode() {
	s.probe(5*ms, 6*time.Second, func(sent time.Duration) time.Duration {
		if sent > 5000*ms && sent < 5050*ms {
			return 0
		}
		return max(20*ms, 60*ms-(sent-3*time.Second).Abs()/25)
	})
	s.alert(2050*ms, sink.Alert{ID: "a", Kind: sink.Congestion, State: sink.Predicted})
	s.alert(2290*ms, sink.Alert{ID: "a", Kind: sink.Congestion, State: sink.Firing, Lead: 240 * ms})
	s.alert(4790*ms, sink.Alert{ID: "a", Kind: sink.Congestion, State: sink.Resolved, Reason: sink.Recovered, Peak: 60 * ms, Duration: 2740 * ms})
}

func (s *scene) frame() string {
	s.Update(frameMsg{})
	return ansi.Strip(s.View().Content)
}

func (s *scene) key(code rune) { s.Update(tea.KeyPressMsg{Code: code}) }

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestLogIsHeldThenHandedOn(t *testing.T) {
	var log bytes.Buffer
	v := New(func() []sink.Status { return nil }, io.Discard, &log)
	for i := range 100 {
		fmt.Fprintln(v, "line", i)
	}
	if log.Len() > 0 {
		t.Errorf("the log wrote over the view: %q", &log)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := v.Run(ctx); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(v, "after")
	if text := log.String(); !strings.HasSuffix(text, "line 99\nafter\n") || strings.Count(text, "\n") != keptLines+1 {
		t.Errorf("log = %q", text)
	}
}

func TestEventsNeverWaitForTheScreen(t *testing.T) {
	s := newScene(1, 80, 24)
	track := s.view.track(s.statuses[0].Origin)
	track.mu.Lock()
	defer track.mu.Unlock()
	s.episode()
	for range 2 * alertQueue {
		s.alert(0, sink.Alert{})
	}
	if len(s.view.alerts) != alertQueue {
		t.Errorf("%d alerts are queued", len(s.view.alerts))
	}
}

func TestRemovedTargetIsForgotten(t *testing.T) {
	s := newScene(2, 80, 24)
	s.episode()
	gone := s.statuses[0].Origin
	s.statuses = s.statuses[1:]
	contains(t, s.frame(), "❯ host-1")
	if s.view.track(gone) != nil || len(s.episodes.byTarget) > 0 {
		t.Error("its past is kept")
	}
}

// sampler returns a function that gives a view the next sample of one of 500 targets.
func sampler() func() {
	s := newScene(500, 80, 24)
	sample, n := sink.Sample{Status: sink.OK, RTT: ms, Forecasts: make([]sink.Forecast, 4)}, 0
	return func() {
		sample.Origin, sample.Seq, sample.Elapsed = s.statuses[n%500].Origin, uint64(n/500), time.Duration(n/500)*5*ms
		n++
		s.view.Sample(&sample)
	}
}

func TestSampleAllocatesNothing(t *testing.T) {
	next := sampler()
	round := func() {
		for range 10_000 {
			next()
		}
	}
	if allocations := testing.AllocsPerRun(2, round); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkSample(b *testing.B) {
	next := sampler()
	for b.Loop() {
		next()
	}
}

func BenchmarkFrame(b *testing.B) {
	s := newScene(500, 160, 50)
	s.episode()
	for b.Loop() {
		s.Update(frameMsg{})
		s.View()
	}
}
