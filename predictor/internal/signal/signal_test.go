package signal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"probe/internal/property"
)

const interval = 5 * time.Millisecond

// feed gives p the RTTs as the replies to the probes from slot first on.
func feed(p *Path, first int, rtts ...float32) (f Frame) {
	for i, rtt := range rtts {
		p.Advance(uint64(first+i), time.Duration(first+i)*interval, rtt, &f)
	}
	return f
}

func noisy(n int, mean float32) []float32 {
	dice, rtts := rand.New(rand.NewPCG(1, 1)), make([]float32, n)
	for i := range rtts {
		rtts[i] = mean + dice.Float32()
	}
	return rtts
}

func TestMedian(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		v := rapid.SliceOfN(rapid.Float32Range(0, 4), 5, 5).Draw(t, "values")
		if got, want := median(v[0], v[1], v[2], v[3], v[4]), slices.Sorted(slices.Values(v))[2]; got != want {
			t.Fatalf("median = %v, want %v", got, want)
		}
	})
}

func TestAGapIsAnInputButNoAnswer(t *testing.T) {
	var p Path
	feed(&p, 0, slices.Repeat([]float32{10}, 2*slots)...)
	const newest = 2*slots + 3
	feed(&p, newest, 18)
	if got, want := []float32{p.ago(0), p.ago(1), p.ago(3), p.ago(4)}, []float32{18, 16, 12, 10}; !slices.Equal(got, want) {
		t.Errorf("lags = %v, want %v", got, want)
	}
	for seq, want := range map[uint64]bool{newest + 1: false, newest: true, newest - 1: false, newest - 4: true, newest - slots: false} {
		if _, ok := p.Answer(seq); ok != want {
			t.Errorf("probe %d answered = %v, want %v", seq, ok, want)
		}
	}
	p.Record(newest-1, 50)
	p.Record(newest-slots, 99) // too old, and in the newest's place
	if rtt, ok := p.Answer(newest - 1); !ok || rtt != 50 || p.ago(0) != 18 {
		t.Errorf("after late replies: %v, %v, and the newest is %v", rtt, ok, p.ago(0))
	}
}

func TestInputsHaveNoUnit(t *testing.T) {
	const factor = 64 // a power of two, so that rounding is the same
	var slow, quick Path
	var a, b Frame
	for i, rtt := range noisy(500, 3) {
		quick.Advance(uint64(i), time.Duration(i)*interval, rtt, &a)
		slow.Advance(uint64(i), time.Duration(i)*interval*factor, rtt*factor, &b)
	}
	near := func(x, y float32) bool { return Abs(x-y) < 1e-5 }
	if !slices.EqualFunc(a.Senses[:], b.Senses[:], near) || !slices.EqualFunc(a.Deviations[:], b.Deviations[:], near) {
		t.Errorf("a path %d times slower gave\n%v, want\n%v", factor, b, a)
	}
}

func TestAStallLeavesTheLevelsAlone(t *testing.T) {
	var p Path
	rtts := noisy(1000, 20)
	for held := float32(5000); held > 25; held -= 5 {
		rtts = append(rtts, held)
	}
	feed(&p, 0, rtts...)
	if mean, ceiling := p.levels[Mean128].mean, p.envelope.ceiling(); mean > 21 || ceiling > 21 {
		t.Errorf("mean %v and ceiling %v after a stall, want under 21", mean, ceiling)
	}
}

func TestALastingChangeIsFollowed(t *testing.T) {
	var p Path
	feed(&p, 0, append(noisy(1000, 20), noisy(2*era, 200)...)...)
	if mean, floor := p.levels[Mean128].mean, p.envelope.floor(); Abs(mean-200.5) > 0.2 || floor < 200 {
		t.Errorf("mean %v and floor %v, want 200.5 and 200", mean, floor)
	}
}

func TestIntervalIgnoresLossAndPauses(t *testing.T) {
	var p Path
	feed(&p, 0, noisy(100, 20)...)
	feed(&p, 150, 20)
	p.Advance(151, time.Minute, 20, new(Frame))
	if got := p.Interval(); got < 5 || got > 5.5 {
		t.Errorf("interval = %v ms, want about 5", got)
	}
}

func TestEchoFindsAPeriod(t *testing.T) {
	const period, n = 37, 20_000
	wave := func(i int) float32 { return float32(math.Mod(float64(i), period)) / 10 }
	var e echo
	var got [len(echoHorizons)]float32
	for i := 1; i <= n+period; i++ {
		got = e.next(wave(i) - wave(i-1))
		for k, horizon := range echoHorizons {
			if want := wave(i+horizon) - wave(i); i > n && Abs(got[k]-want) > 0.5 {
				t.Errorf("step %d: change over %d = %v, want %v", i, horizon, got[k], want)
			}
		}
	}
}

func TestAQuietPathStaysOutOfSubnormals(t *testing.T) {
	const smallestNormal = 0x1p-126
	var p Path
	f := feed(&p, 0, append(noisy(100, 20), slices.Repeat([]float32{20}, 50_000)...)...)
	for _, v := range slices.Concat(f.Senses[:], f.Deviations[:], []float32{p.noise, p.jolt, p.loss, p.square, p.cube}) {
		if v != 0 && Abs(v) < smallestNormal {
			t.Fatalf("%v is subnormal", v)
		}
	}
}
