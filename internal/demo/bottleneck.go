package demo

import (
	"math/rand/v2"
	"time"
)

// The link is a home connection with a bloated buffer.
const (
	bitsPerSecond = 20e6
	idleRTT       = 20 * time.Millisecond
	bufferDepth   = 150 * time.Millisecond
	fullPacket    = 1500 // bytes
)

// The cross traffic.
const (
	// backgroundLoad is the share of the link that chatter always takes.
	backgroundLoad = 0.15
	// firstTransfer leaves the viewer a few seconds of the calm path.
	firstTransfer = 4 * time.Second

	shortestTransfer, longestTransfer = 2 * time.Second, 4 * time.Second
	// A pause outlasts the second that an alert takes to resolve.
	shortestPause, longestPause = 3 * time.Second, 5 * time.Second
	mostFlows                   = 3
	initialWindow               = 10 // packets, as in RFC 6928
)

// A bottleneck is a first-in first-out queue that drops at the tail, and the
// cross traffic that shares it. The cross traffic's packets take their turn
// and their room like any other, but never touch a socket.
type bottleneck struct {
	rand    *rand.Rand
	emptyAt time.Duration // when all that is queued will have left

	nextBackground time.Duration
	transfer       transfer
}

// A transfer is a few TCP flows in congestion avoidance: each adds a packet to
// the window every round trip, and a loss halves it.
type transfer struct {
	next, end time.Duration
	flows     int
	window    float64 // packets
}

func newBottleneck(r *rand.Rand) *bottleneck {
	b := &bottleneck{rand: r}
	b.planTransfer(firstTransfer)
	return b
}

// pass queues a packet behind the cross traffic that came before now, and
// returns when it leaves, or false if it is dropped.
func (b *bottleneck) pass(now time.Duration, bytes int) (time.Duration, bool) {
	for min(b.nextBackground, b.transfer.next) <= now {
		if b.nextBackground < b.transfer.next {
			b.sendBackground()
		} else {
			b.sendTransfer()
		}
	}
	ok := b.enqueue(now, bytes)
	return b.emptyAt, ok
}

func (b *bottleneck) enqueue(now time.Duration, bytes int) bool {
	if b.emptyAt-now > bufferDepth {
		return false
	}
	b.emptyAt = max(b.emptyAt, now) + serialisation(bytes)
	return true
}

// sendBackground sends one packet of a Poisson stream.
func (b *bottleneck) sendBackground() {
	b.enqueue(b.nextBackground, fullPacket)
	b.nextBackground += time.Duration(b.rand.ExpFloat64() * float64(serialisation(fullPacket)) / backgroundLoad)
}

// sendTransfer sends one packet, and paces the next so that a window takes a round trip.
func (b *bottleneck) sendTransfer() {
	t := &b.transfer
	if b.enqueue(t.next, fullPacket) {
		t.window += float64(t.flows) / t.window
	} else {
		t.window = max(t.window/2, initialWindow)
	}
	rtt := idleRTT + b.emptyAt - t.next
	if t.next += time.Duration(float64(rtt) / t.window); t.next > t.end {
		b.planTransfer(t.end + b.between(shortestPause, longestPause))
	}
}

func (b *bottleneck) planTransfer(start time.Duration) {
	b.transfer = transfer{
		next:   start,
		end:    start + b.between(shortestTransfer, longestTransfer),
		flows:  1 + b.rand.IntN(mostFlows),
		window: initialWindow,
	}
}

func (b *bottleneck) between(least, most time.Duration) time.Duration {
	return least + time.Duration(b.rand.Int64N(int64(most-least)))
}

func serialisation(bytes int) time.Duration {
	return time.Duration(float64(8*bytes) / bitsPerSecond * float64(time.Second))
}
