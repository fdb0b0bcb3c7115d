package eval

import (
	"fmt"
	"math"
	"time"
)

// The two rivals of the agent's warnings.
const (
	lowered      = "lowered threshold"
	straightLine = "straight line"
)

// A view is what a plain monitor knows at a reply, in milliseconds.
type view struct {
	threshold, floor float64
	rtt              float64
	// trail is a ring of the latest replies, of which there have been count.
	trail [64]struct{ sent, median float64 }
	count int
}

// back returns the send time and the median as they were n replies ago.
func (v *view) back(n int) (sent, median float64) {
	p := v.trail[uint(v.count-n)%uint(len(v.trail))]
	return p.sent, p.median
}

// A rule is a plain way to warn: alert while some distance to the threshold is
// under a setting. All its settings run at once, so that the best can be picked
// with hindsight from a recording that is read only once.
type rule struct {
	method   string
	distance func(*view) float64
	settings []float64 // the boldest first
	describe func(setting float64) string
}

func rules() []rule {
	var percents []float64
	for percent := 40.0; percent >= -20; percent -= 2 {
		percents = append(percents, percent)
	}
	lower := func(signal string, value func(*view) float64) rule {
		return rule{
			lowered,
			func(v *view) float64 { return 100 * (v.threshold - value(v)) / max(v.threshold-v.floor, 1e-6) },
			percents,
			func(percent float64) string {
				if percent < 0 {
					return fmt.Sprintf("%s, %.0f %% higher", signal, -percent)
				}
				return fmt.Sprintf("%s, %.0f %% lower", signal, percent)
			},
		}
	}
	extend := func(replies int) rule {
		return rule{
			straightLine,
			func(v *view) float64 { return v.timeToCross(replies) },
			[]float64{500, 300, 200, 150, 100, 75, 50, 25, 10},
			func(ms float64) string { return fmt.Sprintf("%d replies, %.0f ms on", replies, ms) },
		}
	}
	return []rule{
		lower("each RTT", func(v *view) float64 { return v.rtt }),
		lower("the median", func(v *view) float64 { _, median := v.back(0); return median }),
		extend(5), extend(10), extend(20), extend(40),
	}
}

// timeToCross extends the median's rise over the last few replies to the threshold.
func (v *view) timeToCross(replies int) float64 {
	now, median := v.back(0)
	then, before := v.back(replies)
	if v.count < replies+medianOf || median <= before || now <= then {
		return math.Inf(1)
	}
	return (v.threshold - median) * (now - then) / (median - before)
}

// A plain monitor follows one rule at one setting. Like the agent, it also
// alerts on congestion itself, and resolves after a quiet second.
type plain struct {
	judge
	tripped time.Duration
}

// trip raises the alert or keeps it up. congested is when the path last was.
func (p *plain) trip(now, congested time.Duration) {
	if now > max(p.tripped, congested)+quiet {
		p.open(opening{at: now}, congested)
	}
	p.tripped = now
}
