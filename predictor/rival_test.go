package predictor

import (
	"math"
	"math/rand/v2"
	"testing"
)

var (
	rivalHorizons = []int{1, 5, 10, 40}
	rivalModels   = map[string]func([]int) Model{
		"last": newLast, "ewma": newEWMA, "ar": newAR, "rbf": newRBF, "paper": newPaper,
	}
)

func TestEWMAIsRFC6298(t *testing.T) {
	model := newEWMA([]int{1})
	for i, step := range []struct{ rtt, want float64 }{{80, 80}, {160, 90}, {10, 80}} {
		if got := model.Update(Reply{Seq: uint64(i), RTT: step.rtt})[0].RTT; got != step.want {
			t.Errorf("after %v: %v, want %v", step.rtt, got, step.want)
		}
	}
}

// A sine is an exact autoregression, and in half its period the repeat is as
// wrong as can be.
func TestRivalsLearnAWave(t *testing.T) {
	wave := func(seq int) float64 { return 50 + 10*math.Sin(2*math.Pi*float64(seq)/40) }
	for _, c := range []struct {
		model      string
		loss, want float64
	}{{"ar", 0, 0.001}, {"ar", 0.2, 0.05}, {"rbf", 0, 0.1}, {"rbf", 0.2, 0.1}, {"paper", 0, 0.9}} {
		const horizon = 10
		model, random := rivalModels[c.model]([]int{horizon}), rand.New(rand.NewPCG(1, 1))
		var own, repeat float64
		for seq := range 20_000 {
			if random.Float64() < c.loss {
				continue
			}
			forecast := model.Update(Reply{Seq: uint64(seq), RTT: wave(seq)})[0].RTT
			if truth := wave(seq + horizon); seq > 15_000 {
				own += (forecast - truth) * (forecast - truth)
				repeat += (wave(seq) - truth) * (wave(seq) - truth)
			}
		}
		if got := math.Sqrt(own / repeat); got > c.want {
			t.Errorf("%s at loss %v: %.3f times the repeat's error, want at most %v", c.model, c.loss, got, c.want)
		}
	}
}

func TestRivalsStayFiniteAndPositive(t *testing.T) {
	for name, newModel := range rivalModels {
		model, random := newModel(rivalHorizons), rand.New(rand.NewPCG(2, 2))
		regimes := []func() float64{
			func() float64 { return 0 },
			func() float64 { return 20 },
			func() float64 { return 0.005 + 0.001*random.Float64() },
			func() float64 { return float64(random.IntN(3)) },
			func() float64 { return 10_000 },
			func() float64 { return math.Pow(10, 6.3*random.Float64()-2.3) },
		}
		seq := uint64(1) << 40
		for round := range 3 * len(regimes) {
			seq += uint64(random.IntN(2)) * 1e6
			for range 2000 {
				seq += uint64(random.IntN(5)) - 1 // lost, repeated and reordered
				for _, f := range model.Update(Reply{Seq: seq, RTT: regimes[round%len(regimes)]()}) {
					if !(f.RTT > 0 && f.RTT <= 20_000) {
						t.Fatalf("%s forecasts %v in round %d", name, f.RTT, round)
					}
				}
			}
		}
	}
}

// rivalFeed returns a function that gives a model n more replies.
func rivalFeed(model Model) func(n int) {
	var seq uint64
	return func(n int) {
		for range n {
			seq++
			model.Update(Reply{Seq: seq, RTT: float64(40 + seq*seq%23)})
		}
	}
}

func TestRivalsAllocateNothing(t *testing.T) {
	for name, newModel := range rivalModels {
		feed := rivalFeed(newModel(rivalHorizons))
		if n := testing.AllocsPerRun(1, func() { feed(500) }); n != 0 {
			t.Errorf("%s: %v allocations in 500 updates", name, n)
		}
	}
}

func BenchmarkRival(b *testing.B) {
	for name, newModel := range rivalModels {
		b.Run(name, func(b *testing.B) {
			feed := rivalFeed(newModel(rivalHorizons))
			for b.Loop() {
				feed(1)
			}
		})
	}
}
