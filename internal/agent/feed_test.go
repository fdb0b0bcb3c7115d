package agent

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"probe/internal/monitor"
	"probe/probe"
	"probe/sink"
)

// A transcript notes each alert with the tick in which it was raised.
type transcript struct {
	tick, samples, promptSamples int
	alerts                       []string
}

func (*transcript) Summary(*sink.Summary) {}

func (t *transcript) Sample(s *sink.Sample) {
	t.samples++
	t.promptSamples += count(t.tick-int(s.Seq) < 6)
}

func (t *transcript) Alert(a *sink.Alert) {
	t.alerts = append(t.alerts, fmt.Sprint(t.tick, " ", a.Kind, " ", a.State, " ", a.Time.UnixNano()))
}

// eventful plays a 20 ms path that is calm between a ramp, a jump, stalls, loss
// and an outage. through may put something before the monitor.
func eventful(t *testing.T, seed uint64, through func(*monitor.Monitor) probe.Observer) *transcript {
	const ms, ticks, timeout = time.Millisecond, 14_000, 2 * time.Second
	var out transcript
	m, err := monitor.New(monitor.Defaults(), &sink.Origin{}, func(d time.Duration) time.Time { return time.Unix(0, int64(d)) }, &out)
	check(t, err)
	o, rng, due := through(m), rand.New(rand.NewPCG(seed, 0)), map[int][]probe.Sample{}
	for out.tick = range ticks {
		i, now := out.tick, time.Duration(out.tick)*probe.Tick
		rtt, lost := 20*ms+time.Duration(rng.Int64N(int64(ms/2))), false
		switch phase, into := i/1000, i%1000; {
		case phase == 1 && into < 200:
			rtt += time.Duration(into) * ms / 4
		case phase == 2 && into < 50:
			rtt += 40 * ms
		case phase >= 3 && phase <= 6 && into < 60:
			rtt += time.Duration(60-into) * probe.Tick
		case phase == 7:
			lost = rng.IntN(4) == 0
		case phase == 12:
			lost = true
		}
		outcome := probe.Sample{Status: probe.Answered, Seq: uint64(i), Sent: now, At: now + rtt, RTT: rtt}
		if lost {
			outcome = probe.Sample{Status: probe.Lost, Seq: uint64(i), Sent: now, At: now + timeout}
		}
		tick := int((outcome.At + probe.Tick - 1) / probe.Tick)
		due[tick] = append(due[tick], outcome)

		slices.SortFunc(due[i], func(a, b probe.Sample) int { return int(a.At - b.At) })
		for _, s := range due[i] {
			o.Observe(s)
		}
		o.Observe(probe.Sample{Status: probe.Sent, Seq: uint64(i), Sent: now, At: now})
		o.Advance(now)
	}
	return &out
}

func TestAFeedHoldsBackSamplesButNoAlert(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		direct := eventful(t, seed, func(m *monitor.Monitor) probe.Observer { return m })
		fed := eventful(t, seed, func(m *monitor.Monitor) probe.Observer { return &feed{monitor: m, interval: probe.Tick} })
		if !slices.Equal(fed.alerts, direct.alerts) || len(direct.alerts) < 15 {
			t.Errorf("through a feed:\n%q\nwithout:\n%q", fed.alerts, direct.alerts)
		}
		if direct.samples-fed.samples > maxWaiting || fed.promptSamples > direct.promptSamples*3/4 {
			t.Errorf("through a feed %d samples, %d of them promptly; without, %d and %d", fed.samples, fed.promptSamples, direct.samples, direct.promptSamples)
		}
	}
}
