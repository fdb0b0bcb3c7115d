package training

import (
	"cmp"
	"math"
)

// Sizes on the wire, in bytes.
const (
	packetSize = 1514
	probeSize  = 554
)

// A bottleneck is a drop-tail queue in front of a link.
type bottleneck struct {
	rate   float64 // bytes a second
	limit  float64 // the longest wait; a packet that would wait longer is dropped
	bucket float64 // the seconds of sending that a shaper saves up while idle
	rtt    float64 // of the path with an empty queue
	freeAt float64 // when all that is queued has left
}

// send returns the round trip of a packet that enters at now, or NaN if it is dropped.
func (b *bottleneck) send(now, size float64) float64 {
	done := max(b.freeAt, now-b.bucket) + size/b.rate
	if done-now > b.limit {
		return math.NaN()
	}
	b.freeAt = done
	return b.rtt + max(done-now, 0)
}

// carry sends a probe every interval through the bottleneck among the flows.
func (b *bottleneck) carry(d dice, flows []*flow, interval, seconds float64) []Probe {
	probes := make([]Probe, int(seconds/interval))
	for i := range probes {
		due := float64(i) * interval
		for {
			first := flows[0]
			for _, f := range flows[1:] {
				if f.next < first.next {
					first = f
				}
			}
			if first.next >= due {
				break
			}
			first.step(d, b)
		}
		probes[i] = Probe{due, b.send(due, probeSize)}
	}
	return probes
}

// control is how a flow limits the packets that it has in flight.
type control int

const (
	unlimited control = iota // UDP
	byLoss                   // a window that grows until a drop, as in Reno and CUBIC
	byDelay                  // a window that stops growing as the queue does, as in BBR
)

// A flow is an on/off source of cross traffic.
type flow struct {
	control control
	// pace draws the bytes a second of each spell; on and off draw their lengths.
	pace, on, off func() float64
	burst         int     // packets sent back to back
	opening       int     // packets at the start of a spell that are not paced
	caution       float64 // the window at which slow start ends without a drop, as with HyStart; 0 for never
	tolerance     float64 // the queueing delay at which byDelay stops growing

	next, until, rate float64 // the next step, and the spell's end and pace
	window, slowStart float64 // in packets
	recovering        float64 // drops before this time are of one loss event
	flight            []ack
}

// An ack tells a flow of one packet's fate.
type ack struct{ at, rtt float64 }

const initialWindow = 10

// step sends what the flow may at f.next, and sets the time of its next step.
func (f *flow) step(d dice, b *bottleneck) {
	now, burst := f.next, f.burst
	switch {
	case f.rate > 0 && now >= f.until:
		f.rate, f.next = 0, now+f.off()
		return
	case f.rate == 0:
		f.rate, f.until, f.flight = f.pace(), now+f.on(), f.flight[:0]
		f.window, f.slowStart = initialWindow, cmp.Or(f.caution, math.Inf(1))
		burst = max(burst, f.opening)
	}
	for len(f.flight) > 0 && f.flight[0].at <= now {
		f.adjust(f.flight[0], b)
		f.flight = f.flight[1:]
	}
	if float64(len(f.flight)) >= f.window {
		f.next = f.flight[0].at
		return
	}
	for range burst {
		rtt := b.send(now, packetSize)
		if f.control != unlimited {
			f.flight = append(f.flight, ack{max(b.freeAt, now) + b.rtt, rtt})
		}
	}
	f.next = now + float64(f.burst)*packetSize/f.rate*d.between(0.95, 1.05)
}

// adjust moves the window on an ack.
func (f *flow) adjust(a ack, b *bottleneck) {
	switch {
	case math.IsNaN(a.rtt):
		if a.at > f.recovering {
			f.window = max(0.7*f.window, 2)
			f.slowStart, f.recovering = f.window, a.at+b.rtt+b.limit
		}
	case f.control == byDelay && a.rtt > b.rtt+f.tolerance:
		f.window = max(f.window-1/f.window, 4)
	case float64(2*len(f.flight)) < f.window: // a window that is not used does not grow
	case f.window < f.slowStart:
		f.window++
	default:
		f.window += 1 / f.window
	}
}
