package stamp

import (
	"net/netip"

	"probe/probe/internal/mmsg"
)

// An Outcome is what became of a packet that was sent to a Reflector.
type Outcome uint8

// The outcomes. To the sender, all but Answered look like loss on the path.
const (
	Answered   Outcome = iota
	OverRate           // its source was over the Policy's Rate
	NotAllowed         // its source is in none of the Policy's networks
	WrongKey           // it was not authenticated with one of the Policy's keys
	NotRequest         // it was too short, a reply, of another protocol, or a broadcast
	NotSent            // the kernel refused the reply
	Overflowed         // the socket's receive buffer had no room for it
)

// A Count tells of the packets that had one Outcome.
type Count struct {
	Packets uint64
	// Latest is the last one's source. It is not known for Overflowed.
	Latest netip.Addr
}

// Stats has a Count for each Outcome.
type Stats [Overflowed + 1]Count

// Stats returns the counts since Listen. It may be called at any time.
func (r *Reflector) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Once the socket is closed, the last reading stands.
	_ = r.raw.Control(func(fd uintptr) {
		overflowed := &r.stats[Overflowed].Packets
		*overflowed += uint64(mmsg.ReadBuffers(int(fd)).Drops - uint32(*overflowed))
	})
	return r.stats
}
