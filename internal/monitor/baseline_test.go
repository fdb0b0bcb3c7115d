package monitor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"probe/probe"
)

// noisy adds exponential noise with the given mean.
func (f fate) noisy(mean time.Duration, seed uint64) fate {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(sent time.Duration) probe.Sample {
		return answered(f(sent).RTT + time.Duration(random.ExpFloat64()*float64(mean)))
	}
}

func TestBaselineIsTypicalAndNoiseIsNotCongestion(t *testing.T) {
	for _, interval := range []time.Duration{5 * ms, second, 4 * minute} {
		for _, noise := range []time.Duration{ms / 10, 2 * ms, 10 * ms} {
			t.Run(fmt.Sprint(interval, "/", noise), func(t *testing.T) {
				r := newRig(t, unwarned(t, "auto")).play(steady(20*ms).noisy(noise, 1), interval, 30_000*interval)
				r.expect(t)
				near(t, "baseline", r.Status().Baseline, 20*ms+time.Duration(math.Ln2*float64(noise)), noise/4)
			})
		}
	}
}

func TestThresholdRules(t *testing.T) {
	for rule, want := range map[string]time.Duration{"auto": 30 * ms, "80ms": 80 * ms, "+5ms": 25 * ms, "2.5x": 50 * ms, "1e300x": outOfReach} {
		near(t, rule, newRig(t, unwarned(t, rule)).play(steady(20*ms), 5*ms, second).Threshold(), want, 0)
	}
}

func TestBaselineDoesNotCreep(t *testing.T) {
	creeping := fate(func(sent time.Duration) probe.Sample { return answered(20*ms + sent/20_000) })
	for _, rule := range []string{"auto", "+30ms", "2x"} {
		r := newRig(t, unwarned(t, rule)).play(creeping.noisy(ms/5, 1), 20*ms, 20*minute)
		near(t, rule, r.Status().Baseline, 20*ms, 1500*time.Microsecond)
	}
}

func TestTenMinutesOfCongestionAreOneAlert(t *testing.T) {
	for _, rule := range []string{"auto", "+30ms", "2x"} {
		path := steady(20*ms).noisy(ms, 1).with(10*second, 610*second, steady(70*ms).noisy(20*ms, 2))
		r := newRig(t, unwarned(t, rule)).play(path, 10*ms, 11*minute)
		r.expect(t, "congestion firing", "congestion recovered")
		near(t, rule, r.alerts[1].Duration, 601*second, second)
		near(t, rule, r.alerts[1].Baseline, 20700*time.Microsecond, ms/2)
	}
}

func TestBaselineFallsAtOnce(t *testing.T) {
	path := steady(20*ms).noisy(ms/10, 1).with(0, minute, steady(90*ms).noisy(30*ms, 2))
	status := newRig(t, unwarned(t, "auto")).play(path, 5*ms, minute+600*ms).Status()
	near(t, "baseline", status.Baseline, 20*ms, ms)
	near(t, "threshold", status.Threshold, 30*ms, ms)
}

func TestHigherLevelIsAcceptedAfterThirtyMinutes(t *testing.T) {
	for interval, slack := range map[time.Duration]time.Duration{50 * ms: minute, second: 2 * minute, 4 * minute: 20 * minute} {
		path := steady(60*ms).with(0, time.Hour, steady(20*ms)).noisy(ms/2, 1)
		r := newRig(t, unwarned(t, "+30ms")).play(path, interval, 3*time.Hour)
		r.expect(t, "congestion firing", "congestion rebaselined")
		near(t, "accepted", at(r.alerts[1]), 90*minute+slack/2, slack/2+2*second)
		near(t, "baseline", r.Status().Baseline, 60*ms, ms)
	}
}

func TestAbsoluteThresholdOutlastsRebaselining(t *testing.T) {
	r := newRig(t, unwarned(t, "40ms")).play(steady(60*ms).with(0, minute, steady(20*ms)), 100*ms, time.Hour)
	r.expect(t, "congestion firing")
	near(t, "baseline", r.Status().Baseline, 60*ms, 0)
}

func TestOutageIsNoEvidenceOfAHigherLevel(t *testing.T) {
	path := steady(60*ms).with(0, minute, steady(20*ms)).with(minute, time.Hour, silent)
	r := newRig(t, unwarned(t, "auto")).play(path, 100*ms, 70*minute)
	r.expect(t, "down firing", "down recovered", "congestion firing")
}

// A Wi-Fi link that goes from idle to busy gets slower and noisier, and is still calm.
func TestBaselineFollowsARiseWithinTheNoise(t *testing.T) {
	path := steady(3*ms).noisy(1500*time.Microsecond, 1).with(0, 5*second, steady(600*time.Microsecond))
	near(t, "baseline", newRig(t, unwarned(t, "auto")).play(path, 50*ms, 3*minute).Status().Baseline, 4*ms, ms/2)
}
