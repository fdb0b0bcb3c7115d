package eval

import (
	"math"
	"slices"
	"sort"
	"time"
)

// The thresholds tried are the RTTs of two digits, from 10 µs to 99 s.
const (
	levelsADecade = 90
	levelCount    = 7 * levelsADecade
)

// level returns threshold i in milliseconds.
func level(i int) float64 { return float64(10+i%levelsADecade) * math.Pow10(i/levelsADecade) / 1000 }

// levelOf returns the lowest threshold that an RTT is not over.
func levelOf(ms float64) int {
	digits, i := math.Round(ms*1e6), 0
	unit := 1000.0
	for ; digits > 100*unit; unit *= 10 {
		i += levelsADecade
	}
	return min(i+max(int(math.Ceil(digits/unit))-10, 0), levelCount-1)
}

// levels finds, for every threshold at once, how much of the time a path was
// over it and how many incidents that made.
type levels struct {
	// gap is the calm that ends an incident.
	gap       time.Duration
	replies   [levelCount]int // by the level of their median
	incidents [levelCount]int
	// peaks is the medians of the last gap that nothing later has matched: the
	// highest first, and the latest last.
	peaks []peak
}

type peak struct {
	level int
	until time.Duration
}

func (l *levels) add(now time.Duration, median float64) {
	reached := levelOf(median)
	l.replies[reached]++
	// An incident is open at every level under the highest recent peak.
	open := 0
	if n := len(l.peaks); n > 0 {
		l.peaks[n-1].until = now // a median holds until the next
		for l.peaks[0].until < now-l.gap {
			l.peaks = slices.Delete(l.peaks, 0, 1)
		}
		open = l.peaks[0].level
	}
	for i := open; i < reached; i++ {
		l.incidents[i]++
	}
	for len(l.peaks) > 0 && l.peaks[len(l.peaks)-1].level <= reached {
		l.peaks = l.peaks[:len(l.peaks)-1]
	}
	l.peaks = append(l.peaks, peak{reached, now})
}

// over returns the share of the replies at which the path was over a level.
func (l *levels) over(level int) float64 {
	var above, all int
	for i, n := range l.replies {
		all += n
		if i > level {
			above += n
		}
	}
	return share(above, all)
}

// quantile returns the lowest level that the path was within for a share p of the replies.
func (l *levels) quantile(p float64) int {
	return sort.Search(levelCount, func(i int) bool { return l.over(i) <= 1-p })
}

// A suggested threshold is far enough up the path's range to mean a filling
// queue, and far enough under its peaks to leave time for a warning.
const (
	suggestedHeight = 0.6
	// leastRise, in milliseconds, keeps it clear of a calm path's typical RTT, as
	// for the automatic threshold.
	leastRise = 10.0
	// mostFactor, times the RTT that 9 replies in 10 are within, keeps one stall
	// from lifting it to seconds.
	mostFactor = 2.0
)

// report returns the suggested threshold, and a ladder of others around it.
func (l *levels) report(duration time.Duration) (suggested *Threshold, ladder []Threshold) {
	describe := func(i int) Threshold {
		return Threshold{level(i), l.over(i), l.incidents[i], float64(l.incidents[i]) / duration.Hours()}
	}
	floor, top := level(l.quantile(0.01)), level(max(l.quantile(0.995)-1, 0)) // rounded down, as the result is up
	least := levelOf(level(l.quantile(0.1)) + leastRise)
	most := levelOf(mostFactor * level(l.quantile(0.9)))
	best := max(least, min(levelOf(floor+suggestedHeight*(top-floor)), most))
	rungs := []int{best}
	for _, p := range []float64{0.9, 0.99, 0.999, 1} {
		rungs = append(rungs, l.quantile(p))
	}
	slices.Sort(rungs)
	for _, i := range slices.Compact(rungs) {
		ladder = append(ladder, describe(i))
	}
	return new(describe(best)), ladder
}
