package training

import (
	"bytes"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func csv(t *testing.T, trace Trace) string {
	t.Helper()
	var text strings.Builder
	if err := trace.WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestWriteCSV(t *testing.T) {
	got := csv(t, Trace{Probes: []Probe{{0, 0.0123}, {0.005, math.NaN()}}})
	if want := "t_s,rtt_ms\n0.0000,12.300\n0.0050,\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSeedFixesTheTrace(t *testing.T) {
	for _, kind := range Kinds() {
		first := csv(t, Simulate(kind, 1, 10))
		if first != csv(t, Simulate(kind, 1, 10)) {
			t.Errorf("%s: one seed gave two traces", kind)
		}
		if first == csv(t, Simulate(kind, 2, 10)) {
			t.Errorf("%s: two seeds gave one trace", kind)
		}
	}
}

func TestRTTsArePossible(t *testing.T) {
	for _, kind := range Kinds() {
		for seed := range uint64(10) {
			trace := Simulate(kind, seed, 20)
			replies := slices.DeleteFunc(trace.Probes, Probe.Lost)
			if len(replies) == 0 || slices.ContainsFunc(replies, func(p Probe) bool { return p.RTT <= 0 || p.RTT > 60 }) {
				t.Errorf("%s: no reply, or an RTT outside 0 to 60 s", trace.Name)
			}
		}
	}
}

// A link overloaded by a fifth gains 200 ms of queue a second, up to its limit.
func TestQueueGrowsAtTheOverload(t *testing.T) {
	b := &bottleneck{rate: 10 * mbit, limit: 300 * ms}
	always := func(v float64) func() float64 { return func() float64 { return v } }
	source := &flow{burst: 1, pace: always(1.2*b.rate - probeSize/(5*ms)), on: always(10)}
	probes := b.carry(newDice(1, Overload), []*flow{source}, 5*ms, 3)
	if got := probes[200].RTT; math.Abs(got-200*ms) > 5*ms {
		t.Errorf("RTT after a second = %v s, want 0.2", got)
	}
	if slices.ContainsFunc(probes, func(p Probe) bool { return p.RTT > b.limit }) {
		t.Error("a probe waited longer than the queue's limit")
	}
}

func TestNS2(t *testing.T) {
	if _, err := exec.LookPath("ns"); err != nil {
		t.Skip("needs ns, from Debian's ns2")
	}
	got, err := NS2(t.Context(), "../../paper/dumbbell.tcl", 1, 1)
	if lines := bytes.Count(got, []byte("\n")); err != nil || lines != 201 {
		t.Errorf("got %d lines, %v; want a header and 200 probes", lines, err)
	}
}
