package recorder

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"probe/internal/property"
	"probe/sink"
)

func TestTapeKeepsTheLatestSamplesExactly(t *testing.T) {
	duration := rapid.Map(rapid.Int64Range(-1<<60, 1<<60), func(n int64) time.Duration { return time.Duration(n) })
	samples := rapid.Custom(func(t *rapid.T) sink.Sample {
		s := sink.Sample{
			Time: time.Unix(0, rapid.Int64().Draw(t, "time")), Elapsed: duration.Draw(t, "elapsed"), Seq: rapid.Uint64().Draw(t, "seq"),
			Status: rapid.SampledFrom(outcomes[:]).Draw(t, "status"), RTT: duration.Draw(t, "rtt"), Held: duration.Draw(t, "held"),
			Reordered: rapid.Bool().Draw(t, "reordered"),
		}
		if s.Status == sink.Error {
			s.Fault = rapid.SampledFrom(faults[:]).Draw(t, "fault")
			s.Cause = rapid.SampledFrom([]string{"", "no route", strings.Repeat("x", maxCause)}).Draw(t, "cause")
		}
		return s
	})
	property.Check(t, func(t *rapid.T) {
		pattern := rapid.SliceOfN(samples, 1, 20).Draw(t, "pattern")
		n := rapid.IntRange(0, 2000).Draw(t, "n")
		var tape tape
		for i := range n {
			if !tape.fits(&pattern[i%len(pattern)]) {
				tape.turn()
			}
			tape.add(&pattern[i%len(pattern)])
		}
		var got []sink.Sample
		for s := range tape.clipFrom(0).samples(nil) {
			got = append(got, *s)
		}
		if len(got) > n || len(got) < min(n, 100) {
			t.Fatalf("%d of %d samples are kept", len(got), n)
		}
		for i, s := range got {
			if want := pattern[(n-len(got)+i)%len(pattern)]; !reflect.DeepEqual(want, s) {
				t.Fatal(cmp.Diff(want, s))
			}
		}
		for _, block := range tape.blocks {
			if cap(block) > blockSize {
				t.Fatalf("a block grew to %d bytes", cap(block))
			}
		}
	})
}
