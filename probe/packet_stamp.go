package probe

import (
	"bytes"
	"slices"
	"time"

	"probe/probe/stamp"
)

// nonceBits are the timestamp's lowest, up to 15 µs, which are made random: a
// TWAMP-light reflector echoes nothing else that could hold a nonce.
const nonceBits = 1<<16 - 1

// stampFormat is the format of UDP probes.
type stampFormat struct {
	codec         *stamp.Codec
	authenticated bool
	blank         []byte
	scratch       []byte
}

func newSTAMP(size int, key []byte) *stampFormat {
	f := &stampFormat{codec: stamp.NewCodec(key), authenticated: len(key) > 0, blank: make([]byte, size)}
	f.codec.Pad(f.blank)
	f.scratch = make([]byte, f.codec.Size())
	return f
}

func (f *stampFormat) template() []byte { return slices.Clone(f.blank) }

func (f *stampFormat) token(wall time.Time) uint64 {
	return uint64(stamp.NewTimestamp(wall))&^nonceBits | random()&nonceBits
}

func (f *stampFormat) put(packet []byte, id uint16, t tag) {
	f.codec.PutRequest(packet, stamp.Request{Seq: t.number, Time: stamp.Timestamp(t.token), Session: id})
}

func (f *stampFormat) parseReply(packet []byte) (tag, time.Duration, bool) {
	// Anyone on the path could echo a probe, so with a key an echo is no reply.
	if !f.authenticated {
		if request, err := f.codec.ParseRequest(packet); err == nil {
			return tagOf(request), 0, f.isEcho(packet, request)
		}
	}
	reply, err := f.codec.ParseReply(packet)
	if err != nil || !f.paddingIntact(packet) {
		return tag{}, 0, false
	}
	if reply.Received == 0 || reply.Sent == 0 {
		return tagOf(reply.Request), 0, true
	}
	return tagOf(reply.Request), reply.Sent.Sub(reply.Received), true
}

// isEcho reports whether packet is, to the byte, what was sent as request.
func (f *stampFormat) isEcho(packet []byte, request stamp.Request) bool {
	base := len(f.scratch)
	f.codec.PutRequest(f.scratch, request)
	return bytes.Equal(packet[:base], f.scratch) && bytes.Equal(packet[base:], f.blank[base:])
}

// paddingIntact checks the padding of a reply that kept our TLV's type and
// length. TWAMP-light knows no TLVs, and pads with what and how much it likes.
func (f *stampFormat) paddingIntact(packet []byte) bool {
	typeAt, valueAt := f.codec.Size()+1, f.codec.Size()+4
	if min(len(packet), len(f.blank)) < valueAt || !bytes.Equal(packet[typeAt:valueAt], f.blank[typeAt:valueAt]) {
		return true
	}
	return bytes.Equal(packet[valueAt:], f.blank[valueAt:])
}

func (f *stampFormat) parseQuote(packet []byte) (tag, bool) {
	request, err := f.codec.ParseRequest(packet)
	return tagOf(request), err == nil
}

func tagOf(r stamp.Request) tag { return tag{number: r.Seq, token: uint64(r.Time)} }
