package training

import (
	"fmt"
	"math"
)

// Kind is a family of simulated paths.
type Kind string

// The kinds.
const (
	Paced    Kind = "paced"    // paced on/off flows that now and then outrun a link
	Overload Kind = "overload" // an idle link that one steady source overloads at times
	Transfer Kind = "transfer" // a quiet link on which a few TCP flows slowly build a queue
	Bloat    Kind = "bloat"    // bulk TCP in a deep buffer, probed slowly
	Radio    Kind = "radio"    // jitter, spikes and stalls, with no queue to watch
	Calm     Kind = "calm"     // no congestion; lone spikes, loss and outages
	Bursty   Kind = "bursty"   // paced flows that send many packets at a time
	Buffered Kind = "buffered" // paced TCP whose sockets go on sending after a spell
	Mixed    Kind = "mixed"    // any mix of troubles, at any interval
)

// Kinds lists every Kind.
func Kinds() []Kind {
	return []Kind{Paced, Overload, Bloat, Radio, Calm, Bursty, Mixed, Transfer, Buffered}
}

// Simulate returns the given seconds of a path of the kind, with its settings
// and its traffic drawn from seed.
func Simulate(kind Kind, seed uint64, seconds float64) Trace {
	path := map[Kind]func(dice, float64) []Probe{
		Paced: paced, Overload: overload, Bloat: bloat, Radio: radio, Calm: calm, Bursty: bursty, Mixed: mixed,
		Transfer: transfer, Buffered: buffered,
	}[kind]
	return Trace{fmt.Sprintf("%s-%d", kind, seed), path(newDice(seed, kind), seconds)}
}

const mbit = 1e6 / 8 // in bytes a second

// shaper draws a link of 6 to 20 Mbit/s, half the time inside one machine.
func shaper(d dice) *bottleneck {
	b := &bottleneck{rate: d.scale(6, 20) * mbit, limit: d.scale(60, 250) * ms, rtt: d.scale(0.02, 0.1) * ms}
	b.bucket = d.scale(1, 10) * packetSize / b.rate
	if d.chance(0.4) {
		b.rtt = d.scale(1, 150) * ms
	}
	return b
}

func paced(d dice, seconds float64) []Probe {
	b := shaper(d)
	flows := make([]*flow, int(d.scale(5, 20)))
	pace := 2 * d.between(0.5, 0.95) * b.rate / float64(len(flows)) // each is on half the time
	mean := d.scale(0.35, 1.5)
	spell := func() float64 { return d.pareto(mean) }
	if d.chance(0.3) {
		spell = func() float64 { return mean * d.ExpFloat64() }
	}
	like := flow{
		control: control(d.IntN(3)), pace: func() float64 { return pace }, on: spell, off: spell,
		burst: int(d.oneOf(1, 2, 2, 3, 4, 5)), opening: int(d.oneOf(0, 0, initialWindow)),
		tolerance: b.limit * d.between(0.3, 0.9),
	}
	for i := range flows {
		f := like
		f.next, flows[i] = spell(), &f
	}
	probes := b.carry(d, flows, d.oneOf(5, 5, 5, 5, 5, 2, 10, 20)*ms, seconds)
	jitter(d, probes, b.rtt*d.scale(0.002, 0.03)+0.005*ms, 0)
	return probes
}

func overload(d dice, seconds float64) []Probe {
	b := shaper(d)
	interval := d.oneOf(5, 5, 5, 5, 1, 10, 20, 50) * ms
	spare := b.rate - probeSize/interval
	source := &flow{
		burst: int(d.oneOf(1, 1, 2, 4)), next: d.between(2, 8),
		on:  func() float64 { return d.scale(0.4, 4) },
		off: func() float64 { return d.between(2, 8) },
		pace: func() float64 {
			if d.chance(0.2) {
				return spare * d.between(0.3, 1)
			}
			return spare + b.rate*d.scale(0.03, 1.5)
		},
	}
	probes := b.carry(d, []*flow{source}, interval, seconds)
	jitter(d, probes, b.rtt*d.scale(0.002, 0.03)+0.005*ms, 0)
	spikes(d, probes, d.scale(1e-4, 3e-3), d.scale(0.1, 5)*ms)
	return probes
}

