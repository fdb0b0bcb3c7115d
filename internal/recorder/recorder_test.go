package recorder

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"probe/sink"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	ms       = time.Millisecond
	sec      = time.Second
	interval = 5 * ms
)

var epoch = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a Recorder whose log and files can be read after finish.
type rig struct {
	*Recorder
	t   testing.TB
	dir string
	log bytes.Buffer
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, dir: filepath.Join(t.TempDir(), "my incidents")}
	r.Recorder = must(New(r.dir, DefaultSize, sink.NewLog(&r.log)))
	return r
}

func (r *rig) finish() []string {
	r.Close(r.t.Context())
	return must(filepath.Glob(r.dir + "/*"))
}

// A feed gives a Target replies as noisy as a real path's.
type feed struct {
	*Target
	sample sink.Sample
	noise  *rand.Rand
	step   time.Duration
}

func (r *rig) feed(name string) *feed {
	return &feed{r.Target(), sink.Sample{Origin: &sink.Origin{Target: name}, Status: sink.OK}, rand.New(rand.NewPCG(1, 2)), interval}
}

func (f *feed) now() time.Duration { return time.Duration(f.sample.Seq) * f.step }

func (f *feed) until(end time.Duration) {
	for s := &f.sample; f.now() < end; s.Seq++ {
		s.Elapsed = f.now() + time.Duration(f.noise.IntN(200_000))
		s.Time, s.RTT, s.Held = epoch.Add(s.Elapsed), 20*ms+time.Duration(f.noise.IntN(3_000_000)), time.Duration(f.noise.IntN(50_000))
		f.Sample(s)
	}
}

func (f *feed) alert(at time.Duration, state sink.State) {
	f.until(at)
	f.Alert(&sink.Alert{Origin: f.sample.Origin, Time: epoch.Add(at), Kind: sink.Congestion, State: state, Threshold: 30 * ms})
}

// A stretch is a run of slots without a gap.
type stretch struct{ from, to time.Duration }

func stretches(t *testing.T, path string, step time.Duration) []stretch {
	t.Helper()
	var all []stretch
	lines := json.NewDecoder(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path))))))
	for {
		var line struct{ Seq time.Duration }
		if err := lines.Decode(&line); err == io.EOF {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		if at := line.Seq * step; len(all) > 0 && all[len(all)-1].to == at {
			all[len(all)-1].to += step
		} else {
			all = append(all, stretch{at, at + step})
		}
	}
}

// wantStretches checks that a file has the given stretches, each of which may
// start a few seconds early.
func wantStretches(t *testing.T, path string, want ...stretch) {
	t.Helper()
	got := stretches(t, path, interval)
	ok := len(got) == len(want)
	for i := 0; ok && i < len(got); i++ {
		ok = got[i].from <= want[i].from && got[i].from > want[i].from-5*sec && (got[i].to-want[i].to).Abs() < 50*ms
	}
	if !ok {
		t.Errorf("%s has %v, want %v", filepath.Base(path), got, want)
	}
}

func TestEachIncidentHasAFileWithItsBeforeAndAfter(t *testing.T) {
	r := newRig(t)
	f := r.feed("udp://gw/../$(x)\n")
	f.alert(60*sec, sink.Firing)
	f.alert(62*sec, sink.Resolved)
	f.alert(70*sec, sink.Predicted)
	f.alert(71*sec, sink.Resolved)
	f.alert(102*sec, sink.Firing)
	f.alert(400*sec, sink.Resolved)
	f.until(500 * sec)
	f.Close()
	files := r.finish()
	if len(files) != 2 || filepath.Base(files[0]) != "incident-20260301T120100.000Z-udp_gw_.._x.jsonl.gz" {
		t.Fatalf("saved %q", files)
	}
	wantStretches(t, files[0], stretch{50 * sec, 76 * sec})
	wantStretches(t, files[1], stretch{92 * sec, 107 * sec}, stretch{390 * sec, 405 * sec})
	for _, file := range files {
		if want := "probe replay --threshold 30ms '" + file + "'\n"; strings.Count(r.log.String(), want) != 1 {
			t.Errorf("the log lacks %q:\n%s", want, &r.log)
		}
	}
}

func TestCalmSavesNothingAndAllocatesNothing(t *testing.T) {
	r := newRig(t)
	f := r.feed("gw")
	// The count is the whole process's. Its mean, rounded down, leaves out strays.
	if allocs := testing.AllocsPerRun(20, func() { f.until(f.now() + time.Minute) }); allocs > 0 {
		t.Errorf("a minute allocates %v times", allocs)
	}
	f.Close()
	if files := r.finish(); len(files) > 0 {
		t.Errorf("saved %q", files)
	}
}

func TestTheFastestRateLeavesNoGap(t *testing.T) {
	r := newRig(t)
	f := r.feed("gw")
	f.step = ms
	f.alert(10*sec, sink.Firing)
	f.alert(14*sec, sink.Resolved)
	f.until(18 * sec)
	f.Close()
	if got := stretches(t, r.finish()[0], ms); len(got) != 1 || got[0].from > 8*sec || got[0].to != 18*sec {
		t.Errorf("saved %v", got)
	}
}

func TestEndlessFlappingKeepsItsStartAndItsEnd(t *testing.T) {
	r := newRig(t)
	f := r.feed("gw")
	const long = 10 * time.Minute
	for at := 20 * sec; at <= long; at += 4 * sec {
		f.alert(at-sec, sink.Firing)
		f.alert(at, sink.Resolved)
	}
	f.until(long + time.Minute)
	files := r.finish()
	got := stretches(t, files[0], interval)
	if len(files) != 1 || len(got) != 2 || got[0].to < 5*time.Minute || got[1].from > long-5*sec || got[1].to < long+4*sec {
		t.Errorf("saved %v in %q", got, files)
	}
	if size := must(os.Stat(files[0])).Size(); size > MinSize {
		t.Errorf("the file has %d bytes", size)
	}
}

func TestEveryTargetAtOnce(t *testing.T) {
	r := newRig(t)
	for i := range 500 {
		f := r.feed("!" + strings.Repeat("?", i%2) + strconv.Itoa(i/2)) // pairs with one safe name
		f.alert(50*ms, sink.Firing)
		f.until(100 * ms)
		f.Close()
	}
	files := r.finish()
	if lines := strings.Count(r.log.String(), "\n"); len(files) != 500 || r.Failures() > 0 || lines > 2*namedPerMinute {
		t.Errorf("%d files, %d failures and %d lines of log", len(files), r.Failures(), lines)
	}
}

func TestFailureIsCountedAndNamesNoFile(t *testing.T) {
	r := newRig(t)
	if os.Remove(r.dir) != nil || os.WriteFile(r.dir, nil, 0o600) != nil {
		t.Fatal("cannot put a file in the directory's place")
	}
	f := r.feed("gw")
	f.alert(sec, sink.Firing)
	f.until(10 * sec)
	r.finish()
	if log := r.log.String(); r.Failures() != 2 || strings.Count(log, "\n") != 1 || !strings.Contains(log, "not a directory") {
		t.Errorf("%d failures were logged as %q", r.Failures(), log)
	}
}

func BenchmarkSample(b *testing.B) {
	r := newRig(b)
	defer r.finish()
	f := r.feed("gw")
	b.ReportAllocs()
	for b.Loop() {
		f.until(f.now() + interval)
	}
}
