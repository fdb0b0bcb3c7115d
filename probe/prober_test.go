package probe

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// stalling blocks the probe loop once, as a stop of the process would.
type stalling struct {
	journal
	once  sync.Once
	stall func()
}

func (s *stalling) Advance(now time.Duration) {
	s.journal.Advance(now)
	if len(s.with(Sent)) >= 10 {
		s.once.Do(s.stall)
	}
}

func TestAStallIsSkippedAndIsNoDelay(t *testing.T) {
	t.Parallel()
	const stall = time.Second
	p := newProber(t)
	var lag atomic.Int64
	j := &stalling{journal: journal{t: t}, stall: func() { time.Sleep(stall); lag.Store(int64(p.Lag())) }}
	to := target(UDP, farEnd(t, "127.0.0.1", func(v visit) { time.Sleep(time.Millisecond); v.echo() }))
	to.Timeout = stall / 2
	add(t, p, to, j)
	j.await(30, Answered)
	j.none(Lost, Late)
	if time.Duration(lag.Load()) < stall {
		t.Errorf("lag during the stall was %v, want %v or more", time.Duration(lag.Load()), stall)
	}

	// Every slot is accounted for, once and in order, and no two share an interval.
	var next uint64
	var longest Sample
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, s := range j.samples {
		if s.Status != Sent && s.Status != Skipped {
			continue
		}
		if s.Seq != next {
			t.Fatalf("slot %d follows %d", s.Seq, next-1)
		}
		if due := time.Duration(s.Seq) * Tick; s.Sent < due {
			t.Errorf("slot %d left at %v, before it was due", s.Seq, s.Sent)
		}
		next += max(1, s.Slots)
		if s.Slots > longest.Slots {
			longest = s
		}
	}
	if want := uint64(stall/Tick) - 1; longest.Slots < want {
		t.Errorf("skipped %d slots, want %d or more", longest.Slots, want)
	}
}

func TestAFullReceiveBufferIsNoLoss(t *testing.T) {
	t.Parallel()
	p := newProber(t)
	p.open = func(k kind) (*socket, error) {
		sock, err := openSocket(k)
		if err == nil {
			err = unix.SetsockoptInt(sock.fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 0)
		}
		return sock, err
	}
	// The far end holds its replies until the reader has stalled.
	var mu sync.Mutex
	var held []visit
	released := false
	to := target(UDP, farEnd(t, "127.0.0.1", func(v visit) {
		mu.Lock()
		defer mu.Unlock()
		if v.packet = slices.Clone(v.packet); released {
			v.echo()
		} else {
			held = append(held, v)
		}
	}))
	to.Timeout = time.Second
	j := &stalling{journal: journal{t: t}, stall: func() {
		mu.Lock()
		defer mu.Unlock()
		for _, v := range held {
			v.echo()
		}
		released = true
	}}
	add(t, p, to, j)
	j.await(3, Dropped)
	j.await(20, Answered)
	j.none(Lost)
}

type downJournal struct {
	journal
	down atomic.Bool
}

func (j *downJournal) Down() bool { return j.down.Load() }

func TestADownTargetIsProbedSparingly(t *testing.T) {
	t.Parallel()
	j := &downJournal{journal: journal{t: t}}
	j.down.Store(true)
	add(t, newProber(t), target(UDP, farEnd(t, "127.0.0.1", func(visit) {})), j)
	sent := j.await(4, Sent)
	if slots := sent[3].Seq - sent[0].Seq; slots < 3*uint64(downInterval/Tick-1) {
		t.Errorf("4 probes in %d slots", slots)
	}
	j.down.Store(false)
	j.await(200, Sent)
}

