package eval

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestLevelOfInvertsLevel(t *testing.T) {
	for i := range levelCount - 1 {
		if at, over := levelOf(level(i)), levelOf(level(i)+1e-6); at != i || over != i+1 {
			t.Errorf("%v ms is level %d, and just over it %d; want %d and %d", level(i), at, over, i, i+1)
		}
	}
	if low, high := levelOf(0), levelOf(1e9); low != 0 || high != levelCount-1 {
		t.Errorf("the ends are levels %d and %d", low, high)
	}
}

func TestIncidentsMatchOneThresholdAtATime(t *testing.T) {
	const gap = 30
	random, l := rand.New(rand.NewPCG(1, 1)), levels{gap: gap * time.Second}
	medians := make([]float64, 5000) // a second apart
	for i := range medians {
		medians[i] = math.Round(20 * math.Exp(random.NormFloat64()))
		l.add(time.Duration(i)*time.Second, medians[i])
	}
	for k, got := range l.incidents {
		want, ended := 0, -gap-1
		for i, median := range medians {
			if median > level(k) {
				if i > ended+gap {
					want++
				}
				ended = i + 1
			}
		}
		if got != want {
			t.Errorf("%v ms: %d incidents, want %d", level(k), got, want)
		}
	}
}

func TestSuggestedThreshold(t *testing.T) {
	// Each path is at 20 ms, but for two spells in its hour.
	for name, c := range map[string]struct {
		spell   int // seconds
		rtt     float64
		want    float64
		perHour float64
	}{
		"calm":   {600, 22, 30, 0},
		"queue":  {600, 95, 65, 2},
		"stalls": {30, 4000, 40, 2},
	} {
		l := levels{gap: 30 * time.Second}
		for second := range 3600 {
			median := 20.0
			if second%1800 < c.spell {
				median = c.rtt
			}
			l.add(time.Duration(second)*time.Second, median)
		}
		if got, _ := l.report(time.Hour); got.RTT != c.want || got.PerHour != c.perHour {
			t.Errorf("%s: %+v, want %v ms and %v an hour", name, got, c.want, c.perHour)
		}
	}
}
