package monitor

import "time"

const (
	// firstBlockSize is short of blockSize, so that there is a threshold almost at once.
	firstBlockSize = 8
	// eras is the number of steps in which the floor's memory slides.
	eras = 30
	// calmBlocks are averaged: ten seconds' worth at the default interval, so the
	// foot of an episode hardly counts.
	calmBlocks = 64
	// longestGap, in intervals, is the most that the wait for a reply ages the
	// memory: an outage or a stall is no evidence of a higher level.
	longestGap = 8
	// noiseSpreads is how far from its median a level's own noise reaches.
	noiseSpreads = 3
	// marginSpreads puts the automatic threshold where noise with an exponential
	// tail takes the median of five about once in a hundred million replies.
	marginSpreads = 6
	// minMargin keeps the automatic threshold above delays that nobody notices.
	minMargin = 10 * time.Millisecond
)

// A baseline estimates a path's typical RTT when calm.
//
// Its anchor is the floor: the calmest block of replies in memory. The floor
// falls at once, and rises only when everything calmer has been forgotten. The
// baseline is the average of the blocks that are calm beside the floor. Because
// calm is never judged by the baseline itself, the baseline cannot creep.
type baseline struct {
	n                   int // replies in the current block
	lastReply, blockAge time.Duration
	era                 time.Duration
	rule                Threshold
	history             history
	calm
}

// calm is the part of a baseline that outlives the process.
type calm struct {
	// Typical is the average of the last Blocks calm blocks.
	Blocks  int   `json:"blocks"`
	Typical level `json:"typical"`
	// Eras holds the calmest block of each era, the current one first.
	Eras   [eras + 1]level `json:"eras"`
	EraAge time.Duration   `json:"era_age_ns"`
}

func newBaseline(cfg Config) baseline {
	return baseline{era: cfg.RebaselineAfter / eras, rule: cfg.Threshold}
}

// estimate returns the baseline and the threshold, each zero until known.
func (b *baseline) estimate() (rtt, threshold time.Duration) {
	switch {
	case b.rule.Absolute > 0:
		return b.Typical.Median, b.rule.Absolute
	case b.Typical.Median == 0:
		return 0, 0
	}
	// A spread from few blocks may be too small by chance, so it counts for more.
	spread := b.Typical.Spread + b.Typical.Spread/time.Duration(max(b.Blocks, 1))
	return b.Typical.Median, b.rule.over(b.Typical.Median, spread)
}

// add takes a reply, and reports whether it completes a block. At slow
// intervals a block is cut short, lest it outlast the memory.
func (b *baseline) add(rtt, now, interval time.Duration) (complete bool) {
	b.blockAge += min(now-b.lastReply, longestGap*interval)
	b.lastReply = now
	b.history.add(rtt)
	b.n++
	return b.n == blockSize || b.n == firstBlockSize && b.Typical.Median == 0 || b.n >= medianOf && b.blockAge >= b.era
}

// learn takes in the completed block, and reports whether a higher level has
// now lasted long enough to become the baseline.
func (b *baseline) learn() (rebaselined bool) {
	block := b.history.level(b.n)
	floor := b.remember(block)
	b.n, b.blockAge = 0, 0

	rebaselined = floor.Upper > b.Typical.Upper+noiseSpreads*b.Typical.Spread
	if rebaselined || !b.isCalm(b.Typical, floor) {
		b.Typical, b.Blocks = floor, 0 // a stand-in, until a calm block comes
	}
	if b.isCalm(block, floor) {
		b.Blocks = min(b.Blocks+1, calmBlocks)
		n := time.Duration(b.Blocks)
		b.Typical.Median += (block.Median - b.Typical.Median) / n
		b.Typical.Upper += (block.Upper - b.Typical.Upper) / n
		b.Typical.Spread += (block.Spread - b.Typical.Spread) / n
	}
	return rebaselined
}

// remember ages the memory by the block's duration, adds the block, and
// returns the floor.
func (b *baseline) remember(block level) (floor level) {
	b.EraAge += b.blockAge
	if passed := int(min(b.EraAge/b.era, eras+1)); passed > 0 {
		copy(b.Eras[passed:], b.Eras[:])
		clear(b.Eras[:passed])
		b.EraAge %= b.era
	}
	b.Eras[0] = calmer(b.Eras[0], block)
	for _, l := range b.Eras {
		floor = calmer(floor, l)
	}
	return floor
}

// isCalm reports whether l differs from the floor by no more than its own noise,
// which a standing queue does not, and by too little to count as congestion.
func (b *baseline) isCalm(l, floor level) bool {
	return l.Median-noiseSpreads*l.Spread <= floor.Upper && l.Upper <= b.rule.over(floor.Upper, floor.Spread)
}
