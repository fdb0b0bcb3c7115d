package probe

import (
	"bytes"
	"slices"
	"testing"

	"golang.org/x/net/icmp"
	"golang.org/x/net/ipv4"
)

var someTag = tag{number: 0x1_0002, token: 0x0123456789abcdef}

func TestEchoesAreWhatXNetWouldWrite(t *testing.T) {
	for _, size := range []int{minSizeICMP, 17, 512, MaxSize} {
		e := newEcho(size, false)
		packet := e.template()
		e.put(packet, 7, someTag)
		message := icmp.Message{Type: ipv4.ICMPTypeEcho, Body: &icmp.Echo{ID: 7, Seq: 2, Data: packet[icmpHeaderSize:]}}
		if want, err := message.Marshal(nil); err != nil || !bytes.Equal(packet, want) {
			t.Errorf("size %d: header % x, want % x (%v)", size, packet[:8], want[:8], err)
		}
	}
}

func TestAnAlteredEchoNeverMatches(t *testing.T) {
	e := newEcho(64, false)
	reply := e.template()
	e.put(reply, 7, someTag)
	matches := func(packet []byte) bool { got, _, ok := e.parseReply(packet); return ok && got == someTag }
	if matches(reply) {
		t.Error("a request passed for a reply")
	}
	if reply[0] = e.replyType; !matches(reply) {
		t.Fatal("the true reply does not match")
	}
	for i := range reply {
		altered := slices.Clone(reply)
		altered[i] ^= 0x10
		// The kernel deals with the checksum and the id, which a NAT rewrites.
		if matches(altered) != (echoChecksum <= i && i < echoSeq) || matches(reply[:i]) {
			t.Errorf("byte %d is not checked", i)
		}
	}
}

func FuzzReply(f *testing.F) {
	formats := []format{newEcho(64, false), newEcho(64, true), newSTAMP(44, nil), newSTAMP(64, nil), newSTAMP(128, []byte("k"))}
	for _, format := range formats {
		packet := format.template()
		format.put(packet, 1, someTag)
		f.Add(packet)
	}
	f.Fuzz(func(t *testing.T, packet []byte) {
		for _, format := range formats {
			format.parseQuote(packet)
			if _, _, ok := format.parseReply(packet); ok && len(packet) < 41 {
				t.Errorf("%T took %d bytes for a reply", format, len(packet))
			}
		}
	})
}

func FuzzRawError(f *testing.F) {
	f.Add(append([]byte{3, 1, 0, 0, 0, 0, 0, 0, 0x45}, make([]byte, 60)...))
	f.Fuzz(func(t *testing.T, packet []byte) {
		for _, v6 := range []bool{false, true} {
			for _, message := range [][]byte{packet, skipIPv4Header(packet)} {
				if to, _, cause := parseRawError(v6, message); cause != nil && to.Is6() != v6 {
					t.Errorf("%v about %v", cause, to)
				}
			}
		}
	})
}
