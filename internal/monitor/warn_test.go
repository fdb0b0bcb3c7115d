package monitor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"probe/internal/training"
	"probe/probe"
	"probe/sink"
)

// warned returns the default settings with the given threshold.
func warned(t testing.TB, threshold string) Config {
	t.Helper()
	cfg := unwarned(t, threshold)
	cfg.Confidence, cfg.Model = Defaults().Confidence, Defaults().Model
	return cfg
}

// overloaded is an idle path whose 10 Mbit/s link is, from a given time, offered
// more than it can carry by the given share, in whole packets.
func overloaded(idle, from time.Duration, excess float64) fate {
	const packet, depth = 1200 * time.Microsecond, 200 * ms
	return func(sent time.Duration) probe.Sample {
		elapsed := max(sent-from, 0)
		offered := time.Duration(float64(elapsed) * (1 + excess)).Truncate(packet)
		return answered(idle + min(max(offered-elapsed, 0), depth))
	}
}

func (r *rig) predictions() []sink.Alert {
	return slices.DeleteFunc(slices.Clone(r.alerts), func(a sink.Alert) bool { return a.State != sink.Predicted })
}

func TestFirstEpisodeIsPredicted(t *testing.T) {
	for _, threshold := range []string{"auto", "+30ms", "50ms"} {
		for _, idle := range []time.Duration{30 * time.Microsecond, ms, 20 * ms} {
			for _, excess := range []float64{0.05, 0.1, 0.2, 0.5, 1, 2, 4} {
				t.Run(fmt.Sprint(threshold, " ", idle, " ", excess), func(t *testing.T) {
					for phase := range time.Duration(5) {
						path := overloaded(idle, 2*second+phase*ms, excess)
						r := newRig(t, warned(t, threshold)).play(path, 5*ms, 3500*ms)
						r.expect(t, "congestion predicted", "congestion firing")
						warning, lead := r.alerts[0], r.alerts[1].Lead
						if warning.Probability < r.cfg.Confidence || warning.Probability >= 1 || warning.Forecast < warning.Threshold {
							t.Errorf("probability %v, forecast %v, threshold %v", warning.Probability, warning.Forecast, warning.Threshold)
						}
						near(t, "ETA", warning.ETA, lead, lead/2+15*ms)
					}
				})
			}
		}
	}
}

func TestOtherForecastsStillGiveWarnings(t *testing.T) {
	for _, change := range []func(*Config){
		func(c *Config) { c.Model = "last" },
		func(c *Config) { c.Horizons = []int{2} },
		func(c *Config) { c.Horizons = []int{1, 2, 5, 10, 20, 40} },
	} {
		cfg := warned(t, "auto")
		change(&cfg)
		newRig(t, cfg).play(overloaded(ms, 2*second, 0.2), 5*ms, 3*second).expect(t, "congestion predicted", "congestion firing")
	}
}

func TestNoWarningWithoutAQueue(t *testing.T) {
	for _, idle := range []time.Duration{30 * time.Microsecond, 20 * ms, 200 * ms} {
		for _, interval := range []time.Duration{ms, 5 * ms, 50 * ms} {
			calm := steady(idle)
			troubles := map[string]fate{
				"outage":          calm.with(3*second, 9*second, silent),
				"short outages":   calm.with(2*second, 2200*ms, silent).with(4*second, 4500*ms, silent),
				"lone losses":     calm.every(3, silent),
				"stopped process": calm.with(3*second, 8*second, failing(probe.Skipped, nil)),
				"local drops":     calm.with(3*second, 4*second, failing(probe.Dropped, nil)),
			}
			for _, spike := range []time.Duration{5 * ms, 9 * ms, 15 * ms, 40 * ms, second} {
				troubles[fmt.Sprint("spike of ", spike)] = calm.with(3*second, 3*second+interval, steady(idle+spike))
			}
			// A host that pauses delays a few probes, each less than the one before.
			troubles["hiccup"] = calm.with(3*second, 3*second+2*interval, func(sent time.Duration) probe.Sample {
				return answered(idle + 14*ms - (sent-3*second)*5*ms/interval)
			})
			for name, path := range troubles {
				if got := newRig(t, warned(t, "auto")).play(path, interval, 10*second).predictions(); len(got) > 0 {
					t.Errorf("%s, RTT %v, interval %v: warned at %v", name, idle, interval, at(got[0]))
				}
			}
		}
	}
}

// stalling is a 20 ms path that stops for 300 ms every 4 s. It then delivers
// what it held.
func stalling(sent time.Duration) probe.Sample {
	if wait := 4*second - sent%(4*second); wait <= 300*ms {
		return answered(20*ms + wait)
	}
	return answered(20 * ms)
}

func TestStallsAreWarnedOfOnceThePathHasShownThem(t *testing.T) {
	r := newRig(t, warned(t, "auto")).play(stalling, 5*ms, 14*second)
	r.expect(t, "congestion firing", "congestion recovered", "congestion firing", "congestion recovered",
		"congestion predicted", "congestion firing", "congestion recovered")
	near(t, "lead", r.alerts[5].Lead, 265*ms, 10*ms)
	near(t, "ETA", r.alerts[4].ETA, r.alerts[5].Lead, 10*ms)
}

