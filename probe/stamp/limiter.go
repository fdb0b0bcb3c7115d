package stamp

import (
	"hash/maphash"
	"net/netip"
	"time"
)

const (
	// limiterCells makes a limiter 256 kB, whatever the number of sources.
	limiterCells = 1 << 14
	// limiterBurst lets through the backlog that a stall of the path or of
	// this host delivers all at once.
	limiterBurst = time.Second
)

// A limiter holds each flow to a rate with the generic cell rate algorithm:
// every packet moves the flow's clock on by gap, and a flow whose clock is too
// far ahead must wait.
//
// It has no table of flows for forged sources to fill. As in a count-min
// sketch, a flow hashes to one clock in each of two rows and goes by the
// earlier, so it suffers from other flows only if it shares both.
type limiter struct {
	gap    time.Duration
	seed   maphash.Seed
	clocks [2][limiterCells]time.Duration
}

func newLimiter(perSecond int) *limiter {
	return &limiter{gap: time.Second / time.Duration(perSecond), seed: maphash.MakeSeed()}
}

func (l *limiter) allow(from, to netip.Addr, now time.Duration) bool {
	h := maphash.Comparable(l.seed, [2][16]byte{from.As16(), to.As16()})
	a, b := &l.clocks[0][h%limiterCells], &l.clocks[1][h>>32%limiterCells]
	clock := max(min(*a, *b), now) + l.gap
	if clock > now+limiterBurst {
		return false
	}
	*a, *b = max(*a, clock), max(*b, clock)
	return true
}
