package sink

import "time"

// IncidentGap is the quiet that ends an incident.
const IncidentGap = 30 * time.Second

// An Incident folds a target's episodes, of whatever kind, that follow each
// other within 30 seconds. The zero value has none yet.
type Incident struct {
	last   time.Time
	length time.Duration // up to last, leaving out any step back of the clock
	open   OpenAlerts
}

// Add takes the target's next alert.
func (i *Incident) Add(a *Alert) {
	if !i.last.IsZero() {
		i.length += max(a.Time.Sub(i.last), 0)
	}
	i.last = a.Time
	state := a.State
	if state == Resolved {
		state = ""
	}
	switch a.Kind {
	case Congestion:
		i.open.Congestion = state
	case Loss:
		i.open.Loss = state
	case Down:
		i.open.Down = state
	}
}

// Over reports whether the incident has ended by now, so that the next alert
// belongs to another. A clock that was set back does not prolong it.
func (i *Incident) Over(now time.Time) bool {
	return i.open == OpenAlerts{} && now.Sub(i.last).Abs() >= IncidentGap
}
