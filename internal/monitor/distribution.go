package monitor

import (
	"math"
	"math/bits"
	"time"

	"probe/sink"
)

// Each doubling of the RTT is cut into 64 buckets, so a quantile is never off by
// more than 1.6 %, from a microsecond to over a minute.
const (
	bucketBits = 6
	finestBits = 4 // the narrowest bucket is 16 ns
	rangeBits  = 36
	buckets    = (rangeBits - finestBits - bucketBits + 1) << bucketBits
)

// A distribution sums up any number of RTTs in fixed memory.
type distribution struct {
	n              int
	min, max, last time.Duration
	sum, steps     float64 // of the RTTs, and of the sizes of their changes
	counts         [buckets]uint32
}

func bucketOf(rtt time.Duration) int {
	units := uint64(min(max(rtt, 0), 1<<rangeBits-1)) >> finestBits
	shift := max(bits.Len64(units)-bucketBits-1, 0)
	return shift<<bucketBits + int(units>>shift)
}

func bucketStart(i int) time.Duration {
	shift := max(i>>bucketBits-1, 0)
	return time.Duration(i-shift<<bucketBits) << (shift + finestBits)
}

func (d *distribution) add(rtt time.Duration) {
	if d.n == 0 {
		d.min, d.max, d.last = rtt, rtt, rtt
	}
	d.n++
	d.sum += float64(rtt)
	d.steps += math.Abs(float64(rtt - d.last))
	d.min, d.max, d.last = min(d.min, rtt), max(d.max, rtt), rtt
	d.counts[bucketOf(rtt)]++
}

// quantile returns the RTT of nearest rank, taking those in a bucket to be
// evenly spread.
func (d *distribution) quantile(q float64) time.Duration {
	rank := int(math.Ceil(q * float64(d.n)))
	if rank == d.n {
		return d.max
	}
	i := bucketOf(d.min)
	for ; rank > int(d.counts[i]); i++ {
		rank -= int(d.counts[i])
	}
	low, high := max(bucketStart(i), d.min), min(bucketStart(i+1), d.max)
	return low + time.Duration(float64(max(high-low, 0))*(float64(rank)-0.5)/float64(d.counts[i]))
}

// drain fills in the RTT figures of s and starts afresh.
func (d *distribution) drain(s *sink.Summary) {
	if d.n == 0 {
		return
	}
	s.Min, s.Mean, s.Max = d.min, time.Duration(d.sum/float64(d.n)), d.max
	s.P50, s.P99 = d.quantile(0.5), d.quantile(0.99)
	s.Jitter = time.Duration(d.steps / float64(max(d.n-1, 1)))
	clear(d.counts[bucketOf(d.min) : bucketOf(d.max)+1])
	d.n, d.sum, d.steps = 0, 0, 0
}
