package main

import (
	"bytes"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"probe/internal/training"
	"probe/predictor/crossing"
)

// overloads returns a minute of a simulated path's replies, read back from a file.
func overloads(t *testing.T, seed uint64) []crossing.Moment {
	t.Helper()
	var csv bytes.Buffer
	if err := training.Simulate(training.Overload, seed, 60).WriteCSV(&csv); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "trace.csv")
	if err := os.WriteFile(file, csv.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	replies, err := read(file)
	if err != nil {
		t.Fatal(err)
	}
	return replies
}

func TestExamplesAreLabelledWithTheWaitForCongestion(t *testing.T) {
	// The median climbs a millisecond a reply from the 200th, and passes 70 at the 251st.
	const interval = 5 * time.Millisecond
	replies := make([]crossing.Moment, 600)
	for i := range replies {
		now, rtt := time.Duration(i)*interval, float64(20+max(i-200, 0))
		replies[i] = crossing.Moment{Seq: uint64(i), Sent: now, Now: now, Interval: interval, RTT: rtt, Median: rtt}
	}
	waits := map[crossing.Signs]time.Duration{}
	var watch crossing.Watch
	for i, m := range replies[:251] {
		var signs crossing.Signs
		m.Threshold = 70
		watch.Add(&m)
		watch.Signs(&signs)
		waits[signs] = time.Duration(251-i) * interval
	}
	examples := appendExamples(nil, rand.New(rand.NewPCG(1, 1)), replies, 70)
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	for _, e := range examples {
		if e.wait != waits[e.signs] {
			t.Errorf("wait = %v, want %v", e.wait, waits[e.signs])
		}
	}
}

func TestFitLearnsAndRepeats(t *testing.T) {
	log.SetOutput(io.Discard)
	random := rand.New(rand.NewPCG(1, 1))
	var examples []example
	for seed := range uint64(3) {
		replies := overloads(t, seed)
		for _, threshold := range thresholds(random, "overload-1.csv", replies) {
			examples = appendExamples(examples, random, replies, threshold)
		}
	}
	loss := func(weights *crossing.Weights) (sum float64) {
		var network crossing.Network
		var unused crossing.Weights
		for _, e := range examples {
			sum += network.AddGradient(&unused, weights, &e.signs, e.wait)
		}
		return sum / float64(len(examples))
	}
	train := func(steps int) *crossing.Weights { return fit(rand.New(rand.NewPCG(2, 2)), examples, steps) }
	if before, after := loss(train(0)), loss(train(100)); !(after < 0.7*before) {
		t.Errorf("loss went from %.2f to %.2f", before, after)
	}
	if first, second := train(10), train(10); *first != *second {
		t.Error("two runs gave different weights")
	}
}
