package integration

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"probe/internal/netlab"
)

// A scene is an agent with targets behind a fault, and bystanders on a link of
// their own, who share its sockets with them.
type scene struct {
	netlab.Line
	*agent
	victims, bystanders []string
}

// eachSocketKind runs f with ping sockets and with raw ones, which learn of
// errors in different ways. UDP is the same in both, so it joins only the first.
func eachSocketKind(t *testing.T, flags []string, f func(*scene)) {
	t.Parallel()
	for _, sockets := range []string{"ping and udp", "raw"} {
		t.Run(sockets, func(t *testing.T) {
			lab, line, _ := newLine(t)
			_, side := lab.Link(line.Sender.Host, lab.Host("bystander"))
			s := &scene{Line: line, victims: everyWay(line.Receiver), bystanders: everyWay(side)}
			if sockets == "raw" {
				s.victims, s.bystanders = s.victims[:2], s.bystanders[:2]
			} else {
				allowPingSockets(line.Sender.Host)
				startReflector(t, side.Host)
			}
			s.agent = startAgent(t, line.Sender.Host, slices.Concat(flags, s.victims, s.bystanders)...)
			s.awaitReplies(time.Second, s.victims...)
			f(s)
			s.wantUndisturbed(s.bystanders...)
		})
	}
}

// outage checks that, between a fault and its repair, the victims are down and nothing else.
func (s *scene) outage(repair func(), victims ...string) {
	s.t.Helper()
	s.awaitAlert("down", "firing", victims...)
	repair()
	s.awaitAlert("down", "resolved", victims...)
	s.awaitReplies(2500*time.Millisecond, victims...) // past the timeout of the last probe lost
	s.stop()
	s.wantStory("down firing, down resolved", victims...)
	if slices.Contains(s.Args, "--samples") {
		s.wantSameOnReplay(victims...)
	}
}

func (s *scene) wantCause(cause string, targets ...string) {
	s.t.Helper()
	for _, target := range targets {
		if e := s.awaitAlert("down", "firing", target); !strings.Contains(e.Cause, cause) || e.Hint == "" {
			s.t.Errorf("want a hint, and the cause %q: %s", cause, e.line)
		}
	}
}

func TestRouteGoesAndComesBack(t *testing.T) {
	eachSocketKind(t, []string{"--samples"}, func(s *scene) {
		s.Sender.IP("route del default")
		s.Sender.IP("-6 route del default")
		s.outage(func() { s.Sender.RouteVia(s.RouterIn) }, s.victims...)
		s.wantCause("unreachable", s.victims...)
	})
}

func (s *scene) unplug(link, gateway netlab.Interface) {
	link.IP("link set %s down", link.Name)
	s.outage(func() {
		link.IP("link set %s up", link.Name)
		link.IP("address replace %v/64 dev %s", link.LinkLocal, link.Name)
		link.RouteVia(gateway)
	}, s.victims...)
}

func TestInterfaceGoesAndComesBack(t *testing.T) {
	eachSocketKind(t, nil, func(s *scene) { s.unplug(s.Sender, s.RouterIn) })
}

// The router holds packets while it asks for the receiver's link address, and
// delivers some of them seconds late when the link returns.
func TestFarLinkGoesAndComesBack(t *testing.T) {
	eachSocketKind(t, nil, func(s *scene) { s.unplug(s.Receiver, s.RouterOut) })
}

func TestLocalFirewall(t *testing.T) {
	t.Parallel()
	for _, verdict := range []string{"reject", "drop"} {
		t.Run(verdict, func(t *testing.T) {
			eachSocketKind(t, nil, func(s *scene) {
				firewall(s.Sender.Host, "output", "oifname "+s.Sender.Name+" "+verdict)
				s.outage(func() { s.Sender.Nft("flush ruleset") }, s.victims...)
				// An IPv6 ping socket is not told that a packet was dropped.
				s.wantCause("not permitted", slices.Delete(slices.Clone(s.victims), 1, 2)...)
			})
		})
	}
}

func TestRouterRejects(t *testing.T) {
	eachSocketKind(t, []string{"--samples"}, func(s *scene) {
		firewall(s.RouterIn.Host, "forward", "reject with icmpx admin-prohibited")
		s.outage(func() { s.RouterIn.Nft("flush ruleset") }, s.victims...)
	})
}

