package stamp

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"probe/probe/internal/mmsg"
)

const (
	// socketBuffer holds some 6,000 probes: 60 ms of 500 targets, or 30 s of one.
	socketBuffer = 4 << 20
	// controlSize holds all that configure asks for about one packet.
	controlSize = 256
	ecnBits     = 0x03
)

func listen(address string) (*net.UDPConn, syscall.RawConn, error) {
	// The options are set before the socket is bound, so that they cover its first packet.
	config := net.ListenConfig{Control: func(network, _ string, raw syscall.RawConn) (err error) {
		closed := raw.Control(func(fd uintptr) { err = configure(int(fd), network == "udp6") })
		return errors.Join(closed, err)
	}}
	packetConn, err := config.ListenPacket(context.Background(), "udp", address)
	if err != nil {
		return nil, nil, err
	}
	conn := packetConn.(*net.UDPConn)
	raw, _ := conn.SyscallConn() // it fails only for a nil conn
	// IPv6 needs this to answer from an address that is ours only by a local
	// route. Set any earlier, it would let a mistyped address be bound.
	_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.SOL_IP, unix.IP_FREEBIND, 1) })
	return conn, raw, nil
}

func configure(fd int, ipv6 bool) error {
	// An IPv6 socket takes IPv4 packets too, and describes them by IPv4's options.
	options := [][2]int{
		{unix.SOL_SOCKET, unix.SO_TIMESTAMPNS},
		{unix.SOL_IP, unix.IP_PKTINFO}, {unix.SOL_IP, unix.IP_RECVTTL}, {unix.SOL_IP, unix.IP_RECVTOS},
	}
	if ipv6 {
		options = append(options, [][2]int{
			{unix.SOL_IPV6, unix.IPV6_RECVPKTINFO}, {unix.SOL_IPV6, unix.IPV6_RECVHOPLIMIT}, {unix.SOL_IPV6, unix.IPV6_RECVTCLASS},
		}...)
	}
	for _, o := range options {
		if err := unix.SetsockoptInt(fd, o[0], o[1], 1); err != nil {
			return os.NewSyscallError("setsockopt", err)
		}
	}
	// The kernel caps the first two at its sysctls, and grants the others only to CAP_NET_ADMIN.
	for _, buffer := range []int{unix.SO_RCVBUF, unix.SO_SNDBUF, unix.SO_RCVBUFFORCE, unix.SO_SNDBUFFORCE} {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, buffer, socketBuffer)
	}
	return nil
}

// An arrival is what the kernel tells of a packet.
type arrival struct {
	time      Timestamp
	to        netip.Addr
	link      uint32 // the interface, where only it makes the address unique
	broadcast bool   // or multicast
	ttl, tos  uint8
}

func readArrival(m *mmsg.Message) (a arrival) {
	type kind struct{ level, name int32 }
	for header, data := range m.Controls() {
		switch (kind{header.Level, header.Type}) {
		case kind{unix.SOL_SOCKET, unix.SCM_TIMESTAMPNS}:
			t := mmsg.As[unix.Timespec](data)
			a.time = NewTimestamp(time.Unix(t.Unix()))
		case kind{unix.SOL_IP, unix.IP_PKTINFO}:
			info := mmsg.As[unix.Inet4Pktinfo](data)
			a.to, a.broadcast = netip.AddrFrom4(info.Addr), info.Addr != info.Spec_dst
		case kind{unix.SOL_IPV6, unix.IPV6_PKTINFO}:
			info := mmsg.As[unix.Inet6Pktinfo](data)
			if to := netip.AddrFrom16(info.Addr); !to.Is4In6() {
				a.to, a.broadcast = to, to.IsMulticast()
				if to.IsLinkLocalUnicast() {
					a.link = info.Ifindex
				}
			}
		case kind{unix.SOL_IP, unix.IP_TTL}, kind{unix.SOL_IPV6, unix.IPV6_HOPLIMIT}:
			a.ttl = uint8(mmsg.As[int32](data))
		case kind{unix.SOL_IP, unix.IP_TOS}:
			a.tos = mmsg.As[uint8](data)
		case kind{unix.SOL_IPV6, unix.IPV6_TCLASS}:
			a.tos = uint8(mmsg.As[int32](data))
		}
	}
	return a
}

// appendReplyControl sends a reply from the address that was asked, and in the
// request's class, so that both directions measure the same queues. The ECN
// bits are cleared: a reflector does not slow down when it is marked.
func (a *arrival) appendReplyControl(control []byte) []byte {
	class := int32(a.tos &^ ecnBits)
	if a.to.Is4() {
		control = mmsg.AppendControl(control, unix.SOL_IP, unix.IP_PKTINFO, unix.Inet4Pktinfo{Spec_dst: a.to.As4()})
		return mmsg.AppendControl(control, unix.SOL_IP, unix.IP_TOS, class)
	}
	control = mmsg.AppendControl(control, unix.SOL_IPV6, unix.IPV6_PKTINFO, unix.Inet6Pktinfo{Addr: a.to.As16(), Ifindex: a.link})
	return mmsg.AppendControl(control, unix.SOL_IPV6, unix.IPV6_TCLASS, class)
}
