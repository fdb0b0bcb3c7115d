package predictor

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"probe/internal/property"
	"probe/internal/training"
)

const testInterval = 5 * time.Millisecond

var (
	usualHorizons    = []int{1, 5, 10, 40}
	heaviestHorizons = []int{1, 2, 5, 10, 20, 50, 100, MaxHorizon}
)

func replyAt(seq int, rtt float64) Reply {
	return Reply{Seq: uint64(seq), Sent: time.Duration(seq) * testInterval, RTT: rtt}
}

// repliesTo returns the probes' replies in order of arrival.
func repliesTo(probes []training.Probe) []Reply {
	var replies []Reply
	for _, seq := range training.Arrivals(probes) {
		replies = append(replies, Reply{uint64(seq), time.Duration(probes[seq].Sent * 1e9), probes[seq].RTT * 1000})
	}
	return replies
}

// unseen simulates a path that the shipped weights were not trained on.
func unseen(kind training.Kind, n uint64) []Reply {
	return repliesTo(training.Simulate(kind, 9000+n, 60).Probes)
}

func sound(f Forecast) bool {
	return 0 < f.Low && f.Low <= f.RTT && f.RTT <= f.High && !math.IsInf(f.High, 0)
}

// A grade is how one horizon's forecasts fared.
type grade struct{ ratio, coverage float64 }

// backtest feeds the replies to a model, and grades its forecasts after warmUp of them.
func backtest(t testing.TB, model Model, horizons []int, replies []Reply, warmUp int) []grade {
	t.Helper()
	truths := make(map[uint64]float64, len(replies))
	for _, r := range replies {
		truths[r.Seq] = r.RTT
	}
	sums := make([]struct{ model, repeat, covered, count float64 }, len(horizons))
	for n, r := range replies {
		for i, f := range model.Update(r) {
			if !sound(f) {
				t.Fatalf("after %+v the forecast for %d steps is %+v", r, horizons[i], f)
			}
			truth, answered := truths[r.Seq+uint64(horizons[i])]
			if !answered || n < warmUp {
				continue
			}
			s := &sums[i]
			s.model += (f.RTT - truth) * (f.RTT - truth)
			s.repeat += (r.RTT - truth) * (r.RTT - truth)
			s.count++
			if f.Low <= truth && truth <= f.High {
				s.covered++
			}
		}
	}
	grades := make([]grade, len(horizons))
	for i, s := range sums {
		grades[i] = grade{math.Sqrt(s.model / s.repeat), s.covered / s.count}
	}
	return grades
}

func TestAccuracyOnUnseenPaths(t *testing.T) {
	const paths, warmUp = 4, 505
	for _, kind := range []training.Kind{training.Paced, training.Bursty, training.Mixed} {
		var coverage, ratio, linear float64
		share := 1 / float64(paths*len(usualHorizons))
		for n := range uint64(paths) {
			replies := unseen(kind, n)
			without := backtest(t, newLinear(usualHorizons), usualHorizons, replies, warmUp)
			for i, g := range backtest(t, newForecaster(usualHorizons), usualHorizons, replies, warmUp) {
				if g.ratio > 1.05 {
					t.Errorf("%s %d at %d steps: RMSE is %.2f of the repeat's", kind, n, usualHorizons[i], g.ratio)
				}
				coverage, ratio, linear = coverage+share*g.coverage, ratio+share*g.ratio, linear+share*without[i].ratio
			}
		}
		if ratio > 0.87 || ratio >= linear {
			t.Errorf("%s: RMSE is %.3f of the repeat's, and %.3f without the hidden layer", kind, ratio, linear)
		}
		if math.Abs(coverage-Coverage) > 0.03 {
			t.Errorf("%s: the intervals held %.3f of outcomes, want %v", kind, coverage, Coverage)
		}
	}
}

// No simulated path swings like this, so only learning can forecast it.
func TestLearnsItsPathAtAnyHorizon(t *testing.T) {
	dice, replies := rand.New(rand.NewPCG(1, 1)), make([]Reply, 20_000)
	for i := range replies {
		replies[i] = replyAt(i, 50+10*math.Sin(float64(i)/21)+dice.NormFloat64()/10)
	}
	horizons := []int{MaxHorizon, 17, 73}
	for i, g := range backtest(t, newForecaster(horizons), horizons, replies, 15_000) {
		if g.ratio > 0.15 {
			t.Errorf("at %d steps the RMSE is %.2f of the repeat's", horizons[i], g.ratio)
		}
	}
}

func TestFallsBackToTheRepeat(t *testing.T) {
	dice, replies, rtt := rand.New(rand.NewPCG(1, 1)), make([]Reply, 10_000), 500.0
	for i := range replies {
		rtt += dice.NormFloat64() // nothing beats the repeat on a random walk
		replies[i] = replyAt(i, rtt)
	}
	for i, g := range backtest(t, newForecaster(usualHorizons), usualHorizons, replies, 505) {
		if g.ratio > 1.05 {
			t.Errorf("at %d steps the RMSE is %.3f of the repeat's", usualHorizons[i], g.ratio)
		}
	}
}

