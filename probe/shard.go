package probe

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"probe/probe/internal/mmsg"
)

// sweepEvery is how often idle observers are told the time and sockets are
// tidied. Nothing that waits for it is urgent.
const sweepEvery = 250 * time.Millisecond

// A shard is one goroutine's work: targets of one kind, and their sockets.
type shard struct {
	prober *Prober
	kind   kind
	group  int
	format format
	timer  *timer
	wake   atomic.Int64 // when the next step is due

	mu       sync.Mutex // held for each step
	clock    clock
	lanes    []*lane
	sessions map[netip.AddrPort]*Session // written with the Prober's lock held too
	active   []*Session                  // those with news or with probes in flight
	sockets  []*socket                   // oldest first
	swept    time.Duration

	out, in, reports *mmsg.Batch
	tokens           [maxBurst]uint64 // of the probes in out
	due              []*Session       // the sessions to send to in this step
}

// A lane is a burst's schedule. Slot n is due at phase + n × interval, an
// absolute time, so that lateness never adds up.
type lane struct {
	rota     *rota
	burst    int
	phase    time.Duration
	next     uint64 // the first slot not yet dealt with
	sessions []*Session
}

func (l *lane) dueAt(slot uint64) time.Duration {
	return l.phase + time.Duration(slot)*l.rota.interval
}

func newShard(p *Prober, k kind, group int, f format) (*shard, error) {
	sh := &shard{
		prober: p, kind: k, group: group, format: f,
		clock:    clock{start: p.start, wall: p.wall},
		sessions: map[netip.AddrPort]*Session{},
	}
	first, err := sh.openSocket(sh.clock.check())
	if err != nil {
		return nil, err
	}
	if sh.timer, err = newTimer(p.start); err != nil {
		first.close()
		return nil, err
	}
	sh.resize(1)
	go sh.timer.run(sh.step)
	return sh, nil
}

// add starts s at its burst's next slot.
func (sh *shard) add(s *Session, r *rota, burst int) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	now, interval := sh.clock.now(), sh.kind.interval
	i := slices.IndexFunc(sh.lanes, func(l *lane) bool { return l.burst == burst })
	if i < 0 {
		i = len(sh.lanes)
		sh.lanes = append(sh.lanes, &lane{rota: r, burst: burst, phase: r.phase(burst)})
	}
	l := sh.lanes[i]
	s.firstSlot = uint64(max(0, now-l.phase+interval) / interval)
	if len(l.sessions) == 0 {
		l.next = s.firstSlot
	}
	s.shard, s.lane = sh, l
	s.socket = sh.home(now)
	l.sessions = append(l.sessions, s)
	sh.sessions[withoutZone(s.addr)] = s
	sh.resize(len(l.sessions))
	// Nobody wants to wait a minute for a first result. Only one burst's worth of
	// targets may jump the schedule, lest they build a queue.
	if burst == 0 && l.next == s.firstSlot && l.dueAt(l.next)-now > time.Second {
		s.firstSlot--
		sh.send([]*Session{s}, s.firstSlot, sh.clock.check())
	}
	sh.schedule(now)
}

func (sh *shard) remove(s *Session) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.collect()
	is := func(other *Session) bool { return other == s }
	s.lane.sessions = slices.DeleteFunc(s.lane.sessions, is)
	sh.lanes = slices.DeleteFunc(sh.lanes, func(l *lane) bool { return len(l.sessions) == 0 })
	sh.active = slices.DeleteFunc(sh.active, is)
	delete(sh.sessions, withoutZone(s.addr))
}

func (sh *shard) close() {
	sh.timer.close()
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.collect()
	for _, sock := range sh.sockets {
		sock.close()
	}
}

// step is one tick. It sends before it reads, so that the cadence does not
// depend on how much there is to read, and a near reply is read at once.
func (sh *shard) step() {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	now := sh.clock.check()
	if now-time.Duration(sh.wake.Load()) > Tick {
		// After a stall the receive buffer may have no room for new timestamps.
		sh.collect()
		now = sh.clock.check()
	}
	for _, l := range sh.lanes {
		sh.pace(l, now)
	}
	read := sh.collect()
	if read-sh.swept >= sweepEvery {
		sh.sweep(read)
	}
	sh.schedule(now)
}

// pace sends the lane's current slot if that is still to do and not too late,
// and skips any before.
func (sh *shard) pace(l *lane, now time.Duration) {
	if now < l.dueAt(l.next) {
		return
	}
	slot := uint64((now - l.phase) / l.rota.interval)
	tooLate := now-l.dueAt(slot) > time.Duration(l.rota.grace.Load())
	sh.due = sh.due[:0]
	for _, s := range l.sessions {
		if slot < s.firstSlot || s.resting(now) {
			continue
		}
		from, to := max(l.next, s.firstSlot), slot
		if tooLate {
			to++
		} else {
			sh.due = append(sh.due, s)
		}
		if from < to {
			s.post(event{status: Skipped, at: now, slot: from - s.firstSlot, slots: to - from})
		}
	}
	l.next = slot + 1
	sh.send(sh.due, slot, now)
}

// collect reads the sockets and tells the observers. It returns the time up to
// which they have been told everything.
func (sh *shard) collect() time.Duration {
	now := sh.clock.now()
	for _, sock := range sh.sockets {
		sh.receive(sock, now)
	}
	sh.active = slices.DeleteFunc(sh.active, func(s *Session) bool {
		s.active = s.deliver(now)
		return !s.active
	})
	return now
}

func (sh *shard) sweep(now time.Duration) {
	sh.swept = now
	for _, l := range sh.lanes {
		for _, s := range l.sessions {
			if now-s.told >= Tick {
				s.deliver(now)
			}
			sh.rescue(s, now)
		}
	}
	sh.closeUnused(now)
}

// schedule sets the next step: the next burst, or a look for replies before it.
func (sh *shard) schedule(now time.Duration) {
	burst := time.Duration(1<<63 - 1)
	for _, l := range sh.lanes {
		burst = min(burst, l.dueAt(l.next))
	}
	look := sweepEvery
	if len(sh.active) > 0 {
		look = Tick
	}
	wake := min(burst, now+look)
	sh.wake.Store(int64(wake))
	sh.timer.set(wake)
}
