package main

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"probe/internal/trace"
	"probe/predictor"
	"probe/predictor/crossing"
	"probe/probe"
	"probe/sink"
)

// An example is a path's signs, and how long after them it was congested.
type example struct {
	signs crossing.Signs
	wait  time.Duration
}

// A collector keeps a recording's replies, in order of arrival.
type collector struct {
	replies  []crossing.Moment
	interval time.Duration
}

func (c *collector) Observe(s probe.Sample) {
	switch s.Status {
	case probe.Sent:
		if s.Seq == 1 {
			c.interval = s.Sent
		}
	case probe.Answered, probe.Late:
		c.replies = append(c.replies, crossing.Moment{Seq: s.Seq, Sent: s.Sent, Now: s.At, RTT: s.RTT.Seconds() * 1000})
	}
}

func (*collector) Advance(time.Duration)            {}
func (*collector) Close(time.Duration, sink.Reason) {}

// read returns a trace's replies from the fifth on, which is the first to have a median.
func read(file string) ([]crossing.Moment, error) {
	recording, err := trace.Open(file, trace.Options{})
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	var c collector
	err = trace.Play(context.Background(), recording, probe.MaxTimeout, func(trace.Series) (trace.Observer, error) { return &c, nil })
	if err != nil {
		return nil, err
	}
	forecaster, err := predictor.New("default", crossing.Horizons())
	if err != nil {
		return nil, err
	}
	var last [5]float64
	for i := range c.replies {
		m := &c.replies[i]
		last[i%len(last)] = m.RTT
		sorted := last
		slices.Sort(sorted[:])
		m.Median, m.Interval = sorted[len(last)/2], c.interval
		for h, f := range forecaster.Update(predictor.Reply{Seq: m.Seq, Sent: m.Sent, RTT: m.RTT}) {
			m.Forecasts[h] = f.RTT
		}
	}
	return c.replies[min(len(last)-1, len(c.replies)):], nil
}

// A quota is how many thresholds a trace is played against: from all over the
// range of its RTTs, and at a rise of 8 to 56 ms over its floor, as people set them.
type quota struct{ spread, rises int }

// quotas favour the paths with a queue to watch, which have the most to teach.
// Any other kind gets one of each.
var quotas = map[string]quota{
	"ns2": {15, 3}, "buffered": {12, 2}, "bursty": {4, 1}, "paced": {3, 2},
	"overload": {1, 4}, "transfer": {1, 5},
}

// thresholds draws a trace's quota.
func thresholds(random *rand.Rand, name string, replies []crossing.Moment) []float64 {
	if len(replies) == 0 {
		return nil
	}
	rtts := make([]float64, len(replies))
	for i, m := range replies {
		rtts[i] = m.RTT
	}
	slices.Sort(rtts)
	floor, top := rtts[len(rtts)/100], rtts[len(rtts)*995/1000]

	kind, _, _ := strings.Cut(name, "-")
	q := cmp.Or(quotas[kind], quota{1, 1})
	var drawn []float64
	for i := range q.spread {
		height := 0.3 + 0.6*(float64(i)+random.Float64())/float64(q.spread)
		drawn = append(drawn, floor+max(height*(top-floor), 2))
	}
	for range q.rises {
		drawn = append(drawn, floor+8*math.Pow(7, random.Float64()))
	}
	return drawn
}

// perSecond is about how many examples are kept of each second near the threshold.
const perSecond = 4

// appendExamples plays the replies against a threshold. Neighbouring replies say
// much the same, so it keeps few, and most of those at which a warning is in
// question. The choice looks only at the past, which keeps probabilities true.
func appendExamples(examples []example, random *rand.Rand, replies []crossing.Moment, threshold float64) []example {
	var (
		watch   crossing.Watch
		crowd   float64 // the replies near the threshold in about the last second
		counted time.Duration
		next    int // the first congested reply from this one on
	)
	end := replies[len(replies)-1].Now
	// An agent's first episode matters most, and a trace has only one. So some
	// plays forget the path at short, regular intervals.
	life := end
	if random.IntN(4) == 0 {
		life = 12 * time.Second
	}
	// Users may choose another model or other horizons, so some plays have no forecasts.
	blind := random.IntN(5) == 0
	for i, m := range replies {
		if blind {
			clear(m.Forecasts[:])
		}
		if i > 0 && m.Now/life != replies[i-1].Now/life {
			watch = crossing.Watch{}
		}
		m.Threshold, m.Congested = threshold, m.Median > threshold
		if !watch.Add(&m) || m.Now > end-crossing.Window {
			continue
		}
		crowd, counted = 1+crowd*math.Exp((counted-m.Now).Seconds()), m.Now
		keep := perSecond / crowd
		switch before := replies[max(i-8, 0)].Median; {
		case m.RTT > threshold:
			keep *= 2
		case m.Median <= before || threshold-m.Median > 4*(m.Median-before): // not on its way
			keep /= 4
		}
		if random.Float64() > keep {
			continue
		}
		for next = max(next, i); next < len(replies)-1 && replies[next].Median <= threshold; {
			next++
		}
		e := example{wait: replies[next].Now - m.Now}
		watch.Signs(&e.signs)
		examples = append(examples, e)
	}
	return examples
}
