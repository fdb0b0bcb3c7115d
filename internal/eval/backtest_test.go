package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"probe/internal/monitor"
	"probe/internal/trace"
	"probe/predictor"
)

// csv is a recording of n probes, 5 ms apart. A negative RTT is a lost probe.
func csv(n int, rtt func(seq int) float64) string {
	var b strings.Builder
	b.WriteString("t_s,rtt_ms\n")
	for seq := range n {
		fmt.Fprintf(&b, "%.3f,", float64(seq)*0.005)
		if ms := rtt(seq); ms >= 0 {
			fmt.Fprintf(&b, "%.3f", ms)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// ramps is a queue that fills from 20 to 100 ms in the last second of every four.
func ramps(seq int) float64 {
	return 20 + 0.4*max(0, float64(seq%800-600)) + 0.1*math.Sin(float64(seq*seq))
}

func settings(model string) monitor.Config {
	cfg := monitor.Defaults()
	cfg.Model, cfg.Threshold.Absolute = model, 70*time.Millisecond
	return cfg
}

func play(t testing.TB, b *Backtest, name, text string) {
	t.Helper()
	reader, err := trace.NewReader(strings.NewReader(text), name, trace.Options{})
	if err == nil {
		err = trace.Play(context.Background(), reader, 2*time.Second, func(s trace.Series) (trace.Observer, error) {
			return b.Open(name, s)
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, model string, recordings ...string) *Report {
	t.Helper()
	b := New(settings(model))
	for i, text := range recordings {
		play(t, b, fmt.Sprint("file", i), text)
	}
	return b.Finish()
}

func accuracyOf(t *testing.T, h Horizon, model string) Accuracy {
	t.Helper()
	for _, a := range h.Models {
		if a.Model == model {
			return a
		}
	}
	t.Fatalf("no model %s", model)
	return Accuracy{}
}

func TestForecastsMeetTheProbeTheyWereMadeFor(t *testing.T) {
	// Every tenth probe is lost, and the RTT rises by 0.01 ms a slot.
	report := run(t, "last", csv(2505, func(seq int) float64 {
		if seq%10 == 9 {
			return -1
		}
		return 10 + 0.01*float64(seq)
	}))
	checked := map[int]int{1: 1599, 5: 1596, 10: 1791, 40: 1764}
	for _, h := range report.Paths[0].Horizons {
		if got, want := accuracyOf(t, h, "last").RMSE, 0.01*float64(h.Steps); math.Abs(got-want) > 1e-6 {
			t.Errorf("%d steps: RMSE %v, want %v", h.Steps, got, want)
		}
		if h.Checked != checked[h.Steps] {
			t.Errorf("%d steps: %d checked, want %d", h.Steps, h.Checked, checked[h.Steps])
		}
		if len(h.Models) != len(predictor.Names()) || h.Coverage != nil {
			t.Errorf("%d steps: want every model and no interval: %+v", h.Steps, h)
		}
	}
}

// The best forecast of white noise is its mean, with 1/√2 of the repeat's error.
// Anything better has seen the answer.
func TestNoModelSeesTheFuture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	report := run(t, "default", csv(8000, func(int) float64 { return 30 + 20*random.Float64() }))
	for _, h := range report.Paths[0].Horizons[1:] { // the next probe's reply may overtake
		for _, a := range h.Models {
			if a.RMSERatio < 0.68 {
				t.Errorf("%s at %d steps: %.3f of the repeat's error", a.Model, h.Steps, a.RMSERatio)
			}
		}
	}
}

func TestAModelScoresTheSameAsAgentAndAsRival(t *testing.T) {
	text := csv(3000, ramps)
	agent, rival := run(t, "ar", text).Paths[0].Horizons[2], run(t, "last", text).Paths[0].Horizons[2]
	if a, b := accuracyOf(t, agent, "ar").RMSE, accuracyOf(t, rival, "ar").RMSE; math.Abs(a/b-1) > 1e-6 {
		t.Errorf("RMSE %v as the agent's model, %v as a rival", a, b)
	}
}

func TestPooling(t *testing.T) {
	calm := csv(2000, func(seq int) float64 { return 20 + math.Sin(float64(seq)/5) })
	report := run(t, "default", csv(4100, ramps), calm, csv(4100, ramps))
	if diff := cmp.Diff(report.Paths[0].Horizons, report.Paths[2].Horizons); diff != "" {
		t.Errorf("one file's figures depend on those before it:\n%s", diff)
	}
	// Of five ramps, the first falls in the warm-up.
	if one, all := report.Paths[0].Warnings, report.Pooled.Warnings; one.Episodes != 4 || all.Episodes != 8 ||
		all.Methods[1].Warned != 8 || all.Methods[2].Warned != 8 || all.Methods[0].Missed != 0 {
		t.Errorf("one file: %+v\npooled: %+v", one, all)
	}
	a, b := report.Paths[0].Horizons[0].Models[0].RMSERatio, report.Paths[1].Horizons[0].Models[0].RMSERatio
	got := report.Pooled.Horizons[0].Models[0]
	if math.Abs(got.RMSERatio-math.Cbrt(a*b*a)) > 1e-9 || got.WorstRatio != max(a, b) {
		t.Errorf("ratios %v, %v and %v pool to %+v", a, b, a, got)
	}
}

func TestEveryRecordingGetsAReadableReport(t *testing.T) {
	constant := func(ms float64) func(int) float64 { return func(int) float64 { return ms } }
	var all []string
	for text, want := range map[string]string{
		csv(1, constant(5)):    "Too few replies",
		csv(300, ramps):        "Too few replies",
		csv(900, constant(-1)): "No probe was answered",
		csv(900, constant(5)):  "the RTT never changed",
		csv(900, constant(0)):  "the RTT never changed",
		csv(6000, ramps):       "of episodes",
		csv(1200, func(seq int) float64 { return ramps(seq) * 99 }): "Forecasting",
	} {
		all = append(all, text)
		report := run(t, "default", text)
		if got := report.Paths[0].Verdict; !strings.Contains(got, want) {
			t.Errorf("verdict %q, want %q in it", got, want)
		}
	}
	report := run(t, "default", all...)
	encoded, err := json.Marshal(report) // which refuses NaN
	if err != nil || strings.Contains(string(encoded), "null") {
		t.Errorf("JSON: %v\n%s", err, encoded)
	}
	for line := range strings.Lines(report.String()) {
		if utf8.RuneCountInString(line) > 101 || strings.Contains(line, "NaN") || strings.Contains(line, "Inf") {
			t.Errorf("bad line: %s", line)
		}
	}
}

func TestMemoryDoesNotGrowWithTheRecording(t *testing.T) {
	held := func(n int) int64 {
		b := New(settings("last"))
		defer b.Finish()
		play(t, b, "file", csv(n, ramps))
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	if grown := held(30_000) - held(10_000); grown > 100_000 {
		t.Errorf("20,000 more probes hold %d more bytes", grown)
	}
}

func BenchmarkBacktest(b *testing.B) {
	const probes = 200_000
	text := csv(probes, ramps)
	for b.Loop() {
		run(b, "default", text)
	}
	b.ReportMetric(float64(b.N)*probes/b.Elapsed().Seconds(), "samples/s")
}

func TestRepliesThatTheAgentSetsAsideAreNotScored(t *testing.T) {
	// The link is cut for 5 s, and the last probes wait in a router until it returns.
	report := run(t, "last", csv(4000, func(seq int) float64 {
		switch {
		case seq < 1500 || seq >= 2500:
			return 20
		case seq < 2400:
			return -1
		}
		return 20 + 5*float64(2500-seq)
	}))
	if p := report.Paths[0]; p.Replies != 3100 || p.Warnings.Episodes != 0 {
		t.Errorf("%d replies and %d episodes, want 3100 and 0", p.Replies, p.Warnings.Episodes)
	}
}
