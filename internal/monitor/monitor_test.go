package monitor

import (
	"reflect"
	"slices"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"probe/internal/property"
	"probe/probe"
	"probe/sink"
)

// eventful draws a path that goes through every kind of trouble.
func eventful(t *rapid.T, length time.Duration) fate {
	calm := steady(20*ms).noisy(ms, rapid.Uint64().Draw(t, "seed"))
	path := calm
	for range rapid.IntRange(1, 6).Draw(t, "troubles") {
		from := time.Duration(rapid.IntRange(0, 100).Draw(t, "from")) * length / 100
		to := from + time.Duration(rapid.IntRange(1, 40).Draw(t, "length"))*length/100
		troubles := []fate{
			queueing(20*ms, from), silent, calm.every(3, silent), steady(2500 * ms),
			failing(probe.NotSent, syscall.ENETDOWN), failing(probe.Refused, syscall.ECONNREFUSED),
			failing(probe.Dropped, nil), failing(probe.Skipped, nil),
		}
		path = path.with(from, to, troubles[rapid.IntRange(0, len(troubles)-1).Draw(t, "trouble")])
	}
	return path
}

func TestAlertsDependOnTheSamplesAlone(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		interval := rapid.SampledFrom([]time.Duration{5 * ms, 23 * ms, second}).Draw(rt, "interval")
		length := 1200 * interval
		samples := eventful(rt, length).samples(interval, length)
		step := time.Duration(rapid.Int64Range(int64(interval/4), int64(3*interval)).Draw(rt, "step"))
		live, replay := newRig(t, Defaults()), newRig(t, Defaults())

		var now time.Duration
		for _, s := range samples {
			for ; now <= s.At; now += step {
				live.Advance(now)
			}
			live.Observe(s)
			live.Status()
			if s.Status != probe.Skipped { // a recording has gaps in their place
				replay.Observe(s)
			}
		}
		live.Close(now, sink.Stopped)
		replay.Close(now, sink.Stopped)
		if !reflect.DeepEqual(live.alerts, replay.alerts) {
			rt.Fatalf("live:\n%+v\nreplay:\n%+v", live.alerts, replay.alerts)
		}
		checkEpisodes(rt, live.alerts)
		checkAccounts(rt, live)
	})
}

// checkEpisodes fails unless each episode says each state once at most, in
// order, and ends resolved.
func checkEpisodes(t *rapid.T, alerts []sink.Alert) {
	order := []sink.State{sink.Predicted, sink.Firing, sink.Resolved}
	last := map[string]sink.State{}
	for i, a := range alerts {
		if slices.Index(order, a.State) <= slices.Index(order, last[a.ID]) || a.State == sink.Resolved && last[a.ID] == "" {
			t.Fatalf("%s follows %q", a.State, last[a.ID])
		}
		if i > 0 && a.Time.Before(alerts[i-1].Time) {
			t.Fatalf("alert %d is out of order", i)
		}
		last[a.ID] = a.State
	}
	for id, state := range last {
		if state != sink.Resolved {
			t.Fatalf("%s ends %s", id, state)
		}
	}
}

func checkAccounts(t *rapid.T, r *rig) {
	var open int
	for _, s := range r.summaries {
		open += int(s.Sent) - int(s.Received+s.Lost+s.LocalDrops)
		if open != s.InFlight || s.Congested < 0 || s.Congested > s.Window {
			t.Fatalf("%d probes in flight, and summary %+v", open, s)
		}
	}
	if open != 0 {
		t.Fatalf("%d probes are in no summary", open)
	}
}

func TestMonitorCanStartAtAnyTime(t *testing.T) {
	const offset = 400*24*time.Hour + 1234567
	samples := steady(20*ms).with(2*second, 4*second, queueing(20*ms, 2*second)).with(6*second, 11*second, silent).samples(5*ms, 12*second)
	early := newRig(t, Defaults()).feed(samples)
	for i := range samples {
		samples[i].Sent += offset
		samples[i].At += offset
	}
	late := newRig(t, Defaults()).feed(samples)
	if len(early.alerts) < 4 || len(late.alerts) != len(early.alerts) {
		t.Fatalf("%d alerts, and %d when started late", len(early.alerts), len(late.alerts))
	}
	for i, a := range early.alerts {
		near(t, "alert", at(late.alerts[i]), at(a)+offset, 0)
	}
	near(t, "first summary", time.Duration(late.summaries[0].Time.UnixNano()), offset+10*second, 0)
}

