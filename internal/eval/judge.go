package eval

import (
	"math"
	"slices"
	"time"
)

// The rules that every way of warning is judged by.
const (
	// quiet is the time without congestion after which the next is a new episode.
	quiet = time.Second
	// minLead is the least notice that counts as a warning, and the most that an
	// alert may be late by without having missed its episode.
	minLead = 50 * time.Millisecond
	// maxLead is the most notice that counts, except in a longer stall.
	maxLead = time.Second
	// warmUp, at the start of a recording, is not judged.
	warmUp = 5 * time.Second
	// longestStall bounds how long an alert is kept waiting for its verdict.
	longestStall = 2 * time.Minute

	longAgo = time.Duration(math.MinInt64 / 2)
	never   = time.Duration(math.MaxInt64)
)

// A moment is a reply at which the path was congested.
type moment struct {
	at time.Duration
	// reach is the longest lead that counts for it.
	reach time.Duration
}

// An opening is the start of an alert. Only the agent's warnings have an eta
// and a probability.
type opening struct {
	at, eta     time.Duration
	probability float64
}

// A tally is how one way of warning has done.
type tally struct {
	leads           []float32 // in milliseconds, of each episode warned of
	missed, falsely int
}

func (t *tally) merge(o *tally) {
	t.leads = append(t.leads, o.leads...)
	t.missed += o.missed
	t.falsely += o.falsely
}

// A judge holds one way of warning against what happened, as it happens.
type judge struct {
	tally
	opened, closed time.Duration // the latest alert
	missedAt       time.Duration
	waiting        []opening // for congestion to follow
	// verdict, if set, hears how long after each alert congestion came, or never.
	verdict func(o opening, after time.Duration)
}

func newJudge() judge { return judge{opened: longAgo, closed: longAgo, missedAt: longAgo} }

// open starts an alert. congested is when the path last was.
func (j *judge) open(o opening, congested time.Duration) {
	j.opened, j.closed = o.at, never
	if o.at-j.missedAt <= minLead {
		j.missed--
		j.missedAt = longAgo
	}
	if o.at <= warmUp || o.at-congested <= minLead {
		return
	}
	for len(j.waiting) > 0 && o.at-j.waiting[0].at > longestStall {
		j.settle(j.waiting[0], never)
		j.waiting = slices.Delete(j.waiting, 0, 1)
	}
	j.waiting = append(j.waiting, o)
}

// onset judges the episode that starts at m.
func (j *judge) onset(m moment) {
	switch lead := m.at - j.opened; {
	case j.closed < m.at:
		j.missed++
		j.missedAt = m.at
	case minLead <= lead && lead <= m.reach:
		j.leads = append(j.leads, float32(milliseconds(lead)))
	}
}

// congested judges the alerts that were waiting for m.
func (j *judge) congested(m moment) {
	for _, o := range j.waiting {
		after := m.at - o.at
		if after > m.reach {
			after = never
		}
		j.settle(o, after)
	}
	j.waiting = j.waiting[:0]
}

// finish counts as false the alerts that nothing followed.
func (j *judge) finish() { j.congested(moment{at: never}) }

func (j *judge) settle(o opening, after time.Duration) {
	if after == never {
		j.falsely++
	}
	if j.verdict != nil {
		j.verdict(o, after)
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
