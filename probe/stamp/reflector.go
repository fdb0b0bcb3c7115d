package stamp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"probe/probe/internal/mmsg"
)

const (
	// DefaultRate has room for 125 targets at 5 ms, or 25 at 1 ms, between the
	// same two addresses.
	DefaultRate = 25_000
	// MaxRate is more than a reflector can answer, and so no limit.
	MaxRate = 10_000_000

	// batchSize is the most probes that an agent sends at once.
	batchSize   = 32
	maxDatagram = 1 << 16
)

// A Policy says whom a Reflector answers. The zero value answers anyone.
type Policy struct {
	// Allow lists the networks to answer, if not all.
	Allow []netip.Prefix
	// Keys, if there are any, admit only requests authenticated with one of them.
	Keys [][]byte
	// Rate is the most packets a second that one source gets from one of this
	// host's addresses. Zero means DefaultRate.
	Rate int
}

// A Reflector answers STAMP requests on one UDP socket. A reply has its
// request's size and DSCP, and comes from the address that was asked.
type Reflector struct {
	conn  *net.UDPConn
	raw   syscall.RawConn
	batch *mmsg.Batch
	start time.Time

	mu      sync.Mutex // held while a batch is answered
	allow   []netip.Prefix
	codecs  []*Codec
	limiter *limiter
	stats   Stats
}

// Listen opens a Reflector on an address such as ":862", which takes both IPv4
// and IPv6. Requests wait until Serve is called.
func Listen(address string, p Policy) (*Reflector, error) {
	r := &Reflector{batch: mmsg.NewBatch(batchSize, maxDatagram, controlSize), start: time.Now()}
	err := r.SetPolicy(p)
	if err != nil {
		return nil, err
	}
	if r.conn, r.raw, err = listen(address); err != nil {
		return nil, err
	}
	return r, nil
}

// SetPolicy replaces r's Policy between two packets. It may be called at any time.
func (r *Reflector) SetPolicy(p Policy) error {
	if p.Rate < 0 || p.Rate > MaxRate {
		return fmt.Errorf("rate %d is not from 1 to %d", p.Rate, MaxRate)
	}
	var codecs []*Codec
	for _, key := range p.Keys {
		if len(key) == 0 {
			return errors.New("a key is empty")
		}
		codecs = append(codecs, NewCodec(key))
	}
	if codecs == nil {
		codecs = []*Codec{NewCodec(nil)}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allow, r.codecs, r.limiter = slices.Clone(p.Allow), codecs, newLimiter(cmp.Or(p.Rate, DefaultRate))
	return nil
}

// Addr is the address that r listens on.
func (r *Reflector) Addr() netip.AddrPort { return r.conn.LocalAddr().(*net.UDPAddr).AddrPort() }

// Close closes the socket, which ends Serve.
func (r *Reflector) Close() error {
	r.Stats() // the kernel's count of drops goes with the socket
	return r.conn.Close()
}

// Serve answers requests until ctx ends or r is closed, and then returns nil.
// It closes r.
func (r *Reflector) Serve(ctx context.Context) error {
	defer r.Close()
	defer context.AfterFunc(ctx, func() { r.Close() })()
	var err error
	read := func(fd uintptr) (again bool) {
		var n int
		if n, err = r.batch.Recv(int(fd), 0); errors.Is(err, unix.EAGAIN) {
			err = nil
		}
		r.answerBatch(int(fd), n)
		// A short batch emptied the socket, so waiting needs no further read.
		return n == batchSize || err != nil
	}
	for err == nil {
		if closed := r.raw.Read(read); closed != nil {
			return nil
		}
	}
	return fmt.Errorf("reading from %v: %w", r.Addr(), err)
}

func (r *Reflector) answerBatch(fd, n int) {
	now := time.Since(r.start)
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range n {
		outcome := r.answer(fd, i, now)
		r.stats[outcome].Packets++
		r.stats[outcome].Latest = source(&r.batch.Messages[i])
	}
}

// answer turns the batch's ith request into its reply, in place, and sends it.
//
// Replies leave one by one, each stamped just before: in a batch, the time
// taken to send the earlier ones would pass for delay on the later ones' path.
func (r *Reflector) answer(fd, i int, now time.Duration) Outcome {
	m := &r.batch.Messages[i]
	from, arrived := source(m), readArrival(m)
	if len(r.allow) > 0 && !slices.ContainsFunc(r.allow, func(p netip.Prefix) bool { return p.Contains(from) }) {
		return NotAllowed
	}
	if arrived.broadcast {
		return NotRequest // every host on the link would answer one packet
	}
	// Authentication comes before the limit, so that a forger cannot use up a source's rate.
	c, request, outcome := r.parse(m.Data)
	if outcome != Answered {
		return outcome
	}
	if !r.limiter.allow(from, arrived.to, now) {
		return OverRate
	}
	answerTLVs(m.Data[c.size:])
	m.Control = arrived.appendReplyControl(m.Control[:0])
	reply := Reply{Request: request, Received: arrived.time, TTL: arrived.ttl, Sent: NewTimestamp(time.Now())}
	c.putReply(m.Data, reply, be.Uint16(m.Data[c.estimate:]))
	if _, err := r.batch.Send(fd, i, i+1); err != nil {
		return NotSent
	}
	return Answered
}

func (r *Reflector) parse(packet []byte) (*Codec, Request, Outcome) {
	for _, c := range r.codecs {
		switch request, err := c.ParseRequest(packet); {
		case err == nil:
			return c, request, Answered
		case c.mac == nil || errors.Is(err, ErrNotRequest):
			return nil, Request{}, NotRequest
		}
	}
	return nil, Request{}, WrongKey
}

func source(m *mmsg.Message) netip.Addr { return m.Addr.AddrPort().Addr().Unmap() }