func TestCloseResolvesWhatIsOpen(t *testing.T) {
	r := newRig(t, unwarned(t, "10ms")).play(steady(50*ms).every(5, silent), 5*ms, 15*second)
	r.Close(15*second, sink.Removed)
	r.expect(t, "congestion firing", "loss firing", "congestion removed", "loss removed")
}

func TestAlertIDsDiffer(t *testing.T) {
	ids := map[string]bool{}
	alerts := []sink.Alert{
		{Origin: &sink.Origin{}},
		{Origin: &sink.Origin{Host: "a"}},
		{Origin: &sink.Origin{Target: "a"}},
		{Origin: &sink.Origin{Address: "a"}},
		{Origin: &sink.Origin{}, Kind: sink.Loss},
		{Origin: &sink.Origin{}, Time: time.Time{}.Add(1)},
	}
	for _, a := range alerts {
		ids[alertID(&a)] = true
	}
	if len(ids) != len(alerts) {
		t.Errorf("ids = %v", ids)
	}
}

func TestSampleEvent(t *testing.T) {
	r := newRig(t, unwarned(t, "auto"))
	r.Observe(probe.Sample{Status: probe.Answered, Seq: 7, Sent: second, At: second + 23*ms, RTT: 20 * ms, Reordered: true})
	s := r.last
	if s.Time != wallClock(second) || s.Elapsed != second || s.Seq != 7 || s.Status != sink.OK || s.Held != 3*ms || !s.Reordered ||
		len(s.Forecasts) != 4 || s.Forecasts[3].Horizon != 40 || s.Forecasts[3].RTT != 20*ms || r.Status().Forecast != s.Forecasts[3] {
		t.Errorf("sample = %+v", s)
	}
	r.Observe(probe.Sample{Status: probe.Refused, Sent: second, At: 2 * second, Err: syscall.EHOSTUNREACH})
	if s := r.last; s.Status != sink.Error || s.Fault != sink.Refused || s.Cause != "no route to host" || s.Held != second || s.Forecasts != nil {
		t.Errorf("sample = %+v", s)
	}
}

type discard struct{}

func (discard) Sample(*sink.Sample)   {}
func (discard) Summary(*sink.Summary) {}
func (discard) Alert(*sink.Alert)     {}

// prober returns a function that sends one probe and has it answered.
func prober(t testing.TB, cfg Config) func() {
	m := newRig(t, cfg).Monitor
	m.out = discard{}
	path := steady(ms).noisy(ms/10, 1)
	var seq uint64
	return func() {
		seq++
		sent, rtt := time.Duration(seq)*5*ms, path(0).RTT
		m.Observe(probe.Sample{Status: probe.Sent, Seq: seq, Sent: sent, At: sent})
		m.Observe(probe.Sample{Status: probe.Answered, Seq: seq, Sent: sent, At: sent + rtt, RTT: rtt})
		m.Advance(sent + 5*ms)
	}
}

func TestMemory(t *testing.T) {
	once := prober(t, Defaults())
	severalWindows := func() {
		for range 5000 {
			once()
		}
	}
	if allocations := testing.AllocsPerRun(3, severalWindows); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
	if size := unsafe.Sizeof(Monitor{}) - unsafe.Sizeof(warner{}); size > 15_000 {
		t.Errorf("a monitor takes %d bytes", size)
	}
}

func BenchmarkProbe(b *testing.B) {
	for name, cfg := range map[string]Config{"default": Defaults(), "without models": unwarned(b, "auto")} {
		b.Run(name, func(b *testing.B) {
			once := prober(b, cfg)
			for b.Loop() {
				once()
			}
		})
	}
}
