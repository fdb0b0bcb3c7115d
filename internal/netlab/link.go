package netlab

import (
	"fmt"
	"net"
	"net/netip"
	"time"
)

// An Interface is one end of a link.
type Interface struct {
	*Host
	Name string
	// V4 is in a /24 of the benchmarking range 198.18.0.0/16, V6 in a unique
	// local /64. LinkLocal has no zone.
	V4, V6, LinkLocal netip.Addr
}

// Link joins two hosts with a veth pair, and returns once it carries packets.
// Both ends of a Lab's nth link are named vethN; a's addresses end in 1 and b's in 2.
func (l *Lab) Link(a, b *Host) (Interface, Interface) {
	l.Helper()
	l.links++
	name := fmt.Sprintf("veth%d", l.links)
	// The kernel acts on a new carrier at once only if the ends' indexes differ.
	index := 100 + 2*int(l.links)
	a.IP("link add %s index %d type veth peer name %[1]s index %[3]d netns %s", name, index, index+1, b.path())
	end := func(h *Host, n byte) Interface {
		i := Interface{
			Host:      h,
			Name:      name,
			V4:        netip.AddrFrom4([4]byte{198, 18, l.links, n}),
			V6:        netip.AddrFrom16([16]byte{0: 0xfd, 3: l.links, 15: n}),
			LinkLocal: netip.AddrFrom16([16]byte{0: 0xfe, 1: 0x80, 15: n}),
		}
		h.IP("address add %v/24 dev %s", i.V4, name)
		h.IP("address add %v/64 dev %s", i.V6, name)
		h.IP("address add %v/64 dev %s", i.LinkLocal, name)
		h.IP("link set %s addrgenmode none up", name)
		return i
	}
	near, far := end(a, 1), end(b, 2)
	near.awaitCarrier()
	far.awaitCarrier()
	return near, far
}

func (i Interface) awaitCarrier() {
	i.lab.Helper()
	i.Do(func() error {
		for range 1000 {
			if link, err := net.InterfaceByName(i.Name); err != nil || link.Flags&net.FlagRunning != 0 {
				return err
			}
			time.Sleep(10 * time.Millisecond)
		}
		return fmt.Errorf("%s has no carrier", i.Name)
	})
}

// Shape limits what leaves by i to a rate, such as "10mbit", behind a queue
// that drops what would wait longer than depth.
func (i Interface) Shape(rate string, depth time.Duration) {
	i.lab.Helper()
	i.Run("tc", "qdisc", "replace", "dev", i.Name, "root", "tbf",
		"rate", rate, "burst", "4kb", "latency", fmt.Sprintf("%dus", depth.Microseconds()))
}

// RouteVia sets h's default routes, for IPv4 and IPv6, to a neighbour.
func (h *Host) RouteVia(gateway Interface) {
	h.lab.Helper()
	h.IP("route replace default via %v", gateway.V4)
	h.IP("-6 route replace default via %v", gateway.V6)
}

// A Line is three hosts in a row:
//
//	Sender ── RouterIn, RouterOut ── Receiver
type Line struct {
	Sender, RouterIn, RouterOut, Receiver Interface
}

// Line adds three hosts, routed for IPv4 and IPv6. The receiver also answers
// for every address in Many.
func (l *Lab) Line() Line {
	l.Helper()
	var n Line
	router := l.Host("router")
	router.Sysctl("net.ipv4.ip_forward", "1")
	router.Sysctl("net.ipv6.conf.all.forwarding", "1")
	n.Sender, n.RouterIn = l.Link(l.Host("sender"), router)
	n.RouterOut, n.Receiver = l.Link(router, l.Host("receiver"))
	n.Sender.RouteVia(n.RouterIn)
	n.Receiver.RouteVia(n.RouterOut)
	n.Receiver.IP("route add local %s dev lo", Many)
	router.IP("route add %s via %v", Many, n.Receiver.V4)
	return n
}

// Many is a range for a host that stands for many targets.
const Many = "198.19.0.0/16"
