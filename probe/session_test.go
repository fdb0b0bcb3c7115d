package probe

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// A tally checks that each probe is settled once, and rightly.
type tally struct {
	journal
	counts [Skipped + 1]int
	// fates holds the RTT that the simulated path gave each unsettled probe.
	fates   map[uint64]time.Duration
	timeout time.Duration
}

const neverAnswered = time.Duration(math.MaxInt64)

func (c *tally) Observe(s Sample) {
	c.Advance(s.At)
	c.counts[s.Status]++
	if s.Status != Answered && s.Status != Lost {
		return
	}
	rtt, open := c.fates[s.Seq]
	if !open || (s.Status == Answered) != (rtt <= c.timeout) || s.Status == Answered && s.RTT != rtt {
		c.t.Fatalf("%+v for a probe whose RTT is %v (unsettled: %v)", s, rtt, open)
	}
	delete(c.fates, s.Seq)
}

// simulate sends n probes over a path that loses, delays and duplicates them.
func simulate(t *testing.T, seed uint64, firstNumber uint32, n int) *Session {
	type reply struct {
		tag
		at, rtt time.Duration
	}
	const timeout, longest = 200 * time.Millisecond, 3 * time.Second
	c := &tally{journal: journal{t: t}, fates: map[uint64]time.Duration{}, timeout: timeout}
	s := &Session{observer: c, timeout: timeout, active: true, ledger: ledger{next: firstNumber}}
	rng := rand.New(rand.NewPCG(seed, 0))
	var arriving [longest/Tick + 2][]reply
	var late, duplicates int
	for slot := range n + len(arriving) {
		now := time.Duration(slot) * Tick
		if slot < n {
			sent := tag{s.ledger.next, rng.Uint64()}
			s.ledger.open(uint64(slot), sent.token, now)
			s.post(event{status: Sent, number: sent.number, at: now})
			rtt, copies := time.Duration(1+rng.Int64N(int64(4*Tick))), 1
			switch dice := rng.IntN(100); {
			case dice < 20:
				rtt, copies = neverAnswered, 0
			case dice < 22:
				rtt = timeout + 1 + time.Duration(rng.Int64N(int64(longest-timeout)))
				late++
			case dice < 24:
				copies = 2
				duplicates++
			}
			c.fates[uint64(slot)] = rtt
			for range copies {
				step := &arriving[(slot+1+int(rtt/Tick))%len(arriving)]
				*step = append(*step, reply{sent, now + rtt, rtt})
			}
		}
		step := &arriving[slot%len(arriving)]
		for _, r := range *step {
			if s.ledger.match(r.tag) != nil {
				s.post(event{status: Answered, number: r.number, at: r.at, rtt: r.rtt})
			}
		}
		*step = (*step)[:0]
		s.deliver(now)
	}
	if c.counts[Sent] != n || len(c.fates) != 0 || c.counts[Late] != late || c.counts[Duplicate] != duplicates {
		t.Errorf("counts %v with %d unsettled, want %d sent, %d late and %d duplicates", c.counts, len(c.fates), n, late, duplicates)
	}
	return s
}

func TestEveryProbeIsAccountedForAcrossWraps(t *testing.T) {
	for seed, first := range []uint32{0, math.MaxUint16 - 1000, math.MaxInt32 - 1000, math.MaxUint32 - 1000} {
		simulate(t, uint64(seed), first, 5000)
	}
}

func TestTheLedgerDoesNotGrowWithTheRun(t *testing.T) {
	size := func(s *Session) int { return len(s.ledger.recent.items) + len(s.ledger.overdue.items) }
	if short, long := size(simulate(t, 1, 0, 20_000)), size(simulate(t, 1, 0, 500_000)); long != short {
		t.Errorf("room for %d records after a long run, and %d after a short one", long, short)
	}
}
