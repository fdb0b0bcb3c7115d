package monitor

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"probe/probe"
	"probe/sink"
)

// queueing is a queue that fills by a fifth of a second every second from start.
func queueing(base, start time.Duration) fate {
	return func(sent time.Duration) probe.Sample { return answered(base + min((sent-start)/5, 120*ms)) }
}

func TestMedianOfFive(t *testing.T) {
	var p path
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1000 {
		p.addReply(time.Duration(random.IntN(8)))
		if want := slices.Sorted(slices.Values(p.recent[:]))[2]; i >= 4 && p.median != want {
			t.Fatalf("median of %v = %v", p.recent, p.median)
		}
	}
}

func TestCongestionFiresOnTheThirdSlowReply(t *testing.T) {
	r := newRig(t, unwarned(t, "30ms")).play(steady(20*ms).with(second, 2*second, steady(32*ms)), 50*ms, 5*second)
	r.expect(t, "congestion firing", "congestion recovered")
	firing, resolved := r.alerts[0], r.alerts[1]
	near(t, "firing", at(firing), second+2*50*ms+32*ms, 0)
	near(t, "resolved", at(resolved), 2*second+2*50*ms+20*ms+second, 0)
	near(t, "duration", resolved.Duration, at(resolved)-at(firing), 0)
	near(t, "congested", r.Status().Congested, resolved.Duration-second, 0)
	if firing.RTT != 32*ms || firing.Threshold != 30*ms || firing.Lead != 0 || resolved.Peak != 32*ms || firing.ID != resolved.ID {
		t.Errorf("firing %+v\nresolved %+v", firing, resolved)
	}
}

func TestCongestionEpisodes(t *testing.T) {
	calm, slow := steady(20*ms), steady(35*ms)
	once := []string{"congestion firing", "congestion recovered"}
	for name, test := range map[string]struct {
		path fate
		want []string
	}{
		"two spikes":              {calm.with(second, second+40*ms, slow), nil},
		"at the threshold":        {calm.with(second, 2*second, steady(30*ms)), nil},
		"back within clear-after": {calm.with(second, 2*second, slow).with(2900*ms, 4*second, slow), once},
		"back after it":           {calm.with(second, 2*second, slow).with(3100*ms, 4*second, slow), slices.Concat(once, once)},
	} {
		t.Run(name, func(t *testing.T) {
			newRig(t, unwarned(t, "30ms")).play(test.path, 20*ms, 6*second).expect(t, test.want...)
		})
	}
}

func TestFirstOverloadOfAnIdleLinkIsPredicted(t *testing.T) {
	const idle = 30 * time.Microsecond
	r := newRig(t, Defaults()).play(steady(idle).with(2*second, 4*second, queueing(idle, 2*second)), 5*ms, 8*second)
	r.expect(t, "congestion predicted", "congestion firing", "congestion recovered")
	near(t, "lead", r.alerts[1].Lead, at(r.alerts[1])-at(r.alerts[0]), 0)
	near(t, "threshold", r.alerts[1].Threshold, 10*ms, ms)
	if score := r.Status().Warnings; score.Episodes != 1 || score.Right != 1 || score.MeanLead != r.alerts[1].Lead {
		t.Errorf("warnings = %+v", score)
	}
}

func TestWarningThatNeverComes(t *testing.T) {
	r := newRig(t, unwarned(t, "30ms")).play(steady(20*ms), 5*ms, second)
	for _, now := range []time.Duration{second, 1500 * ms} {
		r.Advance(now)
		r.predict(warning{forecast: 40 * ms, eta: 100 * ms, probability: 0.9})
	}
	r.Advance(2600 * ms)
	r.expect(t, "congestion predicted", "congestion never came")
	near(t, "resolved", at(r.alerts[1]), 2500*ms, 0)
	if a := r.alerts[0]; a.Forecast != 40*ms || a.ETA != 100*ms || a.Probability != 0.9 || r.Status().Warnings.Wrong != 1 {
		t.Errorf("alert %+v, warnings %+v", a, r.Status().Warnings)
	}
}

func TestSlowProbesStayCongestedBetweenReplies(t *testing.T) {
	path := steady(20*ms).with(time.Hour, 3*time.Hour, steady(90*ms))
	newRig(t, unwarned(t, "50ms")).play(path, 4*minute, 4*time.Hour).expect(t, "congestion firing", "congestion recovered")
}

func TestLateRepliesShowCongestionAndLife(t *testing.T) {
	rising := func(sent time.Duration) probe.Sample { return answered(min(20*ms+sent/2, 4*second)) }
	r := newRig(t, unwarned(t, "3s")).play(rising, 5*ms, 20*second)
	if want := (sink.OpenAlerts{Congestion: sink.Firing, Loss: sink.Firing}); r.Status().Open != want || r.Status().DownEpisodes != 0 {
		t.Errorf("status = %+v", r.Status())
	}
}
