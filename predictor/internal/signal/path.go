package signal

import "time"

// The rates of the running means, each one over a number of replies.
const (
	noiseRate    = 1.0 / 256 // the usual step: steady, yet settled within seconds
	joltRate     = 1.0 / 12  // the recent step: a spike is forgotten quickly
	traitRate    = 1.0 / 128
	lossRate     = 1.0 / 16
	intervalRate = 1.0 / 16
)

// levelRates are those of Mean8 to Mean1024.
var levelRates = [...]float32{1.0 / 8, 1.0 / 32, 1.0 / 128, 1.0 / 1024}

// spans are the lags whose means are inputs, sampled more thinly further back.
// Usual is the distance that a random walk would cover, roughly.
var spans = [...]struct {
	lags  [4]uint8
	usual float32
}{
	{[4]uint8{5, 6, 7, 8}, 2},
	{[4]uint8{9, 10, 11, 12}, 3},
	{[4]uint8{14, 16, 17, 19}, 4},
	{[4]uint8{22, 25, 28, 31}, 4},
	{[4]uint8{36, 42, 49, 56}, 6},
	{[4]uint8{64, 76, 88, 100}, 8},
}

const (
	// resolution is the smallest scale, as a share of the RTT. It is well above
	// the rounding of a float32, and keeps a constant RTT from dividing by zero.
	resolution = 1e-4
	// firstNoise is the usual step, as a share of the RTT, until one is seen.
	firstNoise = 0.01
	// A step counts toward the usual one as at most noiseReach times that, and
	// as an input to the echo filter as at most stepReach times the scale.
	noiseReach, stepReach = 8, 4
	// draining is the fall, in probe intervals, that shows a reply to have come
	// on the heels of the one before. It is 1 but for jitter and rounding.
	draining = 0.7
	// unknownInterval, in milliseconds, is so long that it bounds nothing.
	unknownInterval = 1e9
)

// A Path follows one path's replies. The zero value is ready to use.
type Path struct {
	replies      uint64
	sent         time.Duration // of the newest probe
	interval     float32
	noise, jolt  float32    // the size of the usual step, and of recent ones
	recent       [4]float32 // the last replies, the newest first
	levels       [len(levelRates)]level
	envelope     envelope
	expected     float32    // the step that the echo filter forecast
	surprises    [2]float32 // means of its error
	loss         float32
	lastStep     float32
	square, cube float32 // moments of a step
	product      float32 // of two steps in a row
	square4      float32 // of the sum of four
	history
	echo echo
}

// Overtaken reports whether a later probe than this has been answered already.
func (p *Path) Overtaken(seq uint64, sent time.Duration) bool {
	return p.replies > 0 && seq <= p.newest && sent <= p.sent
}

// Interval returns the time between probes, in milliseconds.
func (p *Path) Interval() float32 { return p.interval }

// Advance takes in a reply that was not overtaken, and describes the path in f.
func (p *Path) Advance(seq uint64, sent time.Duration, rtt float32, f *Frame) {
	if p.replies == 0 || seq <= p.newest { // the first probe, or the count began again
		p.start(seq, sent, rtt)
	}
	gap := float32(seq - p.newest)
	p.pace(sent, gap)
	p.advance(seq, rtt)
	p.replies++

	change := (rtt - p.recent[0]) / gap
	middle := median(rtt, p.recent[0], p.recent[1], p.recent[2], p.recent[3])
	p.recent = [4]float32{rtt, p.recent[0], p.recent[1], p.recent[2]}
	p.follow(rtt, middle, change)
	Smooth(&p.loss, min(gap-1, 1), lossRate)

	floor, ceiling := p.envelope.floor(), max(p.envelope.ceiling(), rtt)
	f.RTT, f.Scale = rtt, (p.noise+p.jolt)/2+resolution*rtt
	f.Bounds = Bounds{Down: rtt - floor, Up: ceiling - rtt + 2*p.noise, Interval: p.interval}
	f.deviate(Median, min(middle, ceiling)-rtt, 1)
	f.deviate(Floor, floor-rtt, 8)
	f.deviate(Ceiling, ceiling-rtt, 16)
	p.describeLevels(f, ceiling)
	p.describeRound(f, ceiling)
	p.describeSteps(f, change)
}

func (p *Path) start(seq uint64, sent time.Duration, rtt float32) {
	*p = Path{sent: sent, interval: unknownInterval, noise: firstNoise * rtt}
	p.history.start(seq, rtt)
	p.recent = [4]float32{rtt, rtt, rtt, rtt}
	p.envelope.low = [2]float32{rtt, rtt}
	for i := range p.levels {
		p.levels[i] = level{rtt, p.noise}
	}
}

