package stamp

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
)

// A Request is what a sender puts in a probe.
type Request struct {
	Seq     uint32
	Time    Timestamp
	Session uint16
}

// A Reply is a reflector's answer.
type Reply struct {
	// Request is echoed. A TWAMP-light reflector leaves its Session zero.
	Request
	// Received and Sent are read from the reflector's clock.
	Received, Sent Timestamp
	// TTL is the TTL or hop limit with which the request arrived.
	TTL uint8
}

// The reasons for which a packet does not parse.
var (
	ErrShort      = errors.New("too short for a STAMP packet")
	ErrHMAC       = errors.New("wrong HMAC")
	ErrNotRequest = errors.New("not a STAMP request")
)

// A layout gives the offsets of a packet's fields. Requests end at session, and
// are zero from received on. Both kinds start with a sequence number.
type layout struct {
	time, estimate, session               int
	received                              int
	senderSeq, senderTime, senderEstimate int
	ttl                                   int
	size, shortestReply                   int
}

// RFC 8762, sections 4.2 and 4.3. TWAMP-light's reply ends with the TTL.
var (
	open = layout{
		time: 4, estimate: 12, session: 14, received: 16,
		senderSeq: 24, senderTime: 28, senderEstimate: 36, ttl: 40,
		size: 44, shortestReply: 41,
	}
	authenticated = layout{
		time: 16, estimate: 24, session: 26, received: 32,
		senderSeq: 48, senderTime: 64, senderEstimate: 72, ttl: 80,
		size: 112, shortestReply: 112,
	}
)

const (
	signedSize = 96 // what the HMAC covers
	macSize    = 16

	// errorEstimate claims no more than an unsynchronised clock that is good to
	// a second (scale 32, multiplier 1), since a round trip needs no more.
	errorEstimate = 32<<8 | 1
	// ptpFormat is the error estimate's Z bit.
	ptpFormat = 1 << 14
)

var be = binary.BigEndian

// A Codec reads and writes packets without allocating. It is not safe for
// concurrent use.
type Codec struct {
	layout
	mac hash.Hash // nil without a key
	sum [sha256.Size]byte
}

// NewCodec returns a Codec for the authenticated mode, or for the
// unauthenticated mode if key is empty.
func NewCodec(key []byte) *Codec {
	if len(key) == 0 {
		return &Codec{layout: open}
	}
	return &Codec{layout: authenticated, mac: hmac.New(sha256.New, key)}
}

// Size is the length of the base packet: 44 bytes, or 112 with a key. The
// methods that write a packet need at least that much.
func (c *Codec) Size() int { return c.size }

// PutRequest writes r as the base packet, and leaves what follows it alone.
func (c *Codec) PutRequest(packet []byte, r Request) {
	clear(packet[:c.size])
	be.PutUint32(packet, r.Seq)
	be.PutUint64(packet[c.time:], uint64(r.Time))
	be.PutUint16(packet[c.estimate:], errorEstimate)
	be.PutUint16(packet[c.session:], r.Session)
	c.sign(packet)
}

// PutReply writes r as the base packet, and leaves what follows it alone.
func (c *Codec) PutReply(packet []byte, r Reply) { c.putReply(packet, r, errorEstimate) }

func (c *Codec) putReply(packet []byte, r Reply, senderEstimate uint16) {
	clear(packet[:c.size])
	be.PutUint32(packet, r.Seq) // a stateless reflector has no count of its own
	be.PutUint64(packet[c.time:], uint64(r.Sent))
	be.PutUint16(packet[c.estimate:], errorEstimate)
	be.PutUint16(packet[c.session:], r.Session)
	be.PutUint64(packet[c.received:], uint64(r.Received))
	be.PutUint32(packet[c.senderSeq:], r.Seq)
	be.PutUint64(packet[c.senderTime:], uint64(r.Time))
	be.PutUint16(packet[c.senderEstimate:], senderEstimate)
	packet[c.ttl] = r.TTL
	c.sign(packet)
}

// ParseRequest reads a request. Nothing in STAMP marks a packet as a reply, so
// one with anything where a reply has its times is refused as ErrNotRequest:
// answering it could start an endless exchange.
func (c *Codec) ParseRequest(packet []byte) (Request, error) {
	if err := c.verify(packet, c.size); err != nil {
		return Request{}, err
	}
	if be.Uint64(packet[c.received:])|be.Uint64(packet[c.senderTime:]) != 0 {
		return Request{}, ErrNotRequest
	}
	return Request{
		Seq:     be.Uint32(packet),
		Time:    Timestamp(be.Uint64(packet[c.time:])),
		Session: be.Uint16(packet[c.session:]),
	}, nil
}

// ParseReply reads the reply of a STAMP or TWAMP-light reflector. The caller
// must match its Request with one that was sent.
func (c *Codec) ParseReply(packet []byte) (Reply, error) {
	if err := c.verify(packet, c.shortestReply); err != nil {
		return Reply{}, err
	}
	r := Reply{
		Request: Request{
			Seq:     be.Uint32(packet[c.senderSeq:]),
			Time:    Timestamp(be.Uint64(packet[c.senderTime:])),
			Session: be.Uint16(packet[c.session:]),
		},
		Received: Timestamp(be.Uint64(packet[c.received:])),
		Sent:     Timestamp(be.Uint64(packet[c.time:])),
		TTL:      packet[c.ttl],
	}
	if be.Uint16(packet[c.estimate:])&ptpFormat != 0 {
		r.Received, r.Sent = r.Received.fromPTP(), r.Sent.fromPTP()
	}
	return r, nil
}

func (c *Codec) sign(packet []byte) {
	if c.mac != nil {
		copy(packet[signedSize:], c.digest(packet))
	}
}

func (c *Codec) verify(packet []byte, shortest int) error {
	switch {
	case len(packet) < shortest:
		return ErrShort
	case c.mac != nil && !hmac.Equal(packet[signedSize:c.size], c.digest(packet)):
		return ErrHMAC
	}
	return nil
}

func (c *Codec) digest(packet []byte) []byte {
	c.mac.Reset()
	c.mac.Write(packet[:signedSize])
	return c.mac.Sum(c.sum[:0])[:macSize]
}
