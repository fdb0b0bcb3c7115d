package stamp

import (
	"fmt"
	"net"
	"net/netip"
	"testing"

	"golang.org/x/sys/unix"

	"probe/internal/netlab"
	"probe/probe/internal/mmsg"
)

// link returns a reflector on every address of one host, and a client on its neighbour.
func link(t *testing.T) (r *Reflector, c client, near, far netlab.Interface) {
	lab := netlab.New(t)
	near, far = lab.Link(lab.Host("sender"), lab.Host("reflector"))
	far.Do(func() (err error) { r, err = Listen(":862", Policy{}); return err })
	near.Do(func() error { c = newClient(t, ":0"); return nil })
	return serve(t, r), c, near, far
}

func (c client) control(f func(fd int) error) {
	raw, err := c.SyscallConn()
	check(c.t, err)
	check(c.t, raw.Control(func(fd uintptr) { check(c.t, f(int(fd))) }))
}

// zone is by number, since Go would look a name up outside the namespace.
func zone(i netlab.Interface) (index string) {
	i.Do(func() error {
		link, err := net.InterfaceByName(i.Name)
		if err == nil {
			index = fmt.Sprint(link.Index)
		}
		return err
	})
	return index
}

func TestAnswersFromTheAddressAskedInItsClass(t *testing.T) {
	const expedited, congestionExperienced, ttl = 46 << 2, 3, 17
	_, c, near, far := link(t)
	near.RouteVia(far)
	far.IP("route add local %s dev lo", netlab.Many)
	far.IP("route add local fd00:99::/64 dev lo")
	far.IP("address add fe80::99/64 dev %s", far.Name)
	c.control(func(fd int) error {
		check(t, unix.SetsockoptInt(fd, unix.SOL_IP, unix.IP_TOS, expedited|congestionExperienced))
		check(t, unix.SetsockoptInt(fd, unix.SOL_IPV6, unix.IPV6_TCLASS, expedited|congestionExperienced))
		check(t, unix.SetsockoptInt(fd, unix.SOL_IP, unix.IP_TTL, ttl))
		check(t, unix.SetsockoptInt(fd, unix.SOL_IPV6, unix.IPV6_UNICAST_HOPS, ttl))
		return configure(fd, true)
	})
	codec := NewCodec(nil)
	for _, addr := range []netip.Addr{
		far.V4, netip.MustParseAddr("198.19.3.4"),
		far.V6, netip.MustParseAddr("fd00:99::34"),
		far.LinkLocal.WithZone(zone(near)), netip.MustParseAddr("fe80::99").WithZone(zone(near)),
	} {
		c.send(netip.AddrPortFrom(addr, 862), request(codec, 512))
		control := make([]byte, controlSize)
		n, controlLen, _, from, err := c.ReadMsgUDPAddrPort(c.buffer, control)
		if err != nil {
			t.Fatalf("%v: %v", addr, err)
		}
		got, _ := codec.ParseReply(c.buffer[:n])
		tos := readArrival(&mmsg.Message{Control: control[:controlLen]}).tos
		if from.Addr().Unmap().WithZone("") != addr.WithZone("") || tos != expedited || got.TTL != ttl {
			t.Errorf("%v was answered from %v with TOS %#x, and saw a TTL of %d", addr, from, tos, got.TTL)
		}
	}
}

func TestBroadcastsAreNotAnswered(t *testing.T) {
	r, c, near, _ := link(t)
	for _, addr := range []string{"198.18.1.255", "ff02::1%" + zone(near)} {
		c.send(netip.AddrPortFrom(netip.MustParseAddr(addr), 862), request(NewCodec(nil), 44))
	}
	if got := settled(t, r, 2); got[NotRequest].Packets != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestOutlivesAReplyThatCannotBeSent(t *testing.T) {
	r, c, _, far := link(t)
	far.Nft("table inet t { chain c { type filter hook output priority 0; udp length 52 drop; }; }")
	c.send(netip.AddrPortFrom(far.V4, 862), request(NewCodec(nil), 44))
	c.send(netip.AddrPortFrom(far.V4, 862), request(NewCodec(nil), 512))
	if size, got := len(c.receive()), settled(t, r, 2); size != 512 || got[NotSent].Packets != 1 {
		t.Errorf("got %d bytes and %+v", size, got)
	}
}
