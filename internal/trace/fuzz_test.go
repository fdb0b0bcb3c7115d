package trace

import (
	"math"
	"strconv"
	"testing"
	"time"
)

// fuzz plays what comes of the seeds. Whatever it is, the witness must hear an
// orderly stream.
func fuzz(f *testing.F, seeds ...example) {
	for _, seed := range seeds {
		f.Add(seed.text)
	}
	f.Fuzz(func(t *testing.T, text string) { play(t, text, Options{}) })
}

func FuzzTable(f *testing.F)    { fuzz(f, tableForms...) }
func FuzzPing(f *testing.F)     { fuzz(f, pingLogs...) }
func FuzzFping(f *testing.F)    { fuzz(f, fpingLogs...) }
func FuzzIRTT(f *testing.F)     { fuzz(f, example{text: irttResult}) }
func FuzzOwnLines(f *testing.F) { fuzz(f, example{text: firstVersion}) }

func FuzzDecimal(f *testing.F) {
	for _, seed := range []string{"0", "12.5", "0.0000005", "1e3", "-1", ".5", "4415040000000.999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := decimal([]byte(text), time.Millisecond)
		want, wantErr := strconv.ParseFloat(text, 64)
		if want *= 1e6; err == nil && wantErr == nil && math.Abs(float64(got)-want) > 0.501+math.Abs(want)*1e-15 {
			t.Errorf("%q is %d ns, want %f", text, got, want)
		}
	})
}
