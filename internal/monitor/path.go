package monitor

import "time"

// medianOf is the number of replies whose median decides congestion: the fewest
// that two spikes in a row do not sway.
const medianOf = 5

// A path is what is known of a target's path at one moment.
type path struct {
	now time.Duration
	// recent holds the last replies' RTTs in arrival order, the newest first.
	recent  [medianOf]time.Duration
	replies uint64
	// median is that of recent, or the last RTT until recent is full.
	median time.Duration
	// baseline and threshold are zero until known.
	baseline, threshold time.Duration
	congested           bool
	pace                pace
	flight              flight
}

func (p *path) addReply(rtt time.Duration) {
	a, b, c, d := p.recent[0], p.recent[1], p.recent[2], p.recent[3]
	p.recent = [medianOf]time.Duration{rtt, a, b, c, d}
	p.median = rtt
	if p.replies++; p.replies >= medianOf {
		// Neither the least nor the greatest of four can be the median of five.
		x, y := max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
		p.median = max(min(x, y), min(max(x, y), rtt))
	}
}

// paceSmoothing is the number of probes over which the interval is averaged,
// enough to even out the jitter of a timer.
const paceSmoothing = 8

// A pace learns the interval between probes from their send times.
type pace struct {
	interval time.Duration // zero until two probes were due
	seq      uint64
	sent     time.Duration
	started  bool
}

func (p *pace) add(seq uint64, sent time.Duration) {
	if p.started && seq > p.seq && sent > p.sent {
		gap := sent - p.sent
		if slots := seq - p.seq; slots > 1 {
			gap /= time.Duration(slots)
		}
		if p.interval == 0 {
			p.interval = gap
		}
		// A hole in a recording is not a change of pace.
		p.interval += (min(gap, 2*p.interval) - p.interval) / paceSmoothing
	}
	p.seq, p.sent, p.started = seq, sent, true
}

// maxFlight is over a second of probes at the default interval. Further ones
// go unrecorded, which can only make the oldest seem younger than it is.
const maxFlight = 256

// A flight holds the probes that are still expected, oldest first: those sent
// after the newest one that was settled. Queues keep order, so a probe that was
// overtaken is probably lost, and says nothing about delay.
type flight struct {
	head, tail uint
	probes     [maxFlight]departure
}

type departure struct {
	seq  uint64
	sent time.Duration
}

func (f *flight) len() int { return int(f.tail - f.head) }

// at returns the i'th oldest probe.
func (f *flight) at(i int) departure { return f.probes[(f.head+uint(i))%maxFlight] }

func (f *flight) push(seq uint64, sent time.Duration) {
	if f.len() == 0 {
		f.head, f.tail = 0, 0 // a short path stays within one cache line
	}
	if f.len() < maxFlight {
		f.probes[f.tail%maxFlight] = departure{seq, sent}
		f.tail++
	}
}

func (f *flight) settle(seq uint64) {
	for f.len() > 0 && f.at(0).seq <= seq {
		f.head++
	}
}
