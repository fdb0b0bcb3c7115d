package sink

import (
	"math"
	"strconv"
	"time"

	"github.com/rs/zerolog"
)

// fields adds values to a line in the forms that the JSON contract promises,
// whatever zerolog's global formats have been set to.
type fields struct{ *zerolog.Event }

func (f fields) millis(key string, d time.Duration)  { f.decimal(key, int64(d), 1e6) }
func (f fields) seconds(key string, d time.Duration) { f.decimal(key, d.Microseconds(), 1e6) }

// knownMillis and knownText leave out a zero value, which stands for unknown.
func (f fields) knownMillis(key string, d time.Duration) {
	if d != 0 {
		f.millis(key, d)
	}
}

func (f fields) knownText(key, text string) {
	if text != "" {
		f.Str(key, text)
	}
}

// ratio adds a share from 0 to 1, to four places.
func (f fields) ratio(key string, share float64) {
	if share >= 0 && share <= 1 { // not NaN
		f.decimal(key, int64(math.Round(share*1e4)), 1e4)
	}
}

// decimal adds n/unit, where unit is a power of ten. Integer arithmetic keeps
// every digit, so that a replay sees the very nanoseconds that the run did.
func (f fields) decimal(key string, n int64, unit uint64) {
	var buf [32]byte
	text, size := buf[:0], uint64(n)
	if n < 0 {
		text, size = append(text, '-'), -size
	}
	text = strconv.AppendUint(text, size/unit, 10)
	if fraction := size % unit; fraction != 0 {
		// Adding unit pads with zeros, behind a 1 that becomes the point.
		point := len(text)
		text = strconv.AppendUint(text, unit+fraction, 10)
		text[point] = '.'
		for text[len(text)-1] == '0' {
			text = text[:len(text)-1]
		}
	}
	f.RawJSON(key, text)
}

// timestamp adds t in UTC with six decimals. The time package has a fast path
// for plain RFC 3339 only, so the decimals are added here.
func (f fields) timestamp(key string, t time.Time) {
	var buf [48]byte
	text := t.UTC().AppendFormat(append(buf[:0], '"'), time.RFC3339)
	point := len(text) - len("Z")
	text = strconv.AppendInt(text[:point], int64(1e6+t.Nanosecond()/1e3), 10)
	text[point] = '.'
	f.RawJSON(key, append(text, 'Z', '"'))
}

// A horizonKey is room for a field's name, short enough that making a string
// of it does not allocate.
type horizonKey [32]byte

func (k *horizonKey) of(horizon int, suffix string) []byte {
	return append(strconv.AppendInt(append(k[:0], "forecast_"...), int64(horizon), 10), suffix...)
}
