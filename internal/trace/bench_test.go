package trace

import (
	"io"
	"strings"
	"testing"

	"probe/probe"
	"probe/sink"
)

const benchProbes = 100_000

func eachFormat(b *testing.B, play func(b *testing.B, recording string)) {
	samples := plainNetwork(0, benchProbes).samples()
	for _, format := range []struct {
		name   string
		render func([]probe.Sample) string
	}{
		{"csv", asCSV},
		{"csv.gz", func(s []probe.Sample) string { return zipped(asCSV(s)) }},
		{"ping", asPing},
		{"fping", asFping},
		{"irtt", asIRTT},
		{"own", func(s []probe.Sample) string { return asEvents(b, s) }},
		{"own.gz", func(s []probe.Sample) string { return zipped(asEvents(b, s)) }},
	} {
		b.Run(format.name, func(b *testing.B) {
			recording := format.render(samples)
			b.ReportAllocs()
			for b.Loop() {
				play(b, recording)
			}
			b.ReportMetric(float64(b.N*benchProbes)/b.Elapsed().Seconds(), "samples/s")
		})
	}
}

// BenchmarkRead measures reading and ordering alone.
func BenchmarkRead(b *testing.B) {
	eachFormat(b, func(b *testing.B, recording string) {
		if err := playTo(b.Context(), strings.NewReader(recording), nil, func(probe.Sample) {}); err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkReplay adds the monitor, and a JSON line for each sample.
func BenchmarkReplay(b *testing.B) {
	eachFormat(b, func(b *testing.B, recording string) { replayTo(b, sink.NewWriter(io.Discard), recording) })
}
