package probe

import (
	"net/netip"
	"time"
)

// Protocol is the kind of packet that a probe is.
type Protocol uint8

// The protocols.
const (
	ICMP Protocol = iota // echo requests
	UDP                  // STAMP, which TWAMP-light reflectors and echo servers also answer
)

func (p Protocol) String() string {
	if p == UDP {
		return "udp"
	}
	return "icmp"
}

// A Target is an address and the way to probe it.
type Target struct {
	Protocol Protocol
	// Addr is where probes go. ICMP ignores the port.
	Addr netip.AddrPort
	// Interval is the time between probes, MinInterval or more.
	Interval time.Duration
	// Timeout is how long a reply may take before its probe is Lost.
	Timeout time.Duration
	// Size is the payload in bytes, as ping -s counts them.
	Size int
	// Key selects STAMP's authenticated mode.
	Key []byte
	Route
}

// A Route holds the socket options that steer a probe. The zero value leaves
// every choice to the kernel.
type Route struct {
	Source    netip.Addr
	Interface string // an interface or a VRF
	Mark      uint32
	DSCP      uint8
}
