package probe

import (
	"errors"
	"fmt"
	"net/netip"
	"time"
)

// Limits on a Target.
const (
	MinInterval = time.Millisecond
	// MaxTimeout bounds the memory kept for probes in flight.
	MaxTimeout = time.Minute
	// MaxSize fills the largest IPv4 packet.
	MaxSize = 65507
	MaxDSCP = 63
)

// The smallest payloads that hold what a reply is matched by.
const (
	minSizeICMP          = 16
	minSizeSTAMP         = 44
	minSizeAuthenticated = 112
)

var broadcast = netip.AddrFrom4([4]byte{255, 255, 255, 255})

// Validate reports the first setting with which t cannot be probed. It accepts
// a zero Addr, so that settings can be checked before a name is resolved.
func (t Target) Validate() error {
	minSize, kind := minSizeICMP, "an ICMP probe"
	switch {
	case t.Protocol == UDP && len(t.Key) > 0:
		minSize, kind = minSizeAuthenticated, "an authenticated UDP probe"
	case t.Protocol == UDP:
		minSize, kind = minSizeSTAMP, "a UDP probe"
	case len(t.Key) > 0:
		return errors.New("a key needs a udp:// target: ICMP has no authentication")
	}
	addr := t.Addr.Addr().Unmap()
	switch {
	case t.Interval < MinInterval:
		return fmt.Errorf("interval %v is under the least, %v", t.Interval, MinInterval)
	case t.Timeout <= 0 || t.Timeout > MaxTimeout:
		return fmt.Errorf("timeout %v must be above 0 and at most %v", t.Timeout, MaxTimeout)
	case t.Size < minSize || t.Size > MaxSize:
		return fmt.Errorf("size %d cannot be sent: %s takes %d to %d bytes", t.Size, kind, minSize, MaxSize)
	case t.DSCP > MaxDSCP:
		return fmt.Errorf("dscp %d is over %d", t.DSCP, MaxDSCP)
	case !addr.IsValid():
		return nil
	case addr.IsUnspecified() || addr.IsMulticast() || addr == broadcast:
		return fmt.Errorf("%v is not the address of one host", addr)
	case addr.Is6() && addr.IsLinkLocalUnicast() && addr.Zone() == "" && t.Interface == "":
		return fmt.Errorf("%v is link-local: name its interface, as in %[1]v%%eth0", addr)
	case t.Protocol == UDP && t.Addr.Port() == 0:
		return errors.New("a UDP target needs a port from 1 to 65535")
	case t.Source.IsValid() && t.Source.Unmap().Is4() != addr.Is4():
		return fmt.Errorf("source %v and target %v are of different IP versions", t.Source, addr)
	}
	return nil
}

// PacketSize is the size of one probe as an IP packet. A target that has no
// address yet counts as IPv6, the larger.
func (t Target) PacketSize() int {
	const ipv4Header, ipv6Header, icmpOrUDPHeader = 20, 40, 8
	if t.Addr.Addr().Unmap().Is4() {
		return ipv4Header + icmpOrUDPHeader + t.Size
	}
	return ipv6Header + icmpOrUDPHeader + t.Size
}
