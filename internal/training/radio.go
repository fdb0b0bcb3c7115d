package training

import "math"

// The functions in this file each add one trouble of real paths to a trace.

// jitter adds a skewed delay of the given mean, which keeps the share memory of
// its value from one probe to the next.
func jitter(d dice, probes []Probe, mean, memory float64) {
	var level float64
	skew := d.between(0.3, 0.9)
	for i := range probes {
		level = memory*level + math.Sqrt(1-memory*memory)*d.NormFloat64()
		probes[i].RTT += mean * math.Exp(skew*level-skew*skew/2)
	}
}

// spikes delays lone probes, as link-layer retries do.
func spikes(d dice, probes []Probe, share, mean float64) {
	for i := range probes {
		if d.chance(share) {
			probes[i].RTT += d.pareto(mean)
		}
	}
}

// lose drops lone probes.
func lose(d dice, probes []Probe, share float64) {
	for i := range probes {
		if d.chance(share) {
			probes[i].RTT = math.NaN()
		}
	}
}

// stalls stops the link now and then, as a handover does. When it comes back it
// delivers the probes of the last held seconds at once; the rest are lost.
func stalls(d dice, probes []Probe, every, typical, held float64) {
	spread := d.between(0.1, 1)
	var start, end float64
	for i := range probes {
		p := &probes[i]
		for p.Sent >= end {
			start = end + every*d.ExpFloat64()
			end = start + typical*math.Exp(spread*d.NormFloat64())
		}
		if wait := end - p.Sent; p.Sent >= start {
			p.RTT += wait
			if wait > held {
				p.RTT = math.NaN()
			}
		}
	}
}

// shifts moves the RTT to a new level now and then, as a route change does.
func shifts(d dice, probes []Probe, every, most float64) {
	var level, until float64
	for i := range probes {
		if probes[i].Sent >= until {
			level, until = most*d.Float64(), until+every*d.between(0.5, 1.5)
		}
		probes[i].RTT += level
	}
}

// inOrder lets no reply overtake another.
func inOrder(probes []Probe) {
	var last float64
	for i, p := range probes {
		if !p.Lost() {
			last = max(last, p.Sent+p.RTT)
			probes[i].RTT = last - p.Sent
		}
	}
}

// quantise rounds RTTs up to whole milliseconds, as many tools print them.
func quantise(probes []Probe) {
	for i := range probes {
		probes[i].RTT = math.Ceil(probes[i].RTT/ms) * ms
	}
}
