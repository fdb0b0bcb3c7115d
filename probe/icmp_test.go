package probe

import (
	"errors"
	"net/netip"
	"slices"
	"syscall"
	"testing"
	"time"

	"probe/internal/netlab"
)

// proberIn returns a prober whose sockets are all in h.
func proberIn(t *testing.T, h *netlab.Host) *Prober {
	p := newProber(t)
	p.open = func(k kind) (sock *socket, err error) {
		h.Do(func() error { sock, err = openSocket(k); return nil })
		return sock, err
	}
	return p
}

func pings(addr netip.Addr) Target { return target(ICMP, netip.AddrPortFrom(addr, 0)) }

// onEachSocket runs test on a line of hosts, with raw and with ping sockets.
func onEachSocket(t *testing.T, test func(*testing.T, netlab.Line, *Prober)) {
	t.Parallel()
	for name, groups := range map[string]string{"raw": "1 0", "ping": "0 0"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			line := netlab.New(t).Line()
			line.Sender.Sysctl("net.ipv4.ping_group_range", groups)
			p := proberIn(t, line.Sender.Host)
			test(t, line, p)
			sh := p.shards[0]
			sh.mu.Lock()
			defer sh.mu.Unlock()
			if sh.sockets[0].raw != (name == "raw") {
				t.Error("the other kind of socket was used")
			}
		})
	}
}

func TestICMPIsStampedByTheKernel(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		linkLocal := pings(line.RouterIn.LinkLocal)
		linkLocal.Interface = line.Sender.Name
		fragmented := pings(line.Receiver.V4)
		fragmented.Size = 4000
		for _, to := range []Target{pings(line.Receiver.V4), pings(line.Receiver.V6), linkLocal, fragmented} {
			j := &journal{t: t}
			s := add(t, p, to, j)
			j.await(20, Answered)
			s.shard.mu.Lock()
			if !s.ledger.newest().stamped {
				t.Errorf("%v: no send timestamp", to.Addr)
			}
			s.shard.mu.Unlock()
			j.none(Lost, Duplicate, NotSent, Refused)
		}
	})
}

func TestICMPErrorsRefuseOnlyTheirOwnProbes(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		line.RouterIn.Nft(`table inet t { chain c { type filter hook forward priority 0; ip daddr %v reject with icmp admin-prohibited; ip6 daddr %v reject with icmpv6 admin-prohibited; }; }`,
			line.Receiver.V4, line.Receiver.V6)
		refused := []*journal{watch(t, p, pings(line.Receiver.V4)), watch(t, p, pings(line.Receiver.V6))}
		live := []*journal{watch(t, p, pings(line.RouterIn.V4)), watch(t, p, pings(line.RouterIn.V6))}
		for _, j := range refused {
			if s := j.await(3, Refused)[0]; !errors.Is(s.Err, syscall.EACCES) {
				t.Errorf("refused with %v, want EACCES", s.Err)
			}
		}
		for _, j := range live {
			j.await(50, Answered)
			j.none(NotSent, Refused, Lost)
		}
	})
}

func TestFailedSendsDoNotMixUpTimestamps(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		dropped, unroutable := netip.MustParseAddr("198.19.0.1"), netip.MustParseAddr("198.19.0.2")
		line.Sender.Nft(`table inet t { chain c { type filter hook output priority 0; ip daddr %v reject; }; }`, dropped)
		line.Sender.IP("route add unreachable %v", unroutable)
		var live []*Session
		var journals []*journal
		for i, addr := range []netip.Addr{line.RouterIn.V4, dropped, line.RouterOut.V4, unroutable, line.Receiver.V4} {
			journals = append(journals, &journal{t: t})
			if s := add(t, p, pings(addr), journals[i]); i%2 == 0 {
				live = append(live, s)
			}
		}
		for i, want := range map[int]error{1: syscall.EPERM, 3: syscall.EHOSTUNREACH} {
			if s := journals[i].await(30, NotSent)[0]; !errors.Is(s.Err, want) {
				t.Errorf("not sent: %v, want %v", s.Err, want)
			}
			journals[i].none(Sent)
		}
		live[0].shard.mu.Lock()
		defer live[0].shard.mu.Unlock()
		for i, s := range live {
			journals[2*i].none(NotSent)
			if r := s.ledger.newest(); !r.stamped || i > 0 && r.sent <= live[i-1].ledger.newest().sent {
				t.Errorf("%v has no timestamp of its own: %+v", s.addr, r)
			}
		}
	})
}

func TestWaitingForARPIsNotDelay(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		// The kernel now and then discards the probes that were waiting, which shows nothing.
		for newcomer, tries := line.RouterIn.V4.Next(), 0; tries < 5; newcomer, tries = newcomer.Next(), tries+1 {
			j := watch(t, p, pings(newcomer))
			j.await(60, Sent)
			line.RouterIn.IP("addr add %v/24 dev %s", newcomer, line.RouterIn.Name)
			waited := slices.DeleteFunc(j.await(50, Answered), func(s Sample) bool { return s.At-s.Sent < 200*time.Millisecond })
			if len(waited) > 0 {
				if rtt := medianRTT(waited); rtt > 100*time.Millisecond {
					t.Errorf("RTT %v for probes that waited for ARP", rtt)
				}
				return
			}
		}
		t.Error("no probe that waited for ARP was answered")
	})
}

func TestDeadNeighboursDoNotBlockALiveOne(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		for dead, i := line.RouterIn.V4.Next(), 0; i < 20; dead, i = dead.Next(), i+1 {
			watch(t, p, pings(dead))
		}
		j := watch(t, p, pings(line.Receiver.V4))
		j.await(700, Answered) // ARP gives up after 3 s
		j.none(NotSent, Lost, Dropped, Refused)
	})
}

func TestDeadNeighboursAtASlowInterval(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		slow := func(addr netip.Addr) *journal {
			to := pings(addr)
			to.Interval = 500 * time.Millisecond
			return watch(t, p, to)
		}
		j := slow(line.Receiver.V4)
		for dead, i := line.RouterIn.V4.Next(), 0; i < 250; dead, i = dead.Next(), i+1 {
			slow(dead)
		}
		j.await(8, Answered)
		j.none(NotSent, Lost, Dropped, Refused)
	})
}

func TestDropsInTheHostsOwnQueueAreLoss(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		line.Sender.Shape("200kbit", 20*time.Millisecond)
		to := pings(line.Receiver.V4)
		to.Timeout = time.Second
		j := watch(t, p, to)
		j.await(30, Lost)
		j.none(NotSent)
	})
}

func TestTheHostsOwnQueueIsDelay(t *testing.T) {
	onEachSocket(t, func(t *testing.T, line netlab.Line, p *Prober) {
		line.Sender.Shape("200kbit", time.Second)
		answered := watch(t, p, pings(line.Receiver.V4)).await(60, Answered)
		if rtt := answered[59].RTT; rtt < 50*time.Millisecond {
			t.Errorf("RTT %v behind a growing queue", rtt)
		}
	})
}