// The firewall notes every id and port that it sees during the outage, and goes
// on dropping those after it.
func TestFirewallSticksOnAFlow(t *testing.T) {
	eachSocketKind(t, []string{"--samples"}, func(s *scene) {
		s.RouterIn.Nft(`table inet t {
			set ids4 { typeof icmp id; flags dynamic; }
			set ids6 { typeof icmpv6 id; flags dynamic; }
			set ports { typeof udp sport; flags dynamic; }
			chain stuck { type filter hook forward priority 1; icmp id @ids4 drop; icmpv6 id @ids6 drop; udp sport @ports drop; }
			chain outage {
				type filter hook forward priority 0
				icmp type echo-request add @ids4 { icmp id }
				icmpv6 type echo-request add @ids6 { icmpv6 id }
				udp dport 862 add @ports { udp sport }
				drop
			}
		}`)
		s.awaitAlert("down", "firing", s.victims...)
		time.Sleep(4 * time.Second) // long enough that the first new ids and ports stick too
		s.outage(func() { s.RouterIn.Nft("flush chain inet t outage") }, s.victims...)
	})
}

func TestPacketTooBig(t *testing.T) {
	eachSocketKind(t, []string{"--size", "1400", "--max-rate", "20mbit"}, func(s *scene) {
		for _, addr := range []netip.Addr{s.Receiver.V4, s.Receiver.V6} {
			s.RouterOut.IP("route add %v dev %s mtu lock 1280", addr, s.RouterOut.Name)
		}
		s.awaitReplies(3*time.Second, s.victims...)
		s.stop()
		s.wantStory("", s.victims...)
		if !strings.Contains(s.Sender.Run("ip", "route", "get", s.Receiver.V4.String()), "mtu 1280") {
			s.t.Error("the router never found a probe too big")
		}
	})
}

func TestPacketTooBigAndNobodySaysSo(t *testing.T) {
	eachSocketKind(t, []string{"--size", "1400", "--max-rate", "20mbit"}, func(s *scene) {
		s.Receiver.IP("link set %s mtu 1280", s.Receiver.Name)
		s.outage(func() { s.Receiver.IP("link set %s mtu 1500", s.Receiver.Name) }, s.victims...)
	})
}

func TestClosedPort(t *testing.T) {
	_, line, reflector := newLine(t)
	startReflector(t, line.RouterIn.Host)
	victims, bystanders := everyWay(line.Receiver)[2:], everyWay(line.RouterIn)[2:]
	s := scene{agent: startAgent(t, line.Sender.Host, slices.Concat(victims, bystanders)...)}
	s.awaitReplies(time.Second, victims...)
	reflector.terminate()
	s.outage(func() { startReflector(t, line.Receiver.Host) }, victims...)
	s.wantCause("port unreachable", victims...)
	s.wantUndisturbed(bystanders...)
}

func TestTwentyDeadNeighbours(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		target func(netip.Addr) string
		v6     bool
	}{"icmp": {icmp, false}, "udp over IPv6": {udp, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lab := netlab.New(t)
			near, far := lab.Link(lab.Host("sender"), lab.Host("neighbour"))
			startReflector(t, far.Host)
			addr := far.V4
			if test.v6 {
				addr = far.V6
			}
			live := test.target(addr)
			var absent []netip.Addr
			var dead []string
			for range 20 {
				addr = addr.Next()
				absent, dead = append(absent, addr), append(dead, test.target(addr))
			}
			s := scene{agent: startAgent(t, near.Host, slices.Concat([]string{"--max-rate", "20mbit"}, dead, []string{live})...)}
			s.outage(func() {
				for _, addr := range absent {
					far.IP("address add %v dev %s", addr, far.Name)
				}
			}, dead...)
			s.wantUndisturbed(live)
		})
	}
}

func TestRouterPolicesICMP(t *testing.T) {
	_, line, _ := newLine(t)
	policed, bystander := icmp(line.Receiver.V4), udp(line.Receiver.V4)
	a := startAgent(t, line.Sender.Host, "--samples", policed, bystander)
	a.awaitReplies(time.Second, policed)
	firewall(line.RouterIn.Host, "forward", "icmp type echo-request limit rate over 50/second drop")
	if e := a.awaitAlert("loss", "firing", policed); !strings.Contains(e.Hint, "lower the rate") || !strings.Contains(e.Hint, "udp") {
		t.Errorf("no hint: %s", e.line)
	}
	line.RouterIn.Nft("flush ruleset")
	a.awaitAlert("loss", "resolved", policed)
	a.stop()
	a.wantStory("loss firing, loss resolved", policed)
	a.wantUndisturbed(bystander)
	a.wantSameOnReplay(policed)
}