func transfer(d dice, seconds float64) []Probe {
	b := &bottleneck{rate: d.scale(8, 50) * mbit, limit: d.scale(40, 300) * ms, rtt: d.scale(2, 60) * ms}
	fast := func() float64 { return 2 * b.rate }
	gap := packetSize / (b.rate * d.scale(0.01, 0.4))
	chatter := &flow{burst: 1, pace: fast, on: func() float64 { return 0 }, off: func() float64 { return gap * d.ExpFloat64() }}
	flows := []*flow{chatter}
	count := d.oneOf(1, 1, 2, 3)
	for range int(count) {
		flows = append(flows, &flow{
			control: byLoss, burst: int(d.oneOf(1, 1, 2)), next: d.between(2, 8), pace: fast,
			caution: b.rate * b.rtt / packetSize * d.between(0.3, 1),
			on:      func() float64 { return d.scale(0.3, 8) },
			off:     func() float64 { return count * d.between(2, 8) },
		})
	}
	probes := b.carry(d, flows, d.oneOf(5, 5, 5, 5, 10, 20)*ms, seconds)
	jitter(d, probes, d.scale(0.01, 0.7)*ms, 0)
	if d.chance(0.5) { // a busy host pauses for a few probes
		stalls(d, probes, d.scale(3, 30), d.scale(3, 15)*ms, math.Inf(1))
	}
	return probes
}

func bloat(d dice, seconds float64) []Probe {
	b := &bottleneck{rate: d.scale(2, 20) * mbit, limit: d.scale(60, 600) * ms, rtt: d.scale(5, 80) * ms}
	flows := make([]*flow, int(d.scale(1, 12)))
	mean := d.scale(0.5, 20)
	idle := mean * d.scale(0.3, 2) * math.Sqrt(float64(len(flows)))
	for i := range flows {
		flows[i] = &flow{
			control: byLoss, burst: 1, next: d.between(2, 8),
			pace: func() float64 { return 3 * b.rate },
			on:   func() float64 { return d.pareto(mean) },
			off:  func() float64 { return d.pareto(idle) },
		}
	}
	probes := b.carry(d, flows, d.oneOf(10, 20, 50, 50, 50, 100, 200)*ms, seconds)
	jitter(d, probes, b.limit*d.scale(0.005, 0.3), d.between(0, 0.8))
	if d.chance(0.3) {
		stalls(d, probes, d.scale(1, 20), d.scale(50, 300)*ms, math.Inf(1))
	}
	inOrder(probes)
	return probes
}

// level returns probes that all take rtt.
func level(rtt, interval, seconds float64) []Probe {
	probes := make([]Probe, int(seconds/interval))
	for i := range probes {
		probes[i] = Probe{float64(i) * interval, rtt}
	}
	return probes
}

func radio(d dice, seconds float64) []Probe {
	rtt := d.scale(1, 120) * ms
	probes := level(rtt, d.oneOf(5, 10, 15, 20, 30, 50, 50, 100)*ms, seconds)
	jitter(d, probes, d.scale(1.5, 20)*ms, d.between(0, 0.9))
	spikes(d, probes, d.scale(1e-3, 3e-2), d.scale(5, 50)*ms)
	if d.chance(0.3) {
		shifts(d, probes, 15, rtt/2)
	}
	if d.chance(0.75) {
		stalls(d, probes, d.scale(4, 40), d.scale(60, 800)*ms, d.oneOf(math.Inf(1), math.Inf(1), d.scale(0.1, 1)))
	}
	if d.chance(0.3) {
		stalls(d, probes, d.scale(10, 100), d.scale(0.1, 3), 0)
	}
	if d.chance(0.4) {
		lose(d, probes, d.scale(1e-3, 0.15))
	}
	if d.chance(0.7) {
		inOrder(probes)
	}
	if d.chance(0.3) {
		quantise(probes)
	}
	return probes
}

func calm(d dice, seconds float64) []Probe {
	rtt := d.scale(0.02, 300) * ms
	probes := level(rtt, d.oneOf(5, 5, 5, 10, 20, 50, 200, 1000)*ms, seconds)
	jitter(d, probes, min(rtt*d.scale(0.01, 1), d.scale(0.5, 3)*ms), d.between(0, 0.6))
	spikes(d, probes, d.scale(3e-4, 1e-2), d.scale(1, 40)*ms)
	if d.chance(0.5) {
		lose(d, probes, d.scale(1e-3, 0.3))
	}
	if d.chance(0.7) {
		stalls(d, probes, d.scale(10, 60), d.scale(0.05, 4), 0)
	}
	if d.chance(0.2) {
		quantise(probes)
	}
	return probes
}
