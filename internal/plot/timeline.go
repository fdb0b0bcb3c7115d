package plot

import "time"

// A span is a range of RTTs in milliseconds. The zero span is empty.
type span struct{ low, high float32 }

// leastRTT stands in for an RTT that was rounded to zero.
const leastRTT = time.Microsecond

func between(low, high time.Duration) span {
	ms := func(d time.Duration) float32 { return float32(max(d, leastRTT).Seconds() * 1000) }
	return span{ms(low), ms(high)}
}

func (s span) empty() bool { return s.high == 0 }

func (s span) union(o span) span {
	switch {
	case s.empty():
		return o
	case o.empty():
		return s
	}
	return span{min(s.low, o.low), max(s.high, o.high)}
}

// marks is a set of open alerts.
type marks uint8

const (
	predicted marks = 1 << iota
	congested
	lossy // loss or down
)

// A column is all that happened in a stretch of time. It keeps extremes, so
// that a spike shows however long the recording is.
type column struct {
	measured, forecast, interval, threshold span
	sum                                     float64 // of the RTTs measured
	replies, probes, lost                   uint32
	marks                                   marks
}

func (c *column) merge(o *column) {
	c.measured = c.measured.union(o.measured)
	c.forecast = c.forecast.union(o.forecast)
	c.interval = c.interval.union(o.interval)
	c.threshold = c.threshold.union(o.threshold)
	c.sum += o.sum
	c.replies += o.replies
	c.probes += o.probes
	c.lost += o.lost
	c.marks |= o.marks
}

func (c *column) mean() span {
	mean := float32(c.sum / float64(max(c.replies, 1)))
	return span{mean, mean}
}

// maxColumns is about the width of a chart in pixels.
const maxColumns = 1600

// A timeline is columns of equal width, which doubles whenever they run out.
type timeline struct {
	start, width time.Duration
	columns      []column
}

func newTimeline(start time.Duration) timeline {
	return timeline{start: start, width: time.Millisecond}
}

func (t *timeline) end() time.Duration { return t.start + time.Duration(len(t.columns))*t.width }

func (t *timeline) index(at time.Duration) int { return int(max(0, at-t.start) / t.width) }

// add merges c into the column that holds a moment.
func (t *timeline) add(at time.Duration, c *column) {
	for t.index(at) >= maxColumns {
		for i, old := range t.columns {
			if i%2 == 0 {
				t.columns[i/2] = old
			} else {
				t.columns[i/2].merge(&old)
			}
		}
		t.columns = t.columns[:(len(t.columns)+1)/2]
		t.width *= 2
	}
	i := t.index(at)
	if missing := i + 1 - len(t.columns); missing > 0 {
		t.columns = append(t.columns, make([]column, missing)...)
	}
	t.columns[i].merge(c)
}

// A stretch is something that held from one moment to another.
type stretch struct {
	from, to time.Duration
	column
}

// paint merges a stretch into the columns that it covers.
func (t *timeline) paint(s *stretch) {
	if s.to < t.start {
		return
	}
	for i := t.index(s.from); i <= min(t.index(s.to), len(t.columns)-1); i++ {
		t.columns[i].merge(&s.column)
	}
}
