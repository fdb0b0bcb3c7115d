package integration

import (
	"context"
	"net"
	"net/netip"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"probe/internal/netlab"
)

// crossTraffic adds a host behind gateway, and returns a function that starts
// it sending 10 Mbit/s to the receiver. With the probes that overloads a link
// of the same rate by 9 %. The kernel does the pacing, so that the load does not
// depend on when this process runs.
func crossTraffic(t *testing.T, lab *netlab.Lab, gateway *netlab.Host, to netip.Addr) (overload func() (stop func())) {
	uplink, in := lab.Link(lab.Host("cross traffic"), gateway)
	uplink.RouteVia(in)
	uplink.Shape("10mbit", 5*time.Second)
	gateway.Sysctl("net.ipv4.ip_forward", "1")
	return func() func() {
		var conn *net.UDPConn
		uplink.Do(func() (err error) { conn, err = net.ListenUDP("udp4", nil); return err })
		check(t, conn.SetWriteBuffer(512<<10))
		go func() {
			const discardPort = 9
			for packet, err := make([]byte, 1200), error(nil); err == nil; {
				_, err = conn.WriteToUDPAddrPort(packet, netip.AddrPortFrom(to, discardPort))
			}
		}()
		return func() { conn.Close() }
	}
}

func TestFirstEpisodeIsPredictedFiresAndResolves(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		target   func(netip.Addr) string
		ownQueue bool
	}{
		"icmp, router's queue": {icmp, false},
		"udp, router's queue":  {udp, false},
		"icmp, own queue":      {icmp, true},
		"udp, own queue":       {udp, true},
	} {
		t.Run(name, func(t *testing.T) {
			lab, line, _ := newLine(t)
			bottleneck := line.RouterOut
			if test.ownQueue {
				bottleneck = line.Sender
			}
			bottleneck.Shape("10mbit", 200*time.Millisecond)
			overload := crossTraffic(t, lab, bottleneck.Host, line.Receiver.V4)
			target := test.target(line.Receiver.V4)
			a := startAgent(t, line.Sender.Host, "--samples", target)
			a.awaitReplies(3*time.Second, target)

			began := time.Now()
			relieve := overload()
			firing := a.awaitAlert("congestion", "firing", target)
			relieve()
			resolved := a.awaitAlert("congestion", "resolved", target)
			a.stop()

			a.wantStory("congestion predicted, congestion firing, congestion resolved", target)
			first := a.record(target).alerts[0]
			if first.Time.Before(began) || first.ID != resolved.ID || firing.Lead <= 0 || resolved.Reason != "recovered" {
				t.Errorf("overloaded at %v:\n%s\n%s\n%s", began.UTC(), first.line, firing.line, resolved.line)
			}
			t.Logf("lead time %.0f ms", firing.Lead)
			a.awaitLog("lead time")
			a.wantSameOnReplay(target)
		})
	}
}

func TestIdlePathRaisesNothing(t *testing.T) {
	_, line, _ := newLine(t)
	line.RouterOut.Shape("10mbit", 200*time.Millisecond)
	targets := everyWay(line.Receiver)
	a := startAgent(t, line.Sender.Host, targets...)
	a.awaitReplies(15*time.Second, targets...)
	a.stop()
	a.wantUndisturbed(targets...)
	a.awaitLog("a month")
}

// wantSameOnReplay checks that a run's samples give the run's alerts, to within a tick.
func (a *agent) wantSameOnReplay(targets ...string) {
	a.t.Helper()
	var recording strings.Builder
	for _, e := range a.events.sofar() {
		if e.Type == "sample" {
			recording.WriteString(e.line + "\n")
		}
	}
	ctx, cancel := context.WithTimeout(a.t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "replay", "-")
	cmd.Stdin = strings.NewReader(recording.String())
	out, err := cmd.Output()
	check(a.t, err)
	replayed := map[string][]event{}
	for line := range strings.Lines(string(out)) {
		if e := parseEvent(line); e.Type == "alert" {
			replayed[e.Target] = append(replayed[e.Target], e)
		}
	}
	same := cmp.Comparer(func(x, y event) bool {
		return x.Alert == y.Alert && x.State == y.State && x.Reason == y.Reason && x.Time.Sub(y.Time).Abs() <= interval
	})
	for _, target := range targets {
		if diff := cmp.Diff(a.record(target).alerts, replayed[target], same); diff != "" {
			a.t.Errorf("%s: -live +replayed:\n%s", target, diff)
		}
	}
}