// pace learns the probe interval. A pause in the sending hardly moves it.
func (p *Path) pace(sent time.Duration, gap float32) {
	interval := float32(sent-p.sent) / (gap * float32(time.Millisecond))
	p.sent = sent
	switch {
	case interval <= 0:
	case p.interval == unknownInterval:
		p.interval = interval
	default:
		Smooth(&p.interval, min(interval, 2*p.interval), intervalRate)
	}
}

// follow updates the path's levels and the size of its steps.
func (p *Path) follow(rtt, middle, change float32) {
	Smooth(&p.jolt, Abs(change), joltRate)
	if p.replies%era == 0 {
		p.envelope.turn(rtt)
	}
	p.envelope.low[0] = min(p.envelope.low[0], rtt)

	// The replies that a stall held up come all at once, each one interval
	// quicker than the last. They say nothing of the path without the stall.
	typical, noise := &p.levels[Mean32], p.noise+resolution*rtt
	ordinary := typical.mean + typical.reach(noise)
	if change < -draining*p.interval && rtt > ordinary {
		return
	}
	early := 1 / float32(p.replies) // a plain mean, until there are enough replies
	Smooth(&p.noise, min(Abs(change), noiseReach*noise), max(noiseRate, early/2))
	for i := range p.levels {
		p.levels[i].add(rtt, noise, max(levelRates[i], early))
	}
	// Neither a spike nor a stall is a ceiling: the typical level must rise too.
	p.envelope.high[0] = max(p.envelope.high[0], min(middle, rtt, ordinary))
}

// describeLevels sets the inputs that say where the RTT has been. What lies
// over the ceiling was a spike, and counts as the ceiling.
func (p *Path) describeLevels(f *Frame, ceiling float32) {
	for i := range p.levels {
		f.deviate(Mean8+i, min(p.levels[i].mean, ceiling)-f.RTT, float32(2+2*i))
	}
	for i := range spans {
		lags := &spans[i].lags
		mean := (p.ago(lags[0]) + p.ago(lags[1]) + p.ago(lags[2]) + p.ago(lags[3])) / 4
		f.deviate(Span+i, min(mean, ceiling)-f.RTT, spans[i].usual)
	}
	f.Senses[nearFloor] = f.Down / (2 * f.Scale)
	f.Senses[fullness] = (f.Down - f.Up) / (f.Down + f.Up + f.Scale)
	f.Senses[wander] = p.levels[Mean128].spread / (4 * f.Scale)
	f.Senses[loss] = 8 * p.loss
}

// describeRound sets the inputs that say what the queue did a round trip ago.
// TCP sends as acknowledgements come, so what it met then shapes what it does now.
func (p *Path) describeRound(f *Frame, ceiling float32) {
	const shortest, longest = 11, 200 // in probes; the steps and spans cover shorter ones
	level := func(lag uint8) float32 { return min((p.ago(lag)+p.ago(lag+1))/2, ceiling) }
	then := p.ago(uint8(min(f.RTT/p.interval, longest)))
	lag := uint8(min(max(then/p.interval+0.5, shortest), longest))
	start := level(lag)
	f.deviate(round, start-f.RTT, 4)
	f.deviate(round+1, level(lag-5)-start, 2)
	f.deviate(round+2, level(lag-10)-start, 3)
}

// describeSteps sets the inputs that say how the RTT has been moving.
func (p *Path) describeSteps(f *Frame, change float32) {
	for i := range uint8(steps) {
		f.deviate(step+int(i), p.ago(i+1)-p.ago(i), 1)
	}
	z, z4 := Clip(change/f.Scale, stepReach), Clip((f.RTT-p.ago(4))/f.Scale, 4*stepReach)

	// With the ripple taken out, what is left of a step is news of the trend.
	Smooth(&p.surprises[0], change-p.expected, 1.0/4)
	Smooth(&p.surprises[1], change-p.expected, 1.0/16)
	f.deviate(surprise, p.surprises[0], 1.0/2)
	f.deviate(surprise+1, p.surprises[1], 1.0/4)
	echoes := p.echo.next(z)
	p.expected = echoes[0] * f.Scale
	f.deviate(echo1, p.expected, 1)
	f.deviate(echo5, echoes[1]*f.Scale, 2)
	f.deviate(echo10, echoes[2]*f.Scale, 2)

	Smooth(&p.square, z*z, traitRate)
	Smooth(&p.cube, z*z*z, traitRate)
	Smooth(&p.product, z*p.lastStep, traitRate)
	Smooth(&p.square4, z4*z4, traitRate)
	p.lastStep = z
	const stillness = 0.01 // keeps the ratios near zero on a path that never moves
	perSquare := 1 / (p.square + stillness)
	f.Senses[momentum] = 2 * p.product * perSquare
	f.Senses[reach] = p.square4 * perSquare / 4
	f.Senses[skew] = p.cube * perSquare
	f.Senses[agitation] = (p.jolt - p.noise) / (2 * (p.noise + resolution*f.RTT))
	f.Senses[stepRate] = change / p.interval
	f.Senses[scaleRate] = f.Scale / p.interval
}
