package probe

import (
	"bytes"
	"slices"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// The offsets in an echo message. The header's own sequence number wraps every
// 328 s at the default interval, so the payload holds the whole tag.
const (
	echoChecksum = 2
	echoID       = 4
	echoSeq      = 6
	echoNumber   = 8
	echoToken    = 12
	echoPadding  = 20

	icmpHeaderSize = 8
)

// echo is the format of ICMP and ICMPv6 echoes.
type echo struct {
	blank      []byte
	replyType  byte
	paddingSum uint32
}

func newEcho(size int, v6 bool) *echo {
	e := &echo{blank: randomBytes(icmpHeaderSize + size), replyType: byte(ipv4.ICMPTypeEchoReply)}
	e.blank[0], e.blank[1] = byte(ipv4.ICMPTypeEcho), 0
	if v6 {
		e.blank[0], e.replyType = byte(ipv6.ICMPTypeEchoRequest), byte(ipv6.ICMPTypeEchoReply)
	}
	e.paddingSum = uint32(foldedSum(0, e.blank[echoPadding:]))
	return e
}

func (e *echo) template() []byte       { return slices.Clone(e.blank) }
func (e *echo) token(time.Time) uint64 { return random() }

func (e *echo) put(packet []byte, id uint16, t tag) {
	be.PutUint16(packet[echoChecksum:], 0)
	be.PutUint16(packet[echoID:], id)
	be.PutUint16(packet[echoSeq:], uint16(t.number))
	be.PutUint32(packet[echoNumber:], t.number)
	be.PutUint64(packet[echoToken:], t.token)
	// Only a raw IPv4 socket needs this; the others write their own over it.
	be.PutUint16(packet[echoChecksum:], ^foldedSum(e.paddingSum, packet[:echoPadding]))
}

func (e *echo) parseReply(packet []byte) (tag, time.Duration, bool) {
	t, ok := e.parseQuote(packet)
	return t, 0, ok && packet[0] == e.replyType && packet[1] == 0 &&
		be.Uint16(packet[echoSeq:]) == uint16(t.number) &&
		bytes.Equal(packet[echoPadding:], e.blank[echoPadding:])
}

func (e *echo) parseQuote(packet []byte) (tag, bool) {
	if len(packet) < echoPadding {
		return tag{}, false
	}
	return tag{number: be.Uint32(packet[echoNumber:]), token: be.Uint64(packet[echoToken:])}, true
}

// foldedSum adds data to a ones' complement sum (RFC 1071).
func foldedSum(sum uint32, data []byte) uint16 {
	for ; len(data) >= 2; data = data[2:] {
		sum += uint32(be.Uint16(data))
	}
	if len(data) == 1 {
		sum += uint32(data[0]) << 8
	}
	for sum > 0xffff {
		sum = sum>>16 + sum&0xffff
	}
	return uint16(sum)
}
