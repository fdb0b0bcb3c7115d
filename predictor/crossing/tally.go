package crossing

import "time"

// A trial asks whether congestion follows a sign within the Window.
type trial struct {
	open  bool
	since time.Duration
}

func (t *trial) begin(now time.Duration) {
	if !t.open {
		t.open, t.since = true, now
	}
}

// settle ends an open trial whose answer is known, and says what it was.
func (t *trial) settle(now time.Duration, congested bool) (came, settled bool) {
	if !t.open {
		return false, false
	}
	expired := now-t.since > Window
	t.open = !congested && !expired
	return congested && !expired, !t.open
}

// retention is the weight that a record keeps at each new outcome. It remembers
// some thirty: enough for a steady share, and few enough to follow a path that changes.
const retention = 0.97

// A Tally counts how often congestion followed a sign, and how often not.
// Older outcomes count for less.
type Tally struct {
	Came   float64 `json:"came"`
	Failed float64 `json:"failed"`
}

func (t *Tally) add(came bool) {
	t.Came *= retention
	t.Failed *= retention
	if came {
		t.Came++
	} else {
		t.Failed++
	}
}

func (t Tally) impossible() bool {
	return !(t.Came >= 0 && t.Failed >= 0 && t.Came+t.Failed <= 1+1/(1-retention))
}