func TestSilenceIsDistrustedOnceItHasMeantLoss(t *testing.T) {
	dropping := func(sent time.Duration) probe.Sample {
		if s := stalling(sent); sent < 10*second || s.RTT == 20*ms {
			return s
		}
		return silent(sent)
	}
	if got := newRig(t, warned(t, "auto")).play(dropping, 5*ms, minute).Status().Warnings.Wrong; got != 1 {
		t.Errorf("%d wrong warnings in 12 outages, want only the first", got)
	}
}

// ramps is a 20 ms path on which a queue grows by 150 ms a second to the given
// RTT, and then drains, every 4 s.
func ramps(top time.Duration) fate {
	return func(sent time.Duration) probe.Sample {
		rtt := 20*ms + max(sent%(4*second)-3*second, 0)*15/100
		return answered(max(min(rtt, 2*top-rtt), 20*ms))
	}
}

func TestWrongWarningsStopAndRightOnesReturn(t *testing.T) {
	const turn = 2 * minute
	samples := ramps(69*ms).with(turn, 3*turn, ramps(90*ms)).samples(5*ms, 2*turn)
	half := slices.IndexFunc(samples, func(s probe.Sample) bool { return s.At >= turn })
	r := newRig(t, warned(t, "70ms")).feed(samples[:half])
	if got := r.Status().Warnings; got.Wrong == 0 || got.Wrong > fewestWrong || got.Episodes > 0 {
		t.Fatalf("after 30 near misses: %+v", got)
	}
	if got := r.feed(samples[half:]).Status().Warnings; got.Episodes != 30 || got.Right < 15 || got.Holding {
		t.Errorf("after 30 episodes: %+v", got)
	}
}

func TestWithheldWarningsAreScoredAndCongestionStillFires(t *testing.T) {
	r := newRig(t, warned(t, "70ms"))
	for range 8 {
		r.warner.neverCame()
	}
	r.play(ramps(90*ms), 5*ms, 24*second)
	got := r.summaries[0].Warnings
	if want := (sink.WarningScore{Episodes: 2, Wrong: 8, Withheld: 2, Holding: true}); got != want {
		t.Errorf("first summary has %+v, want %+v", got, want)
	}
	if got := r.Status().Warnings; got.Episodes != 6 || got.Withheld != 4 || got.Right != 2 || got.Holding {
		t.Errorf("once half the recent warnings are right: %+v", got)
	}
}

func TestWithheldWarningThatIsWrongKeepsTheHold(t *testing.T) {
	w := warner{record: warnRecord{RecentWrong: 0b11111000, RecentRight: 0b00000111}}
	if !w.withholds(second, 2*second) || !w.withholds(1500*ms, 2500*ms) {
		t.Fatal("a warning was given")
	}
	w.fired(3*second, false, 0) // too late for it
	if got := w.score(); got.Withheld != 1 || !got.Holding {
		t.Errorf("got %+v", got)
	}
}

func TestRestartKeepsWhatWarningsHaveLearned(t *testing.T) {
	state, err := newRig(t, warned(t, "auto")).play(stalling, 5*ms, 10*second).MarshalBinary()
	r := newRig(t, warned(t, "auto"))
	if err := errors.Join(err, r.UnmarshalBinary(state)); err != nil {
		t.Fatal(err)
	}
	r.play(stalling, 5*ms, 5*second).expect(t, "congestion predicted", "congestion firing")
	if got := r.Status().Warnings; got.Episodes != 3 || got.Right != 1 {
		t.Errorf("got %+v", got)
	}
}

// busyPaths plays simulated paths that training never saw. It returns the share
// of episodes warned of in time, the warnings' mean probability, and the share
// that were right.
func busyPaths(t *testing.T, confidence float64) (timely, claimed, right float64) {
	var episodes, warnings float64
	kinds := []training.Kind{training.Paced, training.Buffered, training.Bloat, training.Transfer}
	for seed := range uint64(16) {
		probes := training.Simulate(kinds[seed%4], 9000+seed, 120).Probes
		interval := time.Duration(math.Round(probes[1].Sent * 1e9))
		path := func(sent time.Duration) probe.Sample {
			if p := probes[sent/interval]; !p.Lost() {
				return answered(time.Duration(p.RTT * 1e9))
			}
			return silent(sent)
		}
		cfg := warned(t, "+40ms")
		cfg.Confidence = confidence
		r := newRig(t, cfg).play(path, interval, 119*second)
		for _, a := range r.alerts {
			if a.State == sink.Predicted {
				warnings++
				claimed += a.Probability
			}
			if a.Lead > 0 && a.Lead <= second {
				right++
			}
			if a.Lead >= 50*ms {
				timely++
			}
		}
		episodes += float64(r.Status().Warnings.Episodes)
	}
	return timely / episodes, claimed / warnings, right / warnings
}

func TestConfidenceTradesEarlyWarningsForRightOnes(t *testing.T) {
	var timely, right [2]float64
	for i, confidence := range []float64{0.4, 0.8} {
		var claimed float64
		timely[i], claimed, right[i] = busyPaths(t, confidence)
		if math.Abs(claimed-right[i]) > 0.1 {
			t.Errorf("at %v, warnings claimed %.2f and %.2f were right", confidence, claimed, right[i])
		}
	}
	if timely[0] < 0.6 || timely[1] > timely[0]-0.1 || right[1] < right[0]+0.1 {
		t.Errorf("in time %.2f, right %.2f", timely, right)
	}
}
