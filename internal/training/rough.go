package training

import "math"

// bursty is like paced, but each flow sends a whole segmentation-offload packet
// at a time. The queue then carries a strong ripple with the flows' periods.
func bursty(d dice, seconds float64) []Probe {
	b := shaper(d)
	flows := make([]*flow, int(d.scale(5, 18)))
	pace := 2 * d.between(0.55, 0.95) * b.rate / float64(len(flows)) // each is on half the time
	mean, burst := d.scale(0.35, 1.2), int(d.scale(3, 12))
	spell := func() float64 { return d.pareto(mean) }
	like := flow{
		control: control(d.IntN(3)), pace: func() float64 { return pace }, on: spell, off: spell,
		opening: int(d.oneOf(0, 0, initialWindow)), tolerance: b.limit * d.between(0.3, 0.9),
	}
	for i := range flows {
		f := like
		f.burst, f.next, flows[i] = burst+d.IntN(2), spell(), &f
	}
	probes := b.carry(d, flows, d.oneOf(5, 5, 5, 5, 5, 2, 10)*ms, seconds)
	jitter(d, probes, b.rtt*d.scale(0.002, 0.03)+0.005*ms, 0)
	return probes
}

// mixed gives a path any mix of troubles, at any interval up to minutes. Its
// length is counted in probes, so that slow paths teach as much as fast ones.
func mixed(d dice, _ float64) []Probe {
	const count = 5000
	interval, spread := d.scale(5, 120)*ms, d.scale(0.1, 10)*ms
	if d.chance(0.2) {
		interval = d.scale(0.2, 300)
	}
	probes := level(0, interval, count*interval)
	jitter(d, probes, spread, d.oneOf(0, d.between(0, 0.9), d.between(0, 0.9)))
	if d.chance(0.5) {
		spells(d, probes, d.scale(100, 2000), d.scale(10, 300))
	}
	if d.chance(0.6) {
		jitter(d, probes, spread*d.scale(0.4, 6), 1-1/d.scale(5, 500))
	}
	if d.chance(0.3) {
		ripple(probes, spread*d.scale(1, 6), d.Float64())
	}
	if d.chance(0.3) {
		swell(d, probes, spread*d.scale(3, 40), d.scale(0.01, 0.5))
	}
	if d.chance(0.6) {
		spikes(d, probes, d.scale(1e-3, 3e-2), spread*d.scale(3, 30))
	}
	if d.chance(0.5) {
		shifts(d, probes, interval*d.scale(100, 2000), spread*d.scale(2, 60))
	}
	rtt := d.scale(1, 200) * ms
	for i := range probes {
		probes[i].RTT += rtt
	}
	if interval < 0.2 && d.chance(0.7) {
		typical := interval * d.scale(2, 30)
		stalls(d, probes, typical*d.scale(3, 300), typical, d.oneOf(math.Inf(1), math.Inf(1), typical))
	}
	if d.chance(0.4) {
		lose(d, probes, d.scale(2e-3, 0.15))
	}
	if d.chance(0.7) {
		inOrder(probes)
	}
	if spread > ms && d.chance(0.3) {
		quantise(probes)
	}
	return probes
}

// spells multiplies the delay so far, every so many probes and for so many, as
// a neighbour's traffic does on a shared medium.
func spells(d dice, probes []Probe, every, length float64) {
	gain := 1.0
	for i := range probes {
		if gain == 1 && d.chance(1/every) {
			gain = d.scale(2, 12)
		} else if d.chance(1 / length) {
			gain = 1
		}
		probes[i].RTT *= gain
	}
}

// ripple makes each probe wait for the next frame of a slotted link. A probe's
// place in the frame moves on by the share step.
func ripple(probes []Probe, frame, step float64) {
	for i := range probes {
		_, place := math.Modf(float64(i) * step)
		probes[i].RTT += frame * (1 - place)
	}
}

// swell adds a queue of the given depth that fills or drains at a steady rate,
// about the share pace of its depth a probe, until the rate changes.
func swell(d dice, probes []Probe, depth, pace float64) {
	var filled, rate float64
	for i := range probes {
		if d.chance(pace / 4) {
			rate = pace / 2 * d.NormFloat64()
		}
		filled = min(max(filled+rate, 0), 1)
		probes[i].RTT += depth * filled
	}
}
