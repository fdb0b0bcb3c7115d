package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"probe/internal/training"
	"probe/predictor/internal/network"
)

// ratio returns the RMSE of a prior's forecasts at a knot, over the repeat's.
func ratio(p *path, layer *network.Layer, prior *network.Prior, knot int) float64 {
	var model, repeat float64
	for i := range p.examples {
		e := &p.examples[i]
		if change := float64(e.change[knot]); !math.IsNaN(change) {
			var x network.Vector
			layer.Describe(&e.frame, new(network.State), &x)
			forecast := e.frame.Scale * blas.Sdot(len(x), x[:], 1, prior[knot][:], 1)
			miss := float64(max(forecast, e.frame.Fall(network.Knots[knot]))) - change
			model, repeat = model+miss*miss, repeat+change*change
		}
	}
	return math.Sqrt(model / repeat)
}

func TestDescentLearnsAndRepeats(t *testing.T) {
	simulate := func(seed uint64) *path { return newPath(training.Simulate(training.Bursty, seed, 30).Probes) }
	families := [][]*path{nil}
	for seed := range uint64(8) {
		families[0] = append(families[0], simulate(seed))
	}
	var layer, again network.Layer
	prior := descend(families, &layer, 300)
	if descend(families, &again, 300) != prior || again != layer {
		t.Error("the same paths gave other weights")
	}
	if got := ratio(simulate(8), &layer, &prior, 2); got > 0.95 {
		t.Errorf("RMSE on a new path is %.2f of the repeat's, want under 0.95", got)
	}
	for i := range layer.Links {
		if slices.Min(layer.Links[i][:]) < 0 {
			t.Fatalf("input %d has weights %v", i, layer.Links[i])
		}
	}
}

func TestReadProbes(t *testing.T) {
	read := func(text string) ([]training.Probe, error) {
		name := filepath.Join(t.TempDir(), "ns2-1.csv")
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return readProbes(name)
	}
	probes, err := read("t_s,rtt_ms\n0.005,250\n0.010,\n")
	if err != nil || len(probes) != 2 || probes[0] != (training.Probe{Sent: 0.005, RTT: 0.25}) || !probes[1].Lost() {
		t.Errorf("got %v, %v", probes, err)
	}
	for _, bad := range []string{"", "rtt\n1\n", "t_s,rtt_ms\n0,x\n"} {
		if _, err := read(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
