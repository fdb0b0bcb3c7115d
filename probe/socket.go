package probe

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"probe/probe/internal/mmsg"
)

const (
	// Sends are stamped as they enter the interface's queue. A stamp from the
	// driver would hide congestion in this host's own uplink.
	stampFlags = unix.SOF_TIMESTAMPING_TX_SCHED | unix.SOF_TIMESTAMPING_RX_SOFTWARE |
		unix.SOF_TIMESTAMPING_SOFTWARE | unix.SOF_TIMESTAMPING_OPT_TSONLY

	// The receive buffer holds a shard's replies through a stall of the process,
	// if net.core.rmem_max allows that much.
	receiveBuffer = 2 << 20
	// sendBuffer is net.core.wmem_max's default, so that it is the same on all hosts.
	sendBuffer = 208 << 10
)

// A socket is a kernel socket and what is known of it.
type socket struct {
	fd  int
	raw bool
	id  uint16 // the ICMP id of a raw socket, or the STAMP session

	opened, lastSend time.Duration
	spare            bool // it is for targets that clog a send buffer

	// counter is the number that the kernel will give the next send's timestamp.
	counter uint32
	// reportsRead says that the error queue has been read in this step.
	reportsRead bool
	// unstamped are the latest probes that had no timestamp when they were sent,
	// which is the mark of waiting for ARP or neighbour discovery.
	unstamped ring[unstamped]

	buffers mmsg.Buffers // as of the last step
}

// An unstamped is a probe, and the number that its timestamp will have.
type unstamped struct {
	session         *Session // nil once the timestamp has come
	number, counter uint32
}

// A permissionError says what to run to be allowed something.
type permissionError string

func (e permissionError) Error() string { return string(e) }
func (permissionError) Unwrap() error   { return os.ErrPermission }

func needsRaw(what, alternative string) error {
	program, _ := os.Executable()
	return permissionError(fmt.Sprintf("no permission to %s: run %s`sudo setcap cap_net_raw+ep %s`", what, alternative, program))
}

func openSocket(k kind) (*socket, error) {
	s := &socket{id: uint16(1 + random()%0xffff)} // STAMP forbids session 0
	if err := s.create(k); err != nil {
		return nil, err
	}
	if err := s.configure(k); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) create(k kind) (err error) {
	const flags = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC
	family, protocol := unix.AF_INET, unix.IPPROTO_ICMP
	if k.v6 {
		family, protocol = unix.AF_INET6, unix.IPPROTO_ICMPV6
	}
	if k.protocol == UDP {
		protocol = unix.IPPROTO_UDP
	}
	s.fd, err = unix.Socket(family, unix.SOCK_DGRAM|flags, protocol)
	if k.protocol == ICMP && err != nil {
		s.raw = true
		s.fd, err = unix.Socket(family, unix.SOCK_RAW|flags, protocol)
		if errors.Is(err, os.ErrPermission) {
			return needsRaw("send ICMP", "`sudo sysctl -w net.ipv4.ping_group_range='0 2147483647'` or ")
		}
	}
	return os.NewSyscallError("socket", err)
}

func (s *socket) configure(k kind) error {
	level, class, errorQueue := unix.SOL_IP, unix.IP_TOS, unix.IP_RECVERR
	if k.v6 {
		level, class, errorQueue = unix.SOL_IPV6, unix.IPV6_TCLASS, unix.IPV6_RECVERR
	}
	err := errors.Join(
		unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_RCVBUF, receiveBuffer),
		unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_SNDBUF, sendBuffer),
		unix.SetsockoptInt(s.fd, level, class, int(k.DSCP)<<2),
		s.restartCounter(),
	)
	// A raw socket's error queue would get every other process's ICMP errors too,
	// so it reads its own through its filter.
	if s.raw {
		err = errors.Join(err, s.filter(k.v6))
	} else {
		err = errors.Join(err, unix.SetsockoptInt(s.fd, level, errorQueue, 1))
	}
	if err != nil {
		return os.NewSyscallError("setsockopt", err)
	}
	return s.steer(k.Route)
}

func (s *socket) steer(r Route) error {
	if r.Mark != 0 {
		if unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_MARK, int(r.Mark)) != nil {
			return needsRaw("set a firewall mark (before Linux 5.17 that takes cap_net_admin too)", "")
		}
	}
	if r.Interface != "" {
		if err := unix.BindToDevice(s.fd, r.Interface); errors.Is(err, os.ErrPermission) {
			return needsRaw("bind to an interface", "")
		} else if err != nil {
			return fmt.Errorf("interface %s: %w", r.Interface, err)
		}
	}
	if r.Source.IsValid() {
		if err := s.bind(r.Source.Unmap()); err != nil {
			return fmt.Errorf("source %v: %w", r.Source, err)
		}
	}
	return nil
}

func (s *socket) bind(source netip.Addr) error {
	if source.Is4() {
		return unix.Bind(s.fd, &unix.SockaddrInet4{Addr: source.As4()})
	}
	scope, err := scopeOf(source)
	if err != nil {
		return err
	}
	return unix.Bind(s.fd, &unix.SockaddrInet6{Addr: source.As16(), ZoneId: scope})
}

// restartCounter numbers send timestamps from zero again. Whether a failed send
// uses up a number depends on the failure and on the kernel.
func (s *socket) restartCounter() error {
	s.counter = 0
	return errors.Join(
		unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPING, stampFlags),
		unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPING, stampFlags|unix.SOF_TIMESTAMPING_OPT_ID),
	)
}

func (s *socket) close() { _ = unix.Close(s.fd) }

// scopeOf returns the index of the interface that addr's zone names, or 0.
func scopeOf(addr netip.Addr) (uint32, error) {
	if addr.Zone() == "" {
		return 0, nil
	}
	if index, err := strconv.ParseUint(addr.Zone(), 10, 32); err == nil {
		return uint32(index), nil
	}
	link, err := net.InterfaceByName(addr.Zone())
	if err != nil {
		return 0, fmt.Errorf("interface %s: %w", addr.Zone(), unix.ENODEV)
	}
	return uint32(link.Index), nil
}
