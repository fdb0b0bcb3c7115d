package paper

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"probe/internal/trace"
	"probe/predictor"
	"probe/probe"
)

var curves = map[string]func([]example) (curve, []float64){"AR": newAutoregression, "RBF": newRadial, "RNN": newRandom}

func TestCurvesKnowTheirGradients(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x := []float64{0.3, 0.5, 0.4, 0.6, 0.35}
	for name, newCurve := range curves {
		c, params := newCurve([]example{{x: x}})
		for i := range params {
			params[i] += 0.2 * random.Float64()
		}
		got := make([]float64, len(params))
		c.set(params)
		c.at(x, got)
		want := fd.Gradient(nil, func(p []float64) float64 { c.set(p); return c.at(x, nil) }, params, &fd.Settings{Formula: fd.Central})
		if !floats.EqualApprox(got, want, 1e-7) || floats.Norm(got, 2) == 0 {
			t.Errorf("%s:\n got %.6f\nwant %.6f", name, got, want)
		}
	}
}

func wave(i int) float64 { return 100 + 20*math.Sin(float64(i)/8) }

func windowOf(rtt func(int) float64) []predictor.Reply {
	window := make([]predictor.Reply, windowSize)
	for i := range window {
		window[i] = predictor.Reply{Seq: uint64(i), Sent: time.Duration(i) * 5 * time.Millisecond, RTT: rtt(i)}
	}
	return window
}

// Five steps along this wave the repeat is off by 8.7 ms. A model that is well
// trained has next to no error.
func TestNoRivalIsAStrawMan(t *testing.T) {
	for name, newCurve := range curves {
		if got, err := try(trained(newCurve), windowOf(wave), 5); err != nil || got.RMSE() > 0.5 {
			t.Errorf("%s: RMSE %.3f ms, error %v", name, got.RMSE(), err)
		}
	}
}

func TestForecastsIgnoreLaterSamples(t *testing.T) {
	const horizon, cut = 5, 600
	altered := func(i int) float64 { return wave(i) + 500*float64(max(0, i-cut)) }
	for name, f := range map[string]forecaster{"trained": trained(newAutoregression), "online": online("default")} {
		var made [2][]float64
		for k, rtt := range []func(int) float64{wave, altered} {
			forecast, err := f(windowOf(rtt), horizon)
			if err != nil {
				t.Fatal(err)
			}
			for i := trainSize - horizon; i <= cut; i++ {
				made[k] = append(made[k], forecast(i))
			}
		}
		if !slices.Equal(made[0], made[1]) {
			t.Errorf("%s: forecasts changed with the samples after them", name)
		}
	}
}

func experiment(ctx context.Context, replies int, rtt func(int) float64) (*Report, error) {
	e := New(ctx, "default")
	series, err := e.Open("", trace.Series{})
	if err != nil {
		return nil, err
	}
	for i := range replies {
		series.Observe(probe.Sample{Status: probe.Lost})
		series.Observe(probe.Sample{Status: probe.Answered, Sent: time.Duration(i) * time.Millisecond, RTT: time.Duration(rtt(i) * 1e6)})
	}
	return e.Finish()
}

func TestWindows(t *testing.T) {
	constant := func(int) float64 { return 20 }
	report, err := experiment(t.Context(), 3*windowSize-1, constant)
	if err != nil || report.Windows != 2 {
		t.Fatalf("%+v, %v", report, err)
	}
	if _, err := json.Marshal(report); err != nil {
		t.Error(err)
	}
	if _, err := experiment(t.Context(), windowSize-1, constant); err == nil || !strings.Contains(err.Error(), "705 replies") {
		t.Errorf("a short recording: %v", err)
	}
}

func TestVerdictNamesTheCellsNotBeaten(t *testing.T) {
	own := []Cells{{Model: "default", Gamma: 0.95, MSE: 1e-4, MRE: 0.2}}
	report := Report{Horizons: []Horizon{{1, published[0], own}, {10, published[2], own}}}
	if got := report.verdict(); !strings.HasSuffix(got, "in γ at 1 step, MRE at 10 steps.") {
		t.Error(got)
	}
	own[0].Gamma, own[0].MRE = 0.99, 0.1
	if got := report.verdict(); !strings.Contains(got, "beats every") {
		t.Error(got)
	}
}
