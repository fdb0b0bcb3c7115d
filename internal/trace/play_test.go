package trace

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"probe/probe"
	"probe/sink"
)

func plainNetwork(seed uint64, slots int) network {
	return network{seed: seed, slots: slots, interval: 5 * time.Millisecond, timeout: testTimeout}
}

func TestPlayIsWhatAProberTells(t *testing.T) {
	for seed := range uint64(4) {
		want := plainNetwork(seed, 3000).samples()
		for name, text := range map[string]string{"table": asCSV(want), "irtt": asIRTT(want)} {
			if got := play(t, text, Options{}); got.err != nil || !slices.Equal(got.series[0].samples, want) {
				t.Fatalf("%s, seed %d: error %v\n%s", name, seed, got.err, cmp.Diff(want, got.series[0].samples))
			}
		}
	}
}

// Ping does not say when a lost or overtaken probe left, so those times are estimates.
func TestPingKeepsEveryRTTThroughAWrap(t *testing.T) {
	n := plainNetwork(1, seqSpace+2000)
	want := n.samples()
	got := play(t, asPing(want), Options{})
	if got.err != nil {
		t.Fatal(got.err)
	}
	wantSent, wantRTT := rtts(want)
	gotSent, gotRTT := rtts(got.series[0].samples)
	if !slices.Equal(gotRTT, wantRTT) {
		t.Fatalf("the RTTs of %d probes differ from those of the %d sent", len(gotRTT), len(wantRTT))
	}
	for i := range gotSent {
		if off := gotSent[i] - wantSent[i]; off.Abs() > n.interval && i < len(gotSent)-1000 {
			t.Fatalf("probe %d left %v off its time", i, off)
		}
	}
}

func TestNothingDependsOnRepliesYetToArrive(t *testing.T) {
	const cut = 7 * time.Second
	all := plainNetwork(2, 3000).samples()
	blind := slices.DeleteFunc(slices.Clone(all), func(s probe.Sample) bool { return s.At > cut && s.Status != probe.Sent })
	before := func(samples []probe.Sample) []probe.Sample {
		return slices.DeleteFunc(play(t, asCSV(samples), Options{}).series[0].samples, func(s probe.Sample) bool { return s.At > cut })
	}
	if got, want := before(blind), before(all); len(want) == 0 || !slices.Equal(got, want) {
		t.Error(cmp.Diff(want, got))
	}
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestGzip(t *testing.T) {
	check(t, []example{{name: "two members", text: zipped("t_s,rtt_ms\n0,12.5\n") + zipped("0.5,\n1,14\n"), want: threeRows}})

	samples := plainNetwork(0, 3000).samples()
	whole := zipped(asCSV(samples))
	got := play(t, whole[:len(whole)/2], Options{})
	_, want := rtts(samples)
	if _, rtt := rtts(got.series[0].samples); got.err != nil || !strings.Contains(got.notes, "cut short") || len(rtt) < 1000 || !slices.Equal(rtt, want[:len(rtt)]) {
		t.Errorf("half a file gave %d probes, warnings %q and error %v", len(rtt), got.notes, got.err)
	}
}

func TestLimits(t *testing.T) {
	var targets strings.Builder
	for i := range maxTargets + 1 {
		fmt.Fprintf(&targets, "h%d,0,1\n", i)
	}
	check(t, []example{
		{name: "line", text: "rtt_ms\n1\n" + strings.Repeat("1", maxLine+1), err: "line 3 is longer than the limit"},
		{name: "targets", text: "host,t_s,rtt_ms\n" + targets.String(), err: "more targets than the limit"},
		{name: "ties", text: "t_s,rtt_ms\n" + strings.Repeat("0,1\n", maxTies+1), err: "have the same time"},
		{name: "preamble", text: strings.Repeat("words\n", maxPreamble/4) + "rtt_ms\n1\n", err: "found no probes"},
	})
}

// An observerFunc takes samples and nothing else.
type observerFunc func(probe.Sample)

func (f observerFunc) Observe(s probe.Sample)         { f(s) }
func (observerFunc) Advance(time.Duration)            {}
func (observerFunc) Close(time.Duration, sink.Reason) {}

func playTo(ctx context.Context, src io.Reader, flush func() error, observe observerFunc) error {
	r, err := NewReader(src, "file", Options{})
	if err != nil {
		return err
	}
	r.Flush = flush
	return Play(ctx, r, testTimeout, func(Series) (Observer, error) { return observe, nil })
}

func TestLivePipe(t *testing.T) {
	src, ping := io.Pipe()
	defer ping.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	answered, done := make(chan uint64, 10), make(chan error)
	go func() {
		done <- playTo(ctx, src, nil, func(s probe.Sample) {
			if s.Status == probe.Answered {
				answered <- s.Seq
			}
		})
	}()
	fmt.Fprint(ping, iputilsHeading)
	for seq := range 5 {
		fmt.Fprint(ping, pong(fmt.Sprintf("[180000000%d.02] ", seq), seq+1, "20"))
		// The first reply waits for the second, which tells the interval.
		for seq > 0 && <-answered != uint64(seq) {
			continue
		}
	}
	interrupt()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("ended with %v", err)
	}
}

// rows is a table that never ends.
func rows() io.Reader {
	row := 0
	return io.MultiReader(strings.NewReader("t_ms,rtt_ms\n"), readerFunc(func(p []byte) (int, error) {
		b := p[:0]
		for ; len(p)-len(b) > 32; row++ {
			b = fmt.Appendf(b, "%d,%d\n", 5*row, row%3000-100)
		}
		return len(b), nil
	}))
}

func TestAnOutputsErrorEndsThePlay(t *testing.T) {
	if err := playTo(t.Context(), rows(), func() error { return io.ErrShortWrite }, func(probe.Sample) {}); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("ended with %v", err)
	}
}

func TestMemoryDoesNotGrow(t *testing.T) {
	const early, late = 50_000, 500_000
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var heap []int64
	_ = playTo(ctx, rows(), nil, func(s probe.Sample) {
		if s.Status == probe.Sent && (s.Seq == early || s.Seq == late) {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			if heap = append(heap, int64(stats.HeapAlloc)); s.Seq == late {
				stop()
			}
		}
	})
	if grown := heap[1] - heap[0]; grown > late {
		t.Errorf("the heap grew by %d bytes over %d rows", grown, late-early)
	}
}
