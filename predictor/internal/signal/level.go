package signal

// A level is a running mean that spikes hardly move: a reply counts as no
// further from it than a few times the usual distance. That distance grows
// while replies stay far away, so a lasting change is followed.
type level struct{ mean, spread float32 }

// levelReach is that "few times": wide enough to leave ordinary noise alone.
const levelReach = 3

// reach is how far from the mean an RTT may be and still count in full.
func (l *level) reach(noise float32) float32 { return levelReach * (l.spread + noise) }

func (l *level) add(rtt, noise, rate float32) {
	pull := Clip(rtt-l.mean, l.reach(noise))
	l.mean += rate * pull
	Smooth(&l.spread, Abs(pull), rate)
}

// era is how many replies an extreme is sure to be remembered for: 20 s at the
// default interval, in which a busy queue is mostly both empty and full.
const era = 4096

// An envelope is the lowest and highest RTT of this era and the one before.
type envelope struct{ low, high [2]float32 }

func (e *envelope) floor() float32   { return min(e.low[0], e.low[1]) }
func (e *envelope) ceiling() float32 { return max(e.high[0], e.high[1]) }

// turn starts a new era.
func (e *envelope) turn(rtt float32) {
	e.low, e.high = [2]float32{rtt, e.low[0]}, [2]float32{0, e.high[0]}
}

// median returns the middle one of five values.
func median(a, b, c, d, e float32) float32 {
	// Neither the least nor the greatest of four can be the median of five.
	low, high := max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
	return max(min(low, high), min(max(low, high), e))
}
