package monitor

import (
	"math/bits"
	"time"

	"probe/predictor/crossing"
	"probe/sink"
)

// A warnRecord is how a path's warnings have done. It is saved as JSON.
type warnRecord struct {
	Episodes uint64        `json:"episodes"`
	Right    uint64        `json:"right"`
	Wrong    uint64        `json:"wrong"`
	Withheld uint64        `json:"withheld"`
	Lead     time.Duration `json:"lead_ns"`
	// RecentRight and RecentWrong have a bit for each of the last eight warnings,
	// given or withheld.
	RecentRight uint8 `json:"recent_right"`
	RecentWrong uint8 `json:"recent_wrong"`
}

// fewestWrong is how many recent warnings must be wrong before any is withheld.
// One in seven is wrong on a good path, so three can be bad luck.
const fewestWrong = 4

func (r *warnRecord) holding() bool {
	wrong := bits.OnesCount8(r.RecentWrong)
	return wrong >= fewestWrong && wrong > bits.OnesCount8(r.RecentRight)
}

func (r *warnRecord) remember(right bool) {
	r.RecentRight <<= 1
	r.RecentWrong <<= 1
	if right {
		r.RecentRight++
	} else {
		r.RecentWrong++
	}
}

// withholds reports whether to keep back a warning that would open an alert until
// the given time. One that is kept back is still scored, so that warnings can return.
func (w *warner) withholds(now, until time.Duration) bool {
	w.expireShadow(now)
	if w.shadowUntil == 0 {
		if !w.record.holding() {
			return false
		}
		w.record.Withheld++
	}
	w.shadowUntil = until
	return true
}

func (w *warner) expireShadow(now time.Duration) {
	if w.shadowUntil != 0 && now >= w.shadowUntil {
		w.shadowUntil = 0
		w.record.remember(false)
	}
}

// fired is told of each episode that fires, and of its lead if it was warned of.
func (w *warner) fired(now time.Duration, warned bool, lead time.Duration) {
	w.expireShadow(now)
	w.record.Episodes++
	if warned {
		w.record.Right++
		w.record.Lead += lead
	}
	if warned || w.shadowUntil != 0 {
		w.shadowUntil = 0
		w.record.remember(true)
	}
}

// neverCame is told of each warning that resolved without congestion.
func (w *warner) neverCame() {
	w.record.Wrong++
	w.record.remember(false)
}

func (w *warner) score() sink.WarningScore {
	r := &w.record
	return sink.WarningScore{
		Episodes: r.Episodes, Right: r.Right, Wrong: r.Wrong, Withheld: r.Withheld,
		MeanLead: r.Lead / time.Duration(max(r.Right, 1)), Holding: r.holding(),
	}
}

// savedWarnings is the part of a warner that outlives the process.
type savedWarnings struct {
	warnRecord
	Crossings crossing.Record `json:"crossings"`
}

func (w *warner) saved() savedWarnings { return savedWarnings{w.record, w.model.Record()} }

func (w *warner) restore(saved savedWarnings) error {
	w.record = saved.warnRecord
	return w.model.Restore(saved.Crossings)
}