func TestASilentTargetGetsANewPortAndReturnsHome(t *testing.T) {
	t.Parallel()
	var first netip.AddrPort
	var stuck atomic.Bool
	stuck.Store(true)
	to := target(UDP, farEnd(t, "127.0.0.1", func(v visit) {
		if v.n == 0 {
			first = v.from
		}
		if v.from != first || !stuck.Load() {
			v.echo()
		}
	}))
	to.Timeout = time.Second
	p, j := newProber(t), &journal{t: t}
	watch(t, p, Target{Protocol: UDP, Addr: farEnd(t, "127.0.0.1", visit.echo), Interval: Tick, Timeout: time.Second, Size: 512})
	s := add(t, p, to, j)
	j.await(10, Answered)

	atHomeAfterTrial := func() bool {
		s.shard.mu.Lock()
		s.moved -= homeAfter
		s.shard.mu.Unlock()
		j.await(len(j.with(Answered))+3*int(sweepEvery/Tick), Answered)
		s.shard.mu.Lock()
		defer s.shard.mu.Unlock()
		return s.socket == s.shard.sockets[0]
	}
	if atHomeAfterTrial() {
		t.Error("it went back to a port that is still stuck")
	}
	if stuck.Store(false); !atHomeAfterTrial() {
		t.Error("it did not go back to a port that works again")
	}
}

func TestAWallClockThatDisagreesWithTheKernel(t *testing.T) {
	t.Parallel()
	var shift atomic.Int64
	p := newProber(t)
	p.wall = func() time.Time { return time.Now().Add(time.Duration(shift.Load())) }
	j := watch(t, p, target(UDP, farEnd(t, "127.0.0.1", visit.echo)))
	for i, step := range []time.Duration{time.Hour, -time.Hour, 0} {
		shift.Store(int64(step))
		j.await(20*(i+1), Answered)
	}
	j.none(Lost, Late)
	for _, s := range j.with(Answered) {
		if s.RTT <= 0 || s.At > p.Now() {
			t.Errorf("impossible times in %+v", s)
		}
	}
}

func TestStop(t *testing.T) {
	t.Parallel()
	p, to := newProber(t), target(UDP, farEnd(t, "127.0.0.1", visit.echo))
	stays, goes := watch(t, p, to), &journal{t: t}
	s := add(t, p, to, goes) // the same address twice
	goes.await(5, Answered)
	s.Stop()
	s.Stop()
	sent := len(goes.with(Sent))
	stays.await(len(stays.with(Answered))+10, Answered)
	if got := len(goes.with(Sent)); got != sent {
		t.Errorf("%d probes were sent after Stop", got-sent)
	}
	stays.none(Duplicate, Lost)
}

func TestBurstsAreSmallAndSpread(t *testing.T) {
	for _, targets := range []int{33, 100, 500, 5000} {
		r := newRota(50*time.Millisecond, 0)
		for range targets {
			r.taken[r.free()]++
		}
		phases := []time.Duration{r.origin + r.interval}
		for burst := range r.taken {
			phases = append(phases, r.phase(burst))
		}
		slices.Sort(phases)
		for i := range phases[1:] {
			if gap := phases[i+1] - phases[i]; gap < r.interval/time.Duration(2*len(r.taken)) {
				t.Errorf("%d targets: two of %d bursts are %v apart", targets, len(r.taken), gap)
			}
		}
		if slices.Max(r.taken) != maxBurst {
			t.Errorf("%d targets: bursts of %v", targets, r.taken)
		}
	}
}

func TestAfterAStallLateBurstsAreSkipped(t *testing.T) {
	t.Parallel()
	p, far := newProber(t), farEnd(t, "127.0.0.1", visit.echo)
	var journals []*journal
	for i := range byte(4 * maxBurst) {
		to := target(UDP, netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 2, i + 1}), far.Port()))
		to.Interval = 200 * time.Millisecond
		journals = append(journals, watch(t, p, to))
	}
	journals[0].await(1, Sent)
	sh := p.shards[0]
	sh.mu.Lock()
	time.Sleep(500 * time.Millisecond)
	resumed := p.Now()
	sh.mu.Unlock()

	var firsts []time.Duration // of each burst since the stall
	for j := range slices.Chunk(journals, maxBurst) {
		sent := j[0].await(len(j[0].with(Sent))+1, Sent)
		firsts = append(firsts, sent[slices.IndexFunc(sent, func(s Sample) bool { return s.Sent > resumed })].Sent)
	}
	if spread := slices.Max(firsts) - slices.Min(firsts); spread < 100*time.Millisecond {
		t.Errorf("four bursts left within %v", spread)
	}
}

