package probe

import (
	"errors"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// A Prober probes targets, each at its own steady pace. It is safe for
// concurrent use, but its methods must not be called from an Observer.
type Prober struct {
	start time.Time
	wall  func() time.Time
	open  func(kind) (*socket, error)

	mu     sync.Mutex
	closed bool
	shards []*shard
	rotas  map[time.Duration]*rota // by interval
}

// A kind is what targets must have in common to share a socket.
type kind struct {
	protocol Protocol
	v6       bool
	size     int
	key      string
	interval time.Duration
	Route
}

// New returns a Prober with no targets. The run's clock starts now.
func New() *Prober {
	return &Prober{start: time.Now(), wall: time.Now, open: openSocket, rotas: map[time.Duration]*rota{}}
}

// Now returns the time on the clock that samples use.
func (p *Prober) Now() time.Duration { return time.Since(p.start) }

// Add starts to probe t. If the error is an [os.ErrPermission], it says what to
// run to be allowed; others, such as a missing interface, may pass with time.
func (p *Prober) Add(t Target, o Observer) (*Session, error) {
	t.Addr = netip.AddrPortFrom(t.Addr.Addr().Unmap(), t.Addr.Port())
	if t.Protocol == ICMP {
		t.Addr = netip.AddrPortFrom(t.Addr.Addr(), 0)
	}
	if !t.Addr.IsValid() {
		return nil, errors.New("the target has no address")
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	s := &Session{observer: o, timeout: t.Timeout, placement: placement{addr: t.Addr}}
	s.pacer, _ = o.(Pacer)
	if err := s.locate(); err != nil {
		return nil, err
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the prober is closed")
	}
	r := p.rotas[t.Interval]
	if r == nil {
		r = newRota(t.Interval, p.Now())
		p.rotas[t.Interval] = r
	}
	burst := r.free()
	sh, err := p.shardFor(t, burst)
	if err != nil {
		return nil, err
	}
	sh.add(s, r, burst)
	r.taken[burst]++
	return s, nil
}

func (p *Prober) shardFor(t Target, burst int) (*shard, error) {
	k := kind{t.Protocol, t.Addr.Addr().Is6(), t.Size, string(t.Key), t.Interval, t.Route}
	group := burst / burstsPerShard(t.Interval)
	for _, sh := range p.shards {
		// Replies find their session by address, so a shard has each only once.
		if sh.kind == k && sh.group == group && sh.sessions[withoutZone(t.Addr)] == nil {
			return sh, nil
		}
	}
	sh, err := newShard(p, k, group, newFormat(t))
	if err == nil {
		p.shards = append(p.shards, sh)
	}
	return sh, err
}

func (p *Prober) remove(s *Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	sh := s.shard
	if p.closed || sh.sessions[withoutZone(s.addr)] != s {
		return
	}
	s.lane.rota.taken[s.lane.burst]--
	if sh.remove(s); len(sh.sessions) == 0 {
		sh.close()
		p.shards = slices.DeleteFunc(p.shards, func(other *shard) bool { return other == sh })
	}
}

// Lag returns how far behind its schedule the slowest loop is. It stays near
// zero through any trouble on the network, and grows only if a loop is stuck.
func (p *Prober) Lag() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	var lag time.Duration
	for _, sh := range p.shards {
		lag = max(lag, p.Now()-time.Duration(sh.wake.Load()))
	}
	return lag
}

// Close stops every session.
func (p *Prober) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, sh := range p.shards {
		sh.close()
	}
	p.closed, p.shards = true, nil
}

func withoutZone(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().WithZone(""), addr.Port())
}
