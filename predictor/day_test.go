package predictor

import (
	"math"
	"math/rand/v2"
	"testing"

	"probe/internal/training"
)

// troubles each give the RTT in milliseconds of the nth probe of a spell, or NaN
// for a loss.
var troubles = []func(d *rand.Rand, n int) float64{
	func(d *rand.Rand, n int) float64 { return 20 + 90*float64(n/700%3) + d.Float64() },           // route changes
	func(d *rand.Rand, n int) float64 { return 30 + max(5*float64(800-n%2000), 0) + d.Float64() }, // stalls of 4 s
	func(d *rand.Rand, _ int) float64 { // 30 % loss
		if d.Float64() < 0.3 {
			return math.NaN()
		}
		return 40 + 5*d.ExpFloat64()
	},
	func(*rand.Rand, int) float64 { return 12 },
	func(d *rand.Rand, _ int) float64 { return math.Round(d.ExpFloat64()) }, // whole milliseconds, zeros too
	func(d *rand.Rand, _ int) float64 { return 10_000 - 100*d.Float64() },
	func(d *rand.Rand, _ int) float64 { return 0.005 + 0.002*d.Float64() },
	func(d *rand.Rand, _ int) float64 { return 0.005 * math.Pow(2e6, d.Float64()) }, // anything from 5 µs to 10 s
}

// surviveDay takes a model through spells of every trouble in random order, and
// then checks that it learns an ordinary path about as well as a new model does.
func surviveDay(t testing.TB, rounds, spell int) {
	model, dice := newForecaster(usualHorizons), rand.New(rand.NewPCG(1, 1))
	seq := 0
	for range rounds {
		for _, i := range dice.Perm(len(troubles)) {
			probes := make([]training.Probe, spell)
			for n := range probes {
				probes[n] = training.Probe{Sent: float64(seq+n) * testInterval.Seconds(), RTT: troubles[i](dice, n) / 1000}
			}
			for _, r := range repliesTo(probes) {
				r.Seq += uint64(seq)
				for _, f := range model.Update(r) {
					if !sound(f) {
						t.Fatalf("trouble %d: after %+v, %+v", i, r, f)
					}
				}
			}
			seq += spell
		}
	}

	after := repliesTo(training.Simulate(training.Bursty, 9000, 900).Probes)
	for i := range after {
		after[i] = replyAt(seq+int(after[i].Seq), after[i].RTT)
	}
	fresh := backtest(t, newForecaster(usualHorizons), usualHorizons, after, len(after)*3/4)
	for i, g := range backtest(t, model, usualHorizons, after, len(after)*3/4) {
		t.Logf("%2d steps: RMSE %.3f of the repeat's (a new model: %.3f), coverage %.3f",
			usualHorizons[i], g.ratio, fresh[i].ratio, g.coverage)
		if g.ratio > fresh[i].ratio+0.03 || g.ratio > 0.95 || math.Abs(g.coverage-Coverage) > 0.03 {
			t.Error("it has not recovered")
		}
	}
}

func TestStaysSound(t *testing.T) { surviveDay(t, 2, 6000) }

// BenchmarkDay is TestStaysSound for a whole day: 17 million probes, in spells
// of five minutes.
func BenchmarkDay(b *testing.B) {
	const spell = 60_000
	for b.Loop() {
		surviveDay(b, 24*12/len(troubles), spell)
	}
}