func TestALateComerIsProbedAtOnce(t *testing.T) {
	t.Parallel()
	p := newProber(t)
	for range 2 {
		to := target(UDP, farEnd(t, "127.0.0.1", visit.echo))
		to.Interval = time.Hour
		if s := watch(t, p, to).await(1, Answered)[0]; s.Seq != 0 {
			t.Errorf("the first probe is %d", s.Seq)
		}
	}
}

func TestALateTimestampMovesOnlyItsOwnProbe(t *testing.T) {
	sh, sock := &shard{clock: clock{offset: time.Hour}}, &socket{counter: 2}
	sessions := []*Session{{}, {}}
	for i, s := range sessions {
		s.ledger.open(0, 0, time.Second)
		sock.unstamped.push(unstamped{s, 0, uint32(i)})
	}
	sh.stamped(sock, nil, 0, time.Hour+2*time.Second, time.Minute)
	sh.stamped(sock, nil, 1, time.Hour+3*time.Second, time.Minute)
	for i, s := range sessions {
		if got, want := s.ledger.newest().waited, time.Duration(i+1)*time.Second; got != want {
			t.Errorf("probe %d waited %v, want %v", i, got, want)
		}
	}
}

func TestAReplyToAProbeOfUnknownAgeGivesNoRTT(t *testing.T) {
	sh, j := &shard{format: newSTAMP(44, nil)}, &journal{t: t}
	s := &Session{shard: sh, observer: j, timeout: time.Minute}
	s.ledger.open(0, 7, 0)
	s.ledger.newest().vague = true
	sock, err := openSocket(kind{protocol: UDP})
	if err != nil {
		t.Fatal(err)
	}
	defer sock.close()
	echo := sh.format.template()
	sh.format.put(echo, 1, tag{0, 7})
	sh.resize(1)
	sh.replied(s, sock, echo, 0, time.Second)
	s.deliver(time.Hour)
	if len(j.samples) != 1 || j.samples[0].Status != Dropped {
		t.Errorf("got %+v, want one Dropped", j.samples)
	}
}

func TestValidate(t *testing.T) {
	for want, change := range map[string]func(*Target){
		"under the least":       func(t *Target) { t.Interval = time.Millisecond - 1 },
		"timeout 0s":            func(t *Target) { t.Timeout = 0 },
		"takes 16 to 65507":     func(t *Target) { t.Size = MaxSize + 1 },
		"takes 44 to":           func(t *Target) { t.Protocol, t.Size = UDP, 43 },
		"takes 112 to":          func(t *Target) { t.Protocol, t.Size, t.Key = UDP, 111, []byte("k") },
		"needs a udp://":        func(t *Target) { t.Key = []byte("k") },
		"dscp 64":               func(t *Target) { t.DSCP = 64 },
		"of one host":           func(t *Target) { t.Addr = netip.MustParseAddrPort("0.0.0.0:1") },
		"name its interface":    func(t *Target) { t.Addr = netip.MustParseAddrPort("[fe80::1]:1") },
		"needs a port":          func(t *Target) { t.Protocol = UDP },
		"different IP versions": func(t *Target) { t.Source = netip.IPv6Loopback() },
	} {
		to := target(ICMP, netip.MustParseAddrPort("127.0.0.1:0"))
		change(&to)
		if err := to.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

type counter struct{ answered atomic.Int64 }

func (c *counter) Advance(time.Duration) {}
func (c *counter) Observe(s Sample) {
	if s.Status == Answered {
		c.answered.Add(1)
	}
}

func TestProbesAllocateNothing(t *testing.T) {
	var c counter
	to := target(UDP, farEnd(t, "127.0.0.1", visit.echo))
	to.Interval = MinInterval
	add(t, newProber(t), to, &c)
	twenty := func() {
		for goal := c.answered.Load() + 20; c.answered.Load() < goal; {
			time.Sleep(time.Millisecond)
		}
	}
	// The average is rounded down, which allows for the ledger's few doublings.
	if allocs := testing.AllocsPerRun(30, twenty); allocs != 0 {
		t.Errorf("%v allocations for twenty probes", allocs)
	}
}
