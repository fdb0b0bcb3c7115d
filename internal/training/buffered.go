package training

// buffered is like bursty, for TCP from real sockets. When a program stops
// writing, its socket still has a backlog to send, so spells outlast pauses and
// a queue that has begun to grow goes on for longer.
func buffered(d dice, seconds float64) []Probe {
	b := shaper(d)
	flows := make([]*flow, int(d.scale(5, 16)))
	mean, backlog := d.scale(0.4, 1.2), d.between(0.05, 0.6)
	duty := (mean + backlog) / (2*mean + backlog)
	pace := d.between(0.6, 0.9) * b.rate / float64(len(flows)) / duty
	like := flow{
		control: byLoss, burst: int(d.scale(2, 9)), pace: func() float64 { return pace },
		on:  func() float64 { return d.pareto(mean) + backlog },
		off: func() float64 { return d.pareto(mean) },
	}
	for i := range flows {
		f := like
		f.next, flows[i] = f.off(), &f
	}
	probes := b.carry(d, flows, 5*ms, seconds)
	jitter(d, probes, b.rtt*d.scale(0.002, 0.03)+0.005*ms, 0)
	return probes
}
