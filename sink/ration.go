package sink

import "time"

const (
	// A failed uplink takes every target with it. The log tells lineBurst lines
	// at once and one each lineEvery after that, and counts the rest.
	lineBurst = 100
	lineEvery = time.Second
	// omittedAfter lets a storm pass before its count is told.
	omittedAfter = 10 * time.Second
)

// A ration bounds the lines that a Narrator writes, by the events' time.
type ration struct {
	paidUntil time.Time // when the lines so far will have been earned
	omitted   int
	since     time.Time // the first of them was
}

// spend reports whether a line may be written now.
func (r *ration) spend(now time.Time) bool {
	const burst = lineBurst * lineEvery
	debt := r.paidUntil.Sub(now)
	if debt < 0 || debt > 2*burst { // the latter when the clock was set back
		debt = 0
	}
	if debt < burst {
		r.paidUntil = now.Add(debt + lineEvery)
		return true
	}
	if r.omitted++; r.omitted == 1 {
		r.since = now
	}
	return false
}
