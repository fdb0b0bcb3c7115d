package agent

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"probe/sink"
)

const (
	// lookupEvery is about the shortest TTL in common use. Go's resolver does not
	// tell the real one.
	lookupEvery = time.Minute
	// lookupAgain follows a failure, while the target has no address at all.
	lookupAgain = 2 * time.Second
	// lookupPatience is how long a first lookup may take before the target counts
	// as unreachable. The lookup goes on, within the limits in resolv.conf.
	lookupPatience = 2 * time.Second
	// maxLookups at a time keeps thousands of names from flooding the resolver.
	maxLookups = 32
)

// A lookup is the state of a target's name.
type lookup struct {
	lookupAt    time.Duration // when the next is due, or the running one began
	lookingUp   bool
	lookupError error
}

var errUnresolved = errors.New("no answer from DNS yet")

// unresolved says why the name has no address, or nil if it is too early to say.
func (l *lookup) unresolved(now time.Duration) error {
	if l.lookupError == nil && l.lookingUp && now-l.lookupAt > lookupPatience {
		return errUnresolved
	}
	return l.lookupError
}

type answer struct {
	target *target
	addrs  []netip.Addr
	err    error
}

// A resolver looks names up in the background.
type resolver struct {
	lookup       func(ctx context.Context, network, host string) ([]netip.Addr, error)
	every, again time.Duration
	answers      chan answer
	slots        chan struct{}

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newResolver() *resolver {
	r := &resolver{
		lookup: net.DefaultResolver.LookupNetIP, every: lookupEvery, again: lookupAgain,
		answers: make(chan answer), slots: make(chan struct{}, maxLookups),
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// refresh starts a lookup if t has a name and is due one.
func (r *resolver) refresh(t *target, now time.Duration) {
	if t.cfg.Probe.Addr.Addr().IsValid() || t.lookingUp || now < t.lookupAt {
		return
	}
	t.lookingUp, t.lookupAt = true, now
	network := "ip"
	if source := t.cfg.Probe.Source.Unmap(); source.Is4() {
		network = "ip4"
	} else if source.Is6() {
		network = "ip6"
	}
	r.running.Go(func() {
		r.slots <- struct{}{}
		addrs, err := r.lookup(r.ctx, network, t.cfg.Host)
		<-r.slots
		for i, addr := range addrs {
			addrs[i] = addr.Unmap()
		}
		select {
		case r.answers <- answer{t, addrs, err}:
		case <-r.ctx.Done():
		}
	})
}

func (r *resolver) close() {
	r.cancel()
	r.running.Wait()
}

// resolved acts on an answer. An address is kept while it is in the answer, and
// while there is none: trouble with DNS says nothing of the path.
func (a *Agent) resolved(ans answer) {
	t, now := ans.target, a.prober.Now()
	if !slices.Contains(a.list(), t) {
		return
	}
	failedBefore := t.lookupError != nil
	t.lookup = lookup{lookupAt: now + a.names.every, lookupError: ans.err}
	switch {
	case ans.err != nil && !t.addr.IsValid():
		t.lookupAt = now + a.names.again
	case ans.err != nil && !failedBefore:
		a.sinks.sparingLog.Warn().Err(ans.err).Msgf("%s: still probing %v", t.cfg.Name, t.addr)
	case ans.err == nil && !slices.Contains(ans.addrs, t.addr):
		a.readdress(t, ans.addrs)
	}
}

func (a *Agent) readdress(t *target, addrs []netip.Addr) {
	// Round-robin DNS must not cost a restart what it had learned.
	addr := addrs[max(0, slices.IndexFunc(addrs, func(addr netip.Addr) bool { return a.memory.knows(t, addr) }))]
	why := sink.Recovered
	if t.addr.IsValid() {
		why = sink.Removed
		a.sinks.sparingLog.Info().Msgf("%s: the address changed from %v to %v, and its model starts afresh", t.cfg.Name, t.addr, addr)
	}
	t.finish(a.prober.Now(), why)
	_ = a.begin(t, addr) // the same settings have made a monitor before
}
