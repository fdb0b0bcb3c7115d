package monitor

import (
	"math"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"probe/predictor"
	"probe/probe"
	"probe/sink"
)

func TestSummaryAccountsForEveryProbe(t *testing.T) {
	path := steady(2 * ms)
	for i, f := range []fate{
		silent, steady(3 * second), failing(probe.Refused, syscall.EHOSTUNREACH), failing(probe.Dropped, nil),
		failing(probe.NotSent, syscall.EPERM), failing(probe.Skipped, nil),
	} {
		from := time.Duration(i+1) * second
		path = path.with(from, from+time.Duration(i+1)*10*ms, f)
	}
	r := newRig(t, unwarned(t, "auto")).play(path.with(14990*ms, minute, silent), 10*ms, 15*second)
	r.Observe(probe.Sample{Status: probe.Duplicate, At: 15 * second})
	r.Close(15*second, sink.Stopped)

	if len(r.summaries) != 2 {
		t.Fatalf("%d summaries", len(r.summaries))
	}
	first, last := r.summaries[0], r.summaries[1]
	want := sink.Counts{Sent: 989, Received: 979, Lost: 6, Late: 2, Refused: 3, LocalDrops: 4, SendErrors: 5, Skipped: 6}
	if first.Counts != want || first.Window != 10*second || first.Min != 2*ms || first.Max != 3*second || first.Baseline != 2*ms {
		t.Errorf("first = %+v", first)
	}
	want = sink.Counts{Sent: 500, Received: 499, Duplicate: 1}
	if last.Counts != want || last.InFlight != 1 || last.Window != 5*second || last.P99 != 2*ms || last.Jitter != 0 {
		t.Errorf("last = %+v", last)
	}
}

func TestCongestedTimeIsSplitBetweenWindows(t *testing.T) {
	r := newRig(t, unwarned(t, "3ms")).play(steady(2*ms).with(8*second, 23*second, steady(4*ms)), 5*ms, 31*second)
	for i, want := range []time.Duration{2 * second, 10 * second, 3 * second} {
		near(t, "congested", r.summaries[i].Congested, want, 15*ms)
	}
	if open := r.summaries[1].Open; open != (sink.OpenAlerts{Congestion: sink.Firing}) {
		t.Errorf("open = %+v", open)
	}
}

func TestIdleWindowsHaveNoSummaryAndCostNothing(t *testing.T) {
	const start, century = 7 * second, 100 * outOfReach
	cfg := Defaults()
	cfg.SummaryEvery = 2 * ms
	r := newRig(t, cfg)
	for seq, sent := range []time.Duration{start, start + century + ms} {
		r.Advance(sent)
		r.Observe(probe.Sample{Status: probe.NotSent, Seq: uint64(seq), Sent: sent, At: sent})
	}
	r.Close(2*century, sink.Stopped)
	if len(r.summaries) != 2 || r.summaries[0].Time != wallClock(start+2*ms) || r.summaries[1].Time != wallClock(start+century+2*ms) {
		t.Errorf("summaries = %+v", r.summaries)
	}
}

func TestDistribution(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var d distribution
	for range 200 {
		rtts := make([]time.Duration, 1+random.IntN(2000))
		centre, width := 9+random.Float64()*11, random.Float64()
		var sum, steps time.Duration
		for i := range rtts {
			rtts[i] = time.Duration(math.Exp(centre + width*random.NormFloat64()))
			d.add(rtts[i])
			sum += rtts[i]
			steps += (rtts[i] - rtts[max(i-1, 0)]).Abs()
		}
		var got sink.Summary
		d.drain(&got)
		slices.Sort(rtts)
		n := len(rtts)
		p50, p99 := rtts[(n+1)/2-1], rtts[(99*n+99)/100-1]
		near(t, "min", got.Min, rtts[0], 0)
		near(t, "max", got.Max, rtts[n-1], 0)
		near(t, "mean", got.Mean, sum/time.Duration(n), 1)
		near(t, "jitter", got.Jitter, steps/time.Duration(max(n-1, 1)), 1)
		near(t, "p50", got.P50, p50, p50/64)
		near(t, "p99", got.P99, p99, p99/64)
	}
}

// oneShort forecasts an RTT that equals its seq, always a millisecond too low.
type oneShort struct{ steps float64 }

func (o oneShort) Update(r predictor.Reply) []predictor.Forecast {
	rtt := r.RTT + o.steps - 1
	return []predictor.Forecast{{RTT: rtt, Low: rtt, High: min(rtt+2, 50)}}
}

func TestForecastsAreScoredAgainstTheirOwnProbe(t *testing.T) {
	f := newForecaster(oneShort{10}, []int{10})
	for seq := uint64(1); seq <= 100; seq++ {
		if seq != 70 {
			f.update(predictor.Reply{Seq: math.MaxUint32 - 30 + seq, RTT: float64(seq)})
		}
	}
	want := []sink.ForecastScore{{Horizon: 10, Checked: 88, RMSE: ms, RepeatRMSE: 10 * ms, Covered: 40}, {Horizon: 10}}
	if got := f.takeScores(f.takeScores(nil)); !slices.Equal(got, want) {
		t.Errorf("scores = %+v, want %+v", got, want)
	}
}