func TestAStallDrainsOneIntervalAProbe(t *testing.T) {
	model, dice := newForecaster(usualHorizons), rand.New(rand.NewPCG(1, 1))
	for seq := range 1000 {
		model.Update(replyAt(seq, 20+dice.Float64()))
	}
	for held := range 100 {
		rtt := 3000 - 5*float64(held)
		for i, f := range model.Update(replyAt(1000+held, rtt)) {
			if fall, want := rtt-f.RTT, 5*float64(usualHorizons[i]); held >= 2 && held < 20 && math.Abs(fall-want) > want/4 {
				t.Fatalf("reply %d of a stall: a fall of %.1f ms over %d steps, want %v", held, fall, usualHorizons[i], want)
			}
		}
	}
}

func TestAnOvertakenReply(t *testing.T) {
	model := newForecaster([]int{1, 2, 10})
	for seq := range 100 {
		model.Update(replyAt(seq, 20))
	}
	newest := slices.Clone(model.Update(replyAt(102, 21)))
	got := model.Update(replyAt(100, 60))
	if want := 55.0; math.Abs(got[0].RTT-want) > 0.01 {
		t.Errorf("probe 101, still out after %v ms, is forecast as %+v", want, got[0])
	}
	if want := (Forecast{21, 21, 21}); got[1] != want {
		t.Errorf("probe 102, answered already, is forecast as %+v", got[1])
	}
	if got[2] != newest[2] {
		t.Errorf("probe 110 is forecast as %+v, want %+v as before", got[2], newest[2])
	}
}

func TestDuplicatesAndNaNsTeachNothing(t *testing.T) {
	plain, pestered := newForecaster(usualHorizons), newForecaster(usualHorizons)
	for _, r := range unseen(training.Paced, 0)[:2000] {
		if got, want := pestered.Update(r), plain.Update(r); !slices.Equal(got, want) {
			t.Fatalf("probe %d: got %v, want %v", r.Seq, got, want)
		}
		pestered.Update(Reply{r.Seq, r.Sent, 2 * r.RTT})
		pestered.Update(Reply{r.Seq + 1, r.Sent, math.NaN()})
	}
}

func TestSlotsMayStartAgain(t *testing.T) {
	model := newForecaster([]int{1})
	for seq := range 1000 {
		model.Update(replyAt(5000+seq, 100))
	}
	if got := model.Update(Reply{Seq: 0, Sent: time.Hour, RTT: 10})[0]; math.Abs(got.RTT-10) > 1 {
		t.Errorf("forecast %+v after the slots began again at 10 ms", got)
	}
}

func TestAnyRepliesGiveSoundForecasts(t *testing.T) {
	rtts := rapid.OneOf(rapid.Float64(), rapid.Float64Range(0, 100), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1)}))
	jumps := rapid.OneOf(rapid.Just(int64(1)), rapid.Int64Range(-300, 300), rapid.Int64())
	property.Check(t, func(t *rapid.T) {
		model := newForecaster(heaviestHorizons)
		var r Reply
		for range 30 {
			slots, pause := jumps.Draw(t, "slots"), jumps.Draw(t, "pause")
			cycle := rapid.SliceOfN(rtts, 1, 3).Draw(t, "rtts")
			for i := range rapid.IntRange(1, 50).Draw(t, "replies") {
				r = Reply{r.Seq + uint64(slots), r.Sent + time.Duration(pause), cycle[i%len(cycle)]}
				if got := model.Update(r); slices.ContainsFunc(got, func(f Forecast) bool { return !sound(f) }) {
					t.Fatalf("after %+v: %v", r, got)
				}
			}
		}
	})
}

func TestUpdateAllocatesNothing(t *testing.T) {
	model, replies := newForecaster(usualHorizons), unseen(training.Mixed, 1)
	const batch = 1000
	allocations := testing.AllocsPerRun(2, func() {
		for _, r := range replies[:batch] {
			model.Update(r)
		}
		replies = replies[batch:]
	})
	if allocations != 0 {
		t.Errorf("%v allocations in %d updates", allocations, batch)
	}
}

func TestSize(t *testing.T) {
	for limit, horizons := range map[uint64][]int{20_000: usualHorizons, 64_000: heaviestHorizons} {
		const models = 100
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range models {
			newForecaster(horizons)
		}
		runtime.ReadMemStats(&after)
		size := (after.TotalAlloc - before.TotalAlloc) / models
		if t.Logf("horizons %v: %d bytes", horizons, size); size > limit {
			t.Errorf("want at most %d", limit)
		}
	}
}

// BenchmarkUpdate times a reply with its four forecasts: for one target, and
// for 500 in turn, whose models do not stay in the nearest caches.
func BenchmarkUpdate(b *testing.B) {
	replies := unseen(training.Bursty, 0)
	for _, c := range []struct {
		name    string
		new     func([]int) Model
		targets int
	}{{"default", newForecaster, 1}, {"linear", newLinear, 1}, {"500-targets", newForecaster, 500}} {
		b.Run(c.name, func(b *testing.B) {
			models := make([]Model, c.targets)
			for i := range models {
				models[i] = c.new(usualHorizons)
			}
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				seq, target := n/c.targets, n%c.targets
				models[target].Update(replyAt(seq, replies[(seq+20*target)%len(replies)].RTT))
			}
		})
	}
}
