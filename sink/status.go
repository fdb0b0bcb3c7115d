package sink

import "time"

// A Status is one target as it stands now, for those who ask instead of
// listening: metrics, the status table and the live view. Its counts run from
// the target's start, so nothing between two looks is missed.
type Status struct {
	*Origin
	Counts
	// RTT is the median of the last five replies. It, Baseline, Threshold and
	// Forecast are zero until known.
	RTT, Baseline, Threshold time.Duration
	Forecast                 Forecast // at the furthest horizon
	// LossRatio is the share of probes lost in the loss alert's window.
	LossRatio float64
	Open      OpenAlerts
	Cause     string // why the target is down, where known

	RTTs                       Histogram
	Congested                  time.Duration
	Warnings                   WarningScore
	LossEpisodes, DownEpisodes uint64
}

// HistogramBounds are the upper bounds of a Histogram's buckets. They double
// from a fast LAN's RTT to past the default timeout.
var HistogramBounds = func() (bounds [17]time.Duration) {
	for i := range bounds {
		bounds[i] = 50 * time.Microsecond << i
	}
	return bounds
}()

// A Histogram counts RTTs.
type Histogram struct {
	// Buckets[i] counts the RTTs above bound i-1 and up to bound i. The last
	// bucket holds those above every bound.
	Buckets  [len(HistogramBounds) + 1]uint64
	Min, Max time.Duration
	// Sum is in seconds: a Duration would overflow within years on a slow path.
	Sum float64
}

// Add counts one RTT.
func (h *Histogram) Add(rtt time.Duration) {
	i := 0
	for i < len(HistogramBounds) && rtt > HistogramBounds[i] {
		i++
	}
	h.Buckets[i]++
	h.Sum += rtt.Seconds()
	h.Max = max(h.Max, rtt)
	if h.Min == 0 || rtt < h.Min {
		h.Min = rtt
	}
}
