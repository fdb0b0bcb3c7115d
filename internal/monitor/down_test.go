package monitor

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"probe/probe"
)

func TestOutageRaisesDownAndNothingElse(t *testing.T) {
	for name, test := range map[string]struct {
		outage fate
		hint   string
	}{
		"silence":  {silent, ""},
		"no route": {failing(probe.NotSent, fmt.Errorf("send: %w", syscall.ENETUNREACH)), "no route"},
		"firewall": {failing(probe.NotSent, syscall.EPERM), "firewall on this host"},
		"too big":  {failing(probe.Refused, syscall.EMSGSIZE), "--size"},
		"loop":     {failing(probe.Refused, fmt.Errorf("time to live exceeded (%w)", syscall.EHOSTUNREACH)), "loops"},
		"replayed": {failing(probe.Refused, errors.New("message too long")), "--size"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Defaults()).play(steady(2*ms).with(12*second, 20*second, test.outage), 5*ms, 35*second)
			r.expect(t, "down firing", "down recovered")
			near(t, "firing", at(r.alerts[0]), 15*second, 0)
			near(t, "resolved", at(r.alerts[1]), 20*second+2*ms, 0)
			if err := test.outage(0).Err; err != nil && r.alerts[0].Cause != err.Error() {
				t.Errorf("cause = %q, want %q", r.alerts[0].Cause, err)
			}
			if hint := r.alerts[0].Hint; !strings.Contains(hint, test.hint) || test.hint == "" && hint != "" {
				t.Errorf("hint = %q, want %q in it", hint, test.hint)
			}
		})
	}
}

func TestClosedPortHintIsForUDP(t *testing.T) {
	cause := syscall.ECONNREFUSED.Error()
	if udp, icmp := downHint(cause, "udp"), downHint(cause, "icmp"); !strings.Contains(udp, "probe reflect") || strings.Contains(icmp, "UDP") {
		t.Errorf("udp: %q, icmp: %q", udp, icmp)
	}
}

func TestDownWaitsForEnoughProbes(t *testing.T) {
	for missing, want := range map[time.Duration][]string{4: nil, 5: {"down firing", "down recovered"}} {
		path := steady(300*ms).with(10*minute, (10+missing)*minute, silent)
		newRig(t, Defaults()).play(path, minute, time.Hour).expect(t, want...)
	}
}

func TestDownTakesOverFromOtherAlerts(t *testing.T) {
	path := steady(20*ms).with(second, 10*second, steady(50*ms).every(4, silent)).with(10*second, 20*second, silent)
	r := newRig(t, unwarned(t, "auto")).play(path, 5*ms, 40*second)
	r.expect(t, "congestion firing", "loss firing", "down firing", "congestion down", "loss down", "down recovered")
}

// heldUntil is a link that lets go of all its probes at once.
func heldUntil(release time.Duration) fate {
	return func(sent time.Duration) probe.Sample { return answered(2*ms + (release-sent)*999/1000) }
}

func TestProbesHeldForARPAreNotCongestion(t *testing.T) {
	const back = 12 * second
	for hold := 250 * ms; hold <= 3*second; hold += 250 * ms {
		for _, phase := range []time.Duration{5 * ms, 20 * ms, 120 * ms, 245 * ms} {
			outage := silent.with(back-hold, minute, heldUntil(back+phase-250*ms))
			sparse := func(sent time.Duration) probe.Sample {
				if sent > 8*second && sent%(250*ms) != 0 {
					return probe.Sample{Status: probe.Skipped}
				}
				return outage(sent)
			}
			t.Run(fmt.Sprint(hold, "/", phase), func(t *testing.T) {
				path := steady(2*ms).with(5*second, back+phase-250*ms, sparse)
				newRig(t, Defaults()).play(path, 5*ms, 15*second).expect(t, "down firing", "down recovered")
			})
		}
	}
}

func TestStalledLinkIsCongestion(t *testing.T) {
	r := newRig(t, unwarned(t, "auto")).play(steady(2*ms).with(5*second, 11*second, heldUntil(11*second)), 5*ms, 20*second)
	r.expect(t, "down firing", "down recovered", "congestion firing", "congestion recovered")
}

func TestOwnTroubleIsNotThePaths(t *testing.T) {
	calm := steady(80 * ms)
	stall := failing(probe.Skipped, nil)
	for name, path := range map[string]fate{
		"stall":                  calm.with(5*second, 10*second, stall),
		"stall after a few lost": calm.with(4900*ms, 5*second, silent).with(5*second, 10*second, stall),
		"receive buffer":         calm.with(5*second, 15*second, failing(probe.Dropped, nil)),
	} {
		t.Run(name, func(t *testing.T) { newRig(t, Defaults()).play(path, 5*ms, 20*second).expect(t) })
	}
}

func TestSkippedIsNotCountedWhileDown(t *testing.T) {
	stall := failing(probe.Skipped, nil)
	r := newRig(t, Defaults()).play(silent.with(100*ms, 150*ms, stall).with(4*second, 5*second, stall), 5*ms, 6*second)
	if status := r.Status(); !r.Down() || status.Skipped != 10 || status.LossRatio != 1 {
		t.Errorf("status = %+v", status)
	}
}
