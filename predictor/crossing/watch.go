package crossing

import (
	"math"
	"time"
)

// A Moment is a path just after a reply. RTTs are in milliseconds.
type Moment struct {
	// Seq is the probe's slot; a gap is a probe that was lost.
	Seq uint64
	// Sent and Now are when the probe left and when its reply came. Interval is
	// the time between probes.
	Sent, Now, Interval time.Duration
	RTT                 float64
	// Median is that of the last five replies, and the path is Congested while
	// it is over Threshold.
	Median, Threshold float64
	Congested         bool
	// Forecasts are the default model's at each of the Horizons, or all zero.
	Forecasts [4]float64
}

// Horizons returns those at which the network was trained to read forecasts.
func Horizons() []int { return []int{1, 5, 10, 40} }

// smoothing holds the time constants, in seconds, of a chain of averages, each
// of the one before. The step from one to the next is the slope at that scale.
var smoothing = [...]float64{0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 10}

// marks are the heights, from the floor at 0 to the threshold at 1, from which a
// path's record of going on to cross is kept. One more is kept of lone replies
// over the threshold.
var marks = [...]float64{0.35, 0.6, 0.85}

const (
	// history is the number of replies kept: a third of a second at the default interval.
	history = 64
	// The floor, the peak, the crest and the share of time congested forget over
	// these many seconds. The floor must outlast congestion, and still follow a route.
	floorMemory, peakMemory, crestMemory, busyMemory = 200, 60, 1, 30
	// Roughness and loss are averaged over these many replies.
	roughNow, roughUsually, lossMemory = 8, 400, 32
	// ceiling is the height at which RTTs are cut, so that one spike moves the averages little.
	ceiling = 2
	// gate is the height that two replies in a row must pass before the network is asked.
	gate = 0.3
	// aftermath is the time after congestion in which a high RTT is its tail, not a
	// new approach. It leaves time to warn of what comes a Window later.
	aftermath = 800 * time.Millisecond
)

// A Watch keeps what a path's replies say about its next second. The zero value is ready.
type Watch struct {
	// approaches is the record from each of the marks, and from lone high replies.
	approaches [len(marks) + 1]Tally
	trials     [len(marks) + 1]trial

	last               Moment
	replies            uint
	start, congestedAt time.Duration
	// floor is the RTT of an empty queue, and span the way from there to the threshold.
	floor, span         float64
	peak, crest         float64 // the highest median lately, and just now
	rough, usuallyRough float64 // the mean size of the RTT's second difference
	busy, loss          float64
	smooth              [len(smoothing)]float64
	recent              [history]float32
}

// Add takes the next reply, and reports whether congestion is near enough, and
// not yet there, for its Signs to be worth judging.
func (w *Watch) Add(m *Moment) bool {
	if w.replies == 0 {
		w.reset(m)
	}
	w.replies++
	dt := max(m.Sent-w.last.Sent, m.Interval/2).Seconds()
	follow := func(average *float64, value, memory float64) { *average += (value - *average) * dt / (dt + memory) }
	if m.Seq > w.last.Seq {
		// A run of lost probes is an outage, which says no more than three do.
		w.loss += (float64(min(m.Seq-w.last.Seq-1, 3)) - w.loss) / lossMemory
	}
	// Slow replies that come in a bunch are the end of a stall, and foretell nothing.
	bunched := w.last.RTT > m.Threshold && m.Now-w.last.Now < (m.Sent-w.last.Sent)/4
	seq, sent := max(m.Seq, w.last.Seq), max(m.Sent, w.last.Sent)
	w.last = *m
	w.last.Seq, w.last.Sent = seq, sent

	follow(&w.floor, m.Median, floorMemory)
	w.floor = min(w.floor, m.RTT)
	w.span = max(m.Threshold-w.floor, m.Threshold/100)
	rtt, median := min(m.RTT, w.floor+ceiling*w.span), min(m.Median, w.floor+ceiling*w.span)

	w.recent[w.replies%history] = float32(rtt)
	bend := math.Abs(rtt - 2*w.back(1) + w.back(2))
	w.rough += (bend - w.rough) / float64(min(w.replies, roughNow))
	w.usuallyRough += (bend - w.usuallyRough) / float64(min(w.replies, roughUsually))
	for i, memory := range &smoothing {
		follow(&w.smooth[i], rtt, memory)
		rtt = w.smooth[i]
	}
	follow(&w.peak, w.floor, peakMemory)
	follow(&w.crest, w.floor, crestMemory)
	w.peak, w.crest = max(w.peak, median), max(w.crest, median)

	var busy float64
	if m.Congested {
		w.congestedAt, busy = m.Now, 1
	}
	follow(&w.busy, busy, min(busyMemory, (m.Now-w.start+2*Window).Seconds()))
	w.keepRecord(m)
	return w.calm() > aftermath && !bunched && w.withinReach(m.RTT)
}

// withinReach reports whether the threshold is no further off than noise, and
// some 600 ms at the present slope, could carry the RTT. Hardly any warning could
// be given otherwise, so a path that is low or steady costs next to nothing.
func (w *Watch) withinReach(rtt float64) bool {
	rise := max(rtt-w.smooth[3], 0) // over about 150 ms
	return min(rtt, w.back(1)) > w.floor+gate*w.span && w.last.Threshold-rtt < 4*rise+2*w.rough+w.span/10
}

func (w *Watch) reset(m *Moment) {
	w.last, w.floor = *m, m.Median
	w.start, w.congestedAt = m.Now, m.Now-time.Hour
	for i := range w.smooth {
		w.smooth[i] = m.Median
	}
	for i := range w.recent {
		w.recent[i] = float32(m.Median)
	}
}

func (w *Watch) keepRecord(m *Moment) {
	for i := range w.trials {
		if came, settled := w.trials[i].settle(m.Now, m.Congested); settled {
			w.approaches[i].add(came)
		}
	}
	if w.calm() <= aftermath {
		return
	}
	for i, mark := range &marks {
		if m.Median > w.floor+mark*w.span {
			w.trials[i].begin(m.Now)
		}
	}
	if m.RTT > m.Threshold {
		w.trials[len(marks)].begin(m.Now)
	}
}

// calm returns the time from the path's last congested reply to its latest.
func (w *Watch) calm() time.Duration { return w.last.Now - w.congestedAt }

// back returns the RTT of n replies ago.
func (w *Watch) back(n uint) float64 { return float64(w.recent[(w.replies-n)%history]) }
