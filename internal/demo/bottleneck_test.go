package demo

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"probe/internal/monitor"
	"probe/probe"
	"probe/sink"
)

type alerts []sink.Alert

func (*alerts) Sample(*sink.Sample)   {}
func (*alerts) Summary(*sink.Summary) {}
func (a *alerts) Alert(e *sink.Alert) { *a = append(*a, *e) }

// simulate returns a default monitor's alerts for 20 s of the link.
func simulate(t *testing.T, seed uint64) (got alerts) {
	const interval, probeBytes = 5 * time.Millisecond, 512 + headers
	b := newBottleneck(rand.New(rand.NewPCG(seed, 0)))
	var samples []probe.Sample
	for seq := range uint64(20 * time.Second / interval) {
		sent := time.Duration(seq) * interval
		samples = append(samples, probe.Sample{Status: probe.Sent, Seq: seq, Sent: sent, At: sent})
		if leaves, ok := b.pass(sent, probeBytes); ok {
			samples = append(samples, probe.Sample{Status: probe.Answered, Seq: seq, Sent: sent, At: leaves + idleRTT, RTT: leaves + idleRTT - sent})
		}
	}
	slices.SortStableFunc(samples, func(a, b probe.Sample) int { return cmp.Compare(a.At, b.At) })
	m, err := monitor.New(monitor.Defaults(), &sink.Origin{}, time.Time{}.Add, &got)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range samples {
		m.Observe(s)
	}
	return got
}

func TestEveryRunShowsAWarningInGoodTime(t *testing.T) {
	const runs = 40
	var leads []time.Duration
	for seed := range uint64(runs) {
		got := simulate(t, seed)
		if len(got) < 5 || got[0].State != sink.Predicted || got[1].State != sink.Firing || got[0].Time.Sub(time.Time{}) < firstTransfer {
			t.Fatalf("seed %d: want a calm start, a warning that comes true, and a second episode; got %+v", seed, got)
		}
		leads = append(leads, got[1].Lead)
	}
	slices.Sort(leads)
	if leads[0] < 10*time.Millisecond || leads[1] < 20*time.Millisecond || leads[runs/2] < 80*time.Millisecond || leads[0] == leads[runs-1] {
		t.Errorf("the first episodes' lead times: %v", leads)
	}
}
