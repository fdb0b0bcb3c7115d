package stamp

import (
	"net/netip"
	"testing"
	"time"
)

func host(n int) netip.Addr {
	return netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)})
}

func TestLimiterHoldsAFloodToItsRateAndSparesOthers(t *testing.T) {
	const rate, seconds = 1000, 10
	l := newLimiter(rate)
	passed := 0
	for now := time.Duration(0); now < seconds*time.Second; now += 100 * time.Microsecond {
		if l.allow(host(1), host(0), now) {
			passed++
		}
		if !l.allow(host(int(now/time.Microsecond)+2), host(0), now) {
			t.Fatalf("at %v a new source was refused", now)
		}
		if now%time.Millisecond == 0 && !l.allow(host(1<<24-1), host(0), now) {
			t.Fatalf("at %v a source that keeps to the rate was refused", now)
		}
	}
	if want := rate * (seconds + 1); passed > want || passed < want-10 {
		t.Errorf("%d packets of the flood passed, want %d", passed, want)
	}
}

func TestDefaultRateFitsTheLargestAgent(t *testing.T) {
	l := newLimiter(DefaultRate)
	for now := time.Duration(0); now < 3*time.Second; now += 5 * time.Millisecond {
		for target := range 500 {
			if !l.allow(host(0), host(target+1), now) {
				t.Fatalf("at %v target %d was refused", now, target)
			}
		}
	}
}
