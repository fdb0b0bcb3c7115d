package sink

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestCheckOutput(t *testing.T) {
	for spec, want := range map[string]string{
		"-": "", "/dev/stdout": "", "run.jsonl": "", "12:30.jsonl": "", "./tcp:x": "", "file:///tmp/x": "",
		"tcp://logs.example:9000": "", "UDP://[::1]:514": "", "unix:///run/c.sock": "",

		"":                                   "path of a file",
		"/var/log/":                          "path of a file",
		"http://x":                           `unknown scheme "http"`,
		"tcp:127.0.0.1:9":                    "starts with tcp://",
		"unix:/run/c.sock":                   "starts with unix://",
		"tcp://host":                         "a host and a port",
		"tcp://:9":                           "a host and a port",
		"udp://h:0":                          "a host and a port",
		"udp://h:65536":                      "a host and a port",
		"udp://::1:514":                      "udp://[::1]:9000",
		"unix://":                            "socket's path",
		"unix://" + strings.Repeat("x", 108): "at most 107 bytes",
	} {
		if err := CheckOutput(spec); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("CheckOutput(%q) = %v, want %q", spec, err, want)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"-", "a/b", "tcp://h:1", "udp://[::1]:2", "unix:///s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		a, err := parseAddress(spec)
		if err != nil || a.scheme == "-" {
			return
		}
		if again, err := parseAddress(a.scheme + "://" + a.where); err == nil && again != a {
			t.Errorf("%q is %v, and then %v", spec, a, again)
		}
	})
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestSetKeepsWhatStays(t *testing.T) {
	t.Chdir(t.TempDir())
	o, _ := openOutputs(t, 0, "kept", "./kept", "removed")
	send(o, 0, 10)
	if err := o.Set([]string{"added", "no/such/directory"}, 0); err == nil || !strings.Contains(err.Error(), "no/such/directory") {
		t.Errorf("Set = %v, want an error that names the file", err)
	}
	send(o, 10, 20)
	if err := o.Set([]string{"added", "kept"}, 0); err != nil {
		t.Fatal(err)
	}
	send(o, 20, 30)
	o.Close(t.Context())
	send(o, 30, 40)
	wantSamples(t, read("kept"), 0, 30)
	wantSamples(t, read("removed"), 0, 20)
	wantSamples(t, read("added"), 20, 30)
}

func TestBlockedStdoutCostsSamplesFirstAndNoOtherOutput(t *testing.T) {
	r, w := io.Pipe()
	var log buffer
	path := filepath.Join(t.TempDir(), "events")
	o := NewOutputs(w, NewLog(&log))
	if err := o.Set([]string{"-", path}, 0); err != nil {
		t.Fatal(err)
	}
	const rounds, each = 20, 1000 // more than a queue holds
	for i := range rounds {
		send(o, i*each, (i+1)*each)
		o.Summary(&Summary{Origin: gateway})
		o.Alert(alert(gateway, 0, Down, Firing))
		eventually(t, "the file to keep up", func() bool {
			q := (*o.open.Load())[1].queue
			q.mu.Lock()
			defer q.mu.Unlock()
			return q.size == 0
		})
	}
	log.await(t, "output stdout could not take every line: dropped")
	drops := o.Drops()

	go func() {
		o.Close(t.Context())
		w.Close()
	}()
	got := map[string]int{}
	for _, e := range parse(t, string(must(io.ReadAll(r)))) {
		got[e.Type]++
	}
	if lost := uint64(rounds*each - got["sample"]); lost == 0 || drops["stdout"] != (Drops{Samples: lost}) ||
		got["summary"] != rounds || got["alert"] != rounds {
		t.Errorf("got %v with drops %v", got, drops)
	}
	if lines := strings.Count(read(path), "\n"); lines != rounds*(each+2) || drops[path] != (Drops{}) {
		t.Errorf("the file has %d lines with drops %v", lines, drops)
	}
}

func TestLastingFaultLogsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log buffer
		o := NewOutputs(writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe }), NewLog(&log))
		if err := o.Set([]string{"-"}, 0); err != nil {
			t.Fatal(err)
		}
		(*o.open.Load())[0].limit = 10000
		for seq := range 600 {
			o.Sample(sample(seq))
			time.Sleep(time.Second)
		}
		o.Close(t.Context())
		dropped := 0
		for line := range strings.Lines(log.String()) {
			if _, rest, ok := strings.Cut(line, "dropped "); ok {
				dropped += must(strconv.Atoi(strings.Fields(rest)[0]))
			}
		}
		if lines := strings.Count(log.String(), "\n"); dropped != 600 || lines > 12 {
			t.Errorf("ten minutes and 600 drops were logged as:\n%s", &log)
		}
	})
}

// BenchmarkSamplesToFile sends what 100 targets do: 100 samples every 5 ms.
func BenchmarkSamplesToFile(b *testing.B) {
	path := filepath.Join(b.TempDir(), "events")
	o, _ := openOutputs(b, 100<<20, path)
	s, start := sample(123456), time.Now()
	var busy time.Duration
	b.ReportAllocs()
	for tick := 0; b.Loop(); tick++ {
		time.Sleep(time.Until(start.Add(time.Duration(tick) * 5 * ms)))
		began := time.Now()
		for range 100 {
			o.Sample(s)
		}
		busy += time.Since(began)
	}
	b.ReportMetric(float64(busy)/float64(100*b.N), "ns/sample")
	b.ReportMetric(float64(o.Drops()[path].Samples), "dropped")
}
