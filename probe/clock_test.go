package probe

import (
	"testing"
	"time"
)

func TestStampsSurviveAStepOfTheWallClock(t *testing.T) {
	const epoch, ms = 500_000 * time.Hour, time.Millisecond
	for _, step := range []time.Duration{time.Hour, -time.Hour, time.Second} {
		var c clock
		c.calibrate(0, epoch, 0)
		c.calibrate(100*ms, epoch+step+100*ms, 100*ms)
		for stamp, want := range map[time.Duration]time.Duration{epoch + 97*ms: 97 * ms, epoch + step + 99*ms: 99 * ms} {
			if got, ok := c.translate(stamp, 90*ms, 100*ms); !ok || got != want {
				t.Errorf("step %v: got %v, %v; want %v", step, got, ok, want)
			}
		}
		for _, stamp := range []time.Duration{0, epoch + 89*ms, epoch + step + 101*ms} {
			if got, ok := c.translate(stamp, 90*ms, 100*ms); ok {
				t.Errorf("step %v: an impossible stamp gave %v", step, got)
			}
		}
	}
}

func TestASlowReadingIsNoStep(t *testing.T) {
	var c clock
	c.calibrate(0, time.Hour, 0)
	c.calibrate(time.Second, time.Hour+time.Second+1, 2*time.Second)
	if c.offset != time.Hour {
		t.Errorf("the offset moved to %v", c.offset)
	}
}
