package probe

import (
	"crypto/rand"
	"encoding/binary"
	mathrand "math/rand/v2"
	"time"
)

// A format writes probes and recognises what comes back.
type format interface {
	// template returns a packet whose constant parts are filled in.
	template() []byte
	// token returns a token for a probe sent at the given wall time.
	token(wall time.Time) uint64
	// put completes a copy of the template. The id is the socket's.
	put(packet []byte, id uint16, t tag)
	// parseReply returns the tag of an intact reply, and the time for which the
	// far end says that it held the probe.
	parseReply(packet []byte) (t tag, held time.Duration, ok bool)
	// parseQuote returns the tag of a probe that an ICMP error quotes. Many
	// routers quote too little.
	parseQuote(packet []byte) (t tag, ok bool)
}

func newFormat(t Target) format {
	if t.Protocol == UDP {
		return newSTAMP(t.Size, t.Key)
	}
	return newEcho(t.Size, t.Addr.Addr().Is6())
}

var be = binary.BigEndian

// randomBytes fills padding, so that a link that compresses carries all of it.
func randomBytes(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

// random is the runtime's ChaCha8 generator, which is seeded by the kernel.
func random() uint64 { return mathrand.Uint64() }
