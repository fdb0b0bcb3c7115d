package integration

import (
	"context"
	"errors"
	"net/netip"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"probe/internal/netlab"
)

// crossTraffic adds a host behind gateway, and returns a function that makes it
// send 10 Mbit/s to an address for a second. With the probes, that overloads a
// link of the same rate by 9 %. It is all handed to the kernel at once, to be
// fragmented and paced, so that it does not depend on when this process runs.
func crossTraffic(lab *netlab.Lab, gateway *netlab.Host, to netip.Addr) (overload func()) {
	const datagrams, size, discardPort = 20, 62_500, 9
	uplink, in := lab.Link(lab.Host("cross traffic"), gateway)
	uplink.RouteVia(in)
	uplink.Shape("10mbit", 5*time.Second)
	gateway.Sysctl("net.ipv4.ip_forward", "1")
	return func() {
		uplink.Do(func() error {
			fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
			if err != nil {
				return err
			}
			defer unix.Close(fd)
			err = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUFFORCE, 4*datagrams*size)
			for range datagrams {
				err = errors.Join(err, unix.Sendto(fd, make([]byte, size), 0, &unix.SockaddrInet4{Addr: to.As4(), Port: discardPort}))
			}
			return err
		})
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
			overload := crossTraffic(lab, bottleneck.Host, line.Receiver.V4)
			target := test.target(line.Receiver.V4)
			a := startAgent(t, line.Sender.Host, "--samples", target)
			a.awaitReplies(3*time.Second, target)

			began := time.Now()
			overload()
			firing := a.awaitAlert("congestion", "firing", target)
			resolved := a.awaitAlert("congestion", "resolved", target)
			a.awaitReplies(window, target) // so that the recording reaches past it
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

func TestDemoNeedsNothingAndEndsByItself(t *testing.T) {
	h := newHost(t)
	a := startCommand(t, h, asNobody(t, h, "-all", "demo"))
	a.events.await(t, "a warning 20 ms ahead", 0, func(e event) bool { return e.State == "firing" && e.Lead >= 20 })
	a.awaitLog("lead time")
	a.awaitExit(a.events.ended)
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
