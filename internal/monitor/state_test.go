package monitor

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

func save(t testing.TB, r *rig) []byte {
	t.Helper()
	data, err := r.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func restored(t *testing.T, cfg Config, data []byte) *rig {
	t.Helper()
	r := newRig(t, cfg)
	if err := r.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	return r
}

func experienced(t testing.TB) *rig {
	return newRig(t, Defaults()).play(steady(20*ms).with(2*second, 3*second, queueing(20*ms, 2*second)).noisy(ms/10, 1), 5*ms, 6*second)
}

func TestRestartIsWarm(t *testing.T) {
	before := experienced(t)
	data := save(t, before)
	after := restored(t, Defaults(), data)
	was, is := before.Status(), after.Status()
	if is.Baseline != was.Baseline || is.Threshold != was.Threshold || is.Warnings != was.Warnings || !bytes.Equal(save(t, after), data) {
		t.Errorf("restored %+v\nfrom %+v", is, was)
	}
	// A cold start would take this for the baseline.
	if open := after.play(steady(90*ms), 5*ms, 5*second).Status().Open; open.Congestion == "" {
		t.Errorf("open = %+v", open)
	}
}

func TestOtherModelKeepsTheBaseline(t *testing.T) {
	data := save(t, experienced(t))
	horizons, model := Defaults(), Defaults()
	horizons.Horizons, model.Model = []int{2, 5, 10, 40}, "ar"
	for _, cfg := range []Config{horizons, model} {
		warm, cold := restored(t, cfg, data), newRig(t, cfg)
		near(t, "baseline", warm.Status().Baseline, 20*ms, ms)
		samples := steady(20*ms).noisy(ms, 2).samples(5*ms, second)
		if a, b := warm.feed(samples).last.Forecasts, cold.feed(samples).last.Forecasts; !slices.Equal(a, b) {
			t.Errorf("forecasts = %v, want a fresh model's %v", a, b)
		}
	}
}

func TestStateVersion1(t *testing.T) {
	data, err := os.ReadFile("testdata/state-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	status := restored(t, Defaults(), data).Status()
	near(t, "baseline", status.Baseline, 20*ms, ms)
	if status.Warnings.Episodes != 1 {
		t.Errorf("warnings = %+v", status.Warnings)
	}
}

func TestBadStateChangesNothing(t *testing.T) {
	good := save(t, experienced(t))
	for name, data := range map[string][]byte{
		"empty":     nil,
		"newer":     bytes.Replace(good, []byte(`"version":1`), []byte(`"version":2`), 1),
		"negative":  bytes.Replace(good, []byte(`"median_ns":`), []byte(`"median_ns":-`), 1),
		"cut short": good[:len(good)-9],
	} {
		r := newRig(t, Defaults())
		fresh := save(t, r)
		if err := r.UnmarshalBinary(data); err == nil || !bytes.Equal(save(t, r), fresh) {
			t.Errorf("%s: error %v, or the monitor changed", name, err)
		}
	}
}

func FuzzState(f *testing.F) {
	head, _, _ := bytes.Cut(save(f, experienced(f)), []byte{'\n'})
	f.Add(head)
	samples := steady(20*ms).samples(5*ms, second/2)
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newRig(t, Defaults())
		if r.UnmarshalBinary(data) != nil {
			return
		}
		if s := r.feed(samples).Status(); s.Baseline < 0 || s.Threshold <= s.Baseline {
			t.Errorf("status = %+v", s)
		}
	})
}
