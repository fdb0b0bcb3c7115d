package monitor

import (
	"testing"
	"time"

	"probe/probe"
)

func TestLossFiresAndClearsAtHalf(t *testing.T) {
	calm := steady(20 * ms)
	path := calm.with(20*second, 40*second, calm.every(10, silent)).with(40*second, 80*second, calm.every(30, silent))
	r := newRig(t, unwarned(t, "auto")).play(path, 5*ms, 100*second)
	r.expect(t, "loss firing", "loss recovered")
	near(t, "firing", at(r.alerts[0]), 25*second+timeout, second)
	near(t, "resolved", at(r.alerts[1]), 82500*ms+timeout, second)
	if a := r.alerts[0]; a.LossRatio < 0.05 || a.LossRatio > 0.06 || a.Hint != policingHint {
		t.Errorf("alert = %+v", a)
	}
}

func TestLossNeedsEnoughProbes(t *testing.T) {
	calm := steady(20 * ms)
	for name, test := range map[string]struct {
		path             fate
		interval, length time.Duration
		want             []string
	}{
		"4 %":                  {calm.every(25, silent), 5 * ms, minute, nil},
		"one of the first ten": {calm.with(0, second, silent), second, minute, nil},
		"a burst at the start": {calm.with(100*ms, 300*ms, silent), 5 * ms, minute, nil},
		"2 % of slow probes":   {calm.every(50, silent), 4 * minute, 100 * time.Hour, nil},
		"10 % of slow probes":  {calm.every(10, silent), 4 * minute, 100 * time.Hour, []string{"loss firing"}},
		"a second's outage":    {calm.with(20*second, 21*second, silent), 5 * ms, minute, []string{"loss firing", "loss recovered"}},
		"local drops":          {calm.every(3, failing(probe.Dropped, nil)), 5 * ms, minute, nil},
	} {
		t.Run(name, func(t *testing.T) {
			newRig(t, unwarned(t, "auto")).play(test.path, test.interval, test.length).expect(t, test.want...)
		})
	}
}

func TestLossFromCongestionIsNotBlamedOnPolicing(t *testing.T) {
	r := newRig(t, unwarned(t, "10ms")).play(steady(50*ms).every(5, silent), 5*ms, 20*second)
	r.expect(t, "congestion firing", "loss firing")
	if hint := r.alerts[1].Hint; hint != "" {
		t.Errorf("hint = %q", hint)
	}
}
