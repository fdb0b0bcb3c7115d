package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"probe/internal/monitor"
	"probe/probe"
)

var duration = scalar("duration", func(text string) (time.Duration, error) {
	d, err := time.ParseDuration(closeUp(text))
	if err != nil || d < 0 {
		return 0, errors.New("want a time with its unit, such as 5ms, 2s or 30m")
	}
	return d, nil
})

var threshold = scalar("rtt", func(text string) (t monitor.Threshold, err error) {
	err = t.Set(closeUp(text))
	return t, err
}).shownBy(monitor.Threshold.String)

// closeUp drops the space that people put before a unit, as in "5 ms".
func closeUp(text string) string {
	if number, unit, ok := strings.Cut(text, " "); ok && strings.IndexFunc(unit, unicode.IsLetter) == 0 {
		return number + unit
	}
	return text
}

func positive(syn syntax[time.Duration]) syntax[time.Duration] {
	return syn.checkedBy(func(d time.Duration) error {
		if d == 0 {
			return errors.New("want a time above 0")
		}
		return nil
	})
}

func integer[V int | uint8 | uint32](kind string) syntax[V] {
	return scalar(kind, parseInteger[V])
}

// parseInteger reads decimal, and hexadecimal after 0x. A leading zero does not
// mean octal.
func parseInteger[V int | uint8 | uint32](text string) (V, error) {
	base := 10
	if hex, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		text, base = hex, 16
	}
	n, err := strconv.ParseUint(text, base, 32)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, errors.New("want a whole number, 0 or more")
	case err != nil || uint64(V(n)) != n:
		return 0, errors.New("the number is too large")
	}
	return V(n), nil
}

var share = scalar("share", func(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	x, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		x /= 100
	}
	if err != nil || !(x >= 0 && x <= 1) {
		return 0, errors.New("want a share from 0 to 1 such as 0.05, or a percentage such as 5%")
	}
	return x, nil
})

var dscp = scalar("class", func(text string) (uint8, error) {
	switch name := strings.ToLower(text); {
	case name == "ef": // RFC 3246
		return 46, nil
	case name == "le": // RFC 8622
		return 1, nil
	case len(name) == 3 && name[:2] == "cs" && name[2]-'0' < 8: // RFC 2474
		return 8 * (name[2] - '0'), nil
	case len(name) == 4 && name[:2] == "af" && name[2]-'1' < 4 && name[3]-'1' < 3: // RFC 2597
		return 8*(name[2]-'0') + 2*(name[3]-'0'), nil
	}
	n, err := parseInteger[uint8](text)
	if err != nil || n > probe.MaxDSCP {
		return 0, fmt.Errorf("want 0 to %d, or a class: ef, le, af11 to af43, cs0 to cs7", probe.MaxDSCP)
	}
	return n, nil
})

// A BitRate is in bits a second.
type BitRate float64

// String gives the rate in the form of tc, which max-rate reads.
func (r BitRate) String() string {
	number, prefix := scaled(float64(r))
	return number + strings.ToLower(prefix) + "bit"
}

// Only "bit" is a unit of rate: tc reads mbps as megabytes, and people as
// megabits.
var bitRate = scalar("rate", func(text string) (BitRate, error) {
	bits, ok := parseQuantity(strings.TrimSuffix(text, "/s"), "bit")
	if !ok {
		return 0, errors.New("want a rate such as 500kbit, 10mbit or 1gbit")
	}
	return BitRate(bits), nil
})

// byteSize is a size of at least least, or else 0 where that means no limit.
func byteSize(least int64, mayBeZero bool) syntax[int64] {
	return scalar("size", func(text string) (int64, error) {
		if mayBeZero && text == "0" {
			return 0, nil
		}
		bytes, ok := parseQuantity(text, "b")
		if !ok || int64(bytes) < least {
			return 0, fmt.Errorf("want a size of %s or more, such as 100MB or 2GiB", formatSize(least))
		}
		return int64(bytes), nil
	}).shownBy(formatSize)
}

func formatSize(bytes int64) string {
	switch {
	case bytes == 0:
		return ""
	case bytes%(1<<20) == 0:
		return fmt.Sprint(bytes>>20, "MiB")
	}
	number, prefix := scaled(float64(bytes))
	return number + prefix + "B"
}

// parseQuantity reads a number above 0, a decimal or binary prefix, and unit.
func parseQuantity(text, unit string) (float64, bool) {
	text, hasUnit := strings.CutSuffix(strings.ToLower(text), unit)
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	factor := map[string]float64{
		"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12,
		"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
	}[text[len(number):]]
	x, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	x *= factor
	return x, hasUnit && err == nil && x > 0 && x < math.MaxInt64
}

// scaled splits x into three significant digits and a decimal prefix.
func scaled(x float64) (number, prefix string) {
	for _, next := range []string{"k", "M", "G", "T"} {
		if x < 999.5 {
			break
		}
		x, prefix = x/1000, next
	}
	return threeDigits(x), prefix
}

func threeDigits(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
