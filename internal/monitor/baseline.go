package monitor

import (
	"slices"
	"time"
)

const (
	// blockSize replies make a block: enough for steady quartiles, and few
	// enough to fit between two bursts of traffic.
	blockSize = 32
	// eras is the number of steps in which the baseline's memory slides.
	eras = 30
	// calmSmoothing is the number of calm blocks that are averaged.
	calmSmoothing = 16
	// longestGap, in intervals, is the most that the wait for a reply ages the
	// memory: an outage or a stall is no evidence of a higher level.
	longestGap = 8

	spreads   = 6
	minMargin = 10 * time.Millisecond
)

// A level describes a block of replies. The zero value is no block.
type level struct {
	Median time.Duration `json:"median_ns"`
	Upper  time.Duration `json:"upper_ns"` // the upper quartile
	Spread time.Duration `json:"spread_ns"`
}

func calmer(a, b level) level {
	if a.Upper == 0 || b.Upper != 0 && b.Upper < a.Upper {
		return b
	}
	return a
}

// A baseline estimates a path's typical RTT when calm.
type baseline struct {
	n         int
	lastReply time.Duration
	blockAge  time.Duration
	memory    time.Duration
	// rose says that the last change came from forgetting a calmer time.
	rose bool
	calm
	block [blockSize]time.Duration
}

// calm is the part of a baseline that outlives the process.
type calm struct {
	Typical time.Duration `json:"typical_ns"`
	Spread  time.Duration `json:"spread_ns"`
	EraAge  time.Duration `json:"era_age_ns"`
	// Eras holds the calmest block of each era, the current one first.
	Eras [eras + 1]level `json:"eras"`
}

func (b *baseline) rtt() time.Duration { return b.Typical }

// margin is how far above the baseline the automatic threshold lies.
func (b *baseline) margin() time.Duration { return max(minMargin, spreads*b.Spread) }

// add takes a reply, and reports whether the estimate may have changed.
func (b *baseline) add(rtt, now, interval time.Duration) bool {
	b.blockAge += min(now-b.lastReply, longestGap*interval)
	b.lastReply = now
	b.block[b.n] = max(rtt, 1)
	b.n++
	switch {
	case b.n < medianOf:
		return false
	case b.n == blockSize || b.blockAge >= b.memory/eras:
		b.closeBlock()
		return true
	case b.Eras[0].Upper == 0:
		first := b.measure()
		b.Typical, b.Spread = first.Median, first.Spread
		return true
	}
	return false
}

func (b *baseline) measure() level {
	sorted := b.block
	slices.Sort(sorted[:b.n])
	upper := sorted[b.n*3/4]
	return level{Median: sorted[b.n/2], Upper: upper, Spread: upper - sorted[b.n/4]}
}

func (b *baseline) closeBlock() {
	block := b.measure()
	era := b.memory / eras
	b.EraAge += b.blockAge
	b.n, b.blockAge = 0, 0
	b.Eras[0] = calmer(b.Eras[0], block)
	for range min(b.EraAge/era, eras) {
		copy(b.Eras[1:], b.Eras[:])
		b.Eras[0] = block
	}
	b.EraAge %= era
	var calmest level
	for _, l := range b.Eras {
		calmest = calmer(calmest, l)
	}
	if block.Median <= b.Typical+b.margin() {
		b.Typical += (block.Median - b.Typical) / calmSmoothing
	}
	b.rose = calmest.Median > b.Typical
	b.Typical = min(max(b.Typical, calmest.Median), calmest.Upper)
	b.Spread = calmest.Spread
}
