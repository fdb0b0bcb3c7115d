package monitor

import (
	"slices"
	"time"
)

const (
	// blockSize replies make a block: enough for steady quartiles, and few
	// enough to fit between two bursts of traffic.
	blockSize = 32
	// noiseSteps is the widest interquartile range, in steps from one reply to the
	// next, that counts as noise. White noise has 0.8, a radio link's scheduling
	// about 2, and a filling queue 16.
	noiseSteps = 3
)

// A level describes the RTTs of a block of replies. The zero value is no block.
type level struct {
	Median time.Duration `json:"median_ns"`
	Upper  time.Duration `json:"upper_ns"` // the upper quartile
	// Spread is the interquartile range, as far as that is noise.
	Spread time.Duration `json:"spread_ns"`
}

func calmer(a, b level) level {
	if a.Upper == 0 || b.Upper != 0 && b.Upper < a.Upper {
		return b
	}
	return a
}

// A history holds the latest RTTs.
type history struct {
	count uint64
	rtts  [blockSize]time.Duration
}

func (h *history) add(rtt time.Duration) {
	h.rtts[h.count%blockSize] = max(rtt, 1)
	h.count++
}

// level describes the last n RTTs, at least two.
func (h *history) level(n int) level {
	var rtts, steps [blockSize]time.Duration // the newest first
	known := int(min(h.count, blockSize))
	for i := range known {
		rtts[i] = h.rtts[(h.count-1-uint64(i))%blockSize]
	}
	for i := range known - 1 {
		steps[i] = (rtts[i] - rtts[i+1]).Abs()
	}
	_, _, step := quartiles(steps[:known-1])
	lower, median, upper := quartiles(rtts[:n])
	if n < blockSize {
		// Too few for a range of their own. The steps reach further back, and a
		// change of level among them does not show.
		return level{median, upper, step}
	}
	return level{median, upper, min(upper-lower, noiseSteps*step)}
}

// quartiles sorts values.
func quartiles(values []time.Duration) (lower, median, upper time.Duration) {
	slices.Sort(values)
	n := len(values)
	return values[n/4], values[n/2], values[n*3/4]
}
