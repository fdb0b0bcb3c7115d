package probe

import (
	"math/bits"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// maxBurst is the most probes that leave back to back. More would build the
	// very queue that they are to measure.
	maxBurst = 32
	// StartDelay comes before the first probe. The kernel takes a moment
	// to start stamping packets, and targets that are added together start together.
	StartDelay = 20 * time.Millisecond
)

// A rota deals the targets of one interval into bursts, spread over it.
type rota struct {
	interval, origin time.Duration
	taken            []int // the number of targets in each burst
	// grace is how late a burst may leave. After a stall they would otherwise all
	// leave at once. The shards read it.
	grace atomic.Int64
}

// newRota starts from now, so that the bursts of two intervals, or of two
// agents, coincide only by chance.
func newRota(interval, now time.Duration) *rota {
	return &rota{interval: interval, origin: now + StartDelay}
}

// free returns the first burst with room for a target.
func (r *rota) free() int {
	if burst := slices.IndexFunc(r.taken, func(n int) bool { return n < maxBurst }); burst >= 0 {
		return burst
	}
	r.taken = append(r.taken, 0)
	grace := r.interval
	if bursts := time.Duration(len(r.taken)); bursts > 1 {
		grace = max(Tick, r.interval/(2*bursts))
	}
	r.grace.Store(int64(grace))
	return len(r.taken) - 1
}

// phase returns when a burst is first due: at 0, ½, ¼, ¾, ⅛ … of the interval,
// which is an even spread however many bursts there come to be.
func (r *rota) phase(burst int) time.Duration {
	within, _ := bits.Mul64(bits.Reverse64(uint64(burst)), uint64(r.interval))
	return r.origin + time.Duration(within)
}

// burstsPerShard is as many evenly spaced bursts as leave a Tick between them,
// so that no socket carries more than 32 targets do at 5 ms.
func burstsPerShard(interval time.Duration) int {
	const most = 8 // a probe to each of that many targets fits in a send buffer
	return min(most, 1<<(bits.Len64(uint64(max(1, interval/Tick)))-1))
}
