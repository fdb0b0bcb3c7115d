package mmsg

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// An Addr is a struct sockaddr_in or sockaddr_in6.
type Addr [unix.SizeofSockaddrInet6]byte

// NewAddr returns the kernel's form of an address. Scope is the interface index
// of a link-local IPv6 address, and stands in for its zone.
func NewAddr(addr netip.AddrPort, scope uint32) (a Addr) {
	binary.BigEndian.PutUint16(a[2:], addr.Port())
	if addr.Addr().Is4() {
		binary.NativeEndian.PutUint16(a[:], unix.AF_INET)
		*(*[4]byte)(a[4:]) = addr.Addr().As4()
		return a
	}
	binary.NativeEndian.PutUint16(a[:], unix.AF_INET6)
	*(*[16]byte)(a[8:]) = addr.Addr().As16()
	binary.NativeEndian.PutUint32(a[24:], scope)
	return a
}

// AddrPort returns the address without its zone.
func (a *Addr) AddrPort() netip.AddrPort {
	port := binary.BigEndian.Uint16(a[2:])
	if a.is4() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])), port)
}

func (a *Addr) is4() bool { return binary.NativeEndian.Uint16(a[:]) == unix.AF_INET }

func (a *Addr) size() uint32 {
	if a.is4() {
		return unix.SizeofSockaddrInet4
	}
	return unix.SizeofSockaddrInet6
}
