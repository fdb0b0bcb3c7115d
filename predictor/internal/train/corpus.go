package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"probe/internal/training"
	"probe/predictor/internal/network"
	"probe/predictor/internal/signal"
)

const (
	knots = len(network.Knots)
	// firstSeed and seconds are those of the training set; the hold-out set's
	// seeds are far above.
	firstSeed, seconds = 1000, 240
	// examplesPerPath bounds the memory. Neighbouring frames are much alike.
	examplesPerPath = 6000
	// warmUp is the replies whose frames are not yet typical of a path.
	warmUp = 20
)

// simulated lists so many paths of each kind, by family. Training draws from
// each family equally often, and from ns-2 twice as often: its TCP has the most
// structure to learn.
var simulated = [][]struct {
	kind  training.Kind
	paths uint64
}{
	{{training.Bursty, 60}, {training.Paced, 15}},
	{{training.Bloat, 30}, {training.Radio, 20}, {training.Overload, 10}, {training.Transfer, 20}, {training.Calm, 10}},
	{{training.Mixed, 300}},
}

// An example is a frame, and the change in milliseconds that followed at each
// knot; NaN where that probe was lost.
type example struct {
	frame  signal.Frame
	change [knots]float32
}

// A path is the examples from one trace.
type path struct {
	examples []example
	// repeat is the RMSE of repeating the last RTT. Errors are measured against
	// it, so that every path and horizon counts alike.
	repeat [knots]float32
}

func gather(dir string) ([][]*path, error) {
	names, err := filepath.Glob(filepath.Join(dir, "ns2-*.csv"))
	if err != nil || len(names) == 0 {
		return nil, fmt.Errorf("no ns2-*.csv in %s", dir)
	}
	var ns2 []*path
	for _, name := range names {
		probes, err := readProbes(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		ns2 = append(ns2, newPath(probes))
	}
	families := [][]*path{ns2, ns2}
	for _, sets := range simulated {
		var family []*path
		for _, set := range sets {
			for n := range set.paths {
				family = append(family, newPath(training.Simulate(set.kind, firstSeed+n, seconds).Probes))
			}
		}
		families = append(families, family)
	}
	return families, nil
}

func readProbes(name string) ([]training.Probe, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) != 2 {
		return nil, cmp.Or(err, errors.New("not a table of t_s,rtt_ms"))
	}
	probes := make([]training.Probe, len(rows)-1)
	for i, row := range rows[1:] {
		sent, badTime := strconv.ParseFloat(row[0], 64)
		ms, badRTT := strconv.ParseFloat(cmp.Or(row[1], "NaN"), 64)
		if err := cmp.Or(badTime, badRTT); err != nil {
			return nil, err
		}
		probes[i] = training.Probe{Sent: sent, RTT: ms / 1000}
	}
	return probes, nil
}

// newPath plays the probes' replies in order of arrival, as a model gets them.
func newPath(probes []training.Probe) *path {
	var (
		p              path
		follower       signal.Path
		squares, count [knots]float64
		dice           = rand.New(rand.NewPCG(uint64(len(probes)), 0))
	)
	for n, seq := range training.Arrivals(probes) {
		sent, rtt := time.Duration(probes[seq].Sent*1e9), float32(probes[seq].RTT*1000)
		if follower.Overtaken(uint64(seq), sent) {
			follower.Record(uint64(seq), rtt)
			continue
		}
		var e example
		follower.Advance(uint64(seq), sent, rtt, &e.frame)
		if n < warmUp || seq+network.Knots[knots-1] >= len(probes) {
			continue
		}
		for k, horizon := range network.Knots {
			change := (probes[seq+horizon].RTT - probes[seq].RTT) * 1000
			if e.change[k] = float32(change); !math.IsNaN(change) {
				squares[k] += change * change
				count[k]++
			}
		}
		if dice.IntN(len(probes)) < examplesPerPath {
			p.examples = append(p.examples, e)
		}
	}
	for k := range p.repeat {
		p.repeat[k] = float32(math.Sqrt((squares[k] + 1e-9) / (count[k] + 1)))
	}
	p.examples = slices.Clone(p.examples) // without the room to grow
	return &p
}
