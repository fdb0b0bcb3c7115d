package monitor

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Threshold is the rule for the RTT above which a path is congested. At most
// one field is set; the zero value is the automatic threshold.
type Threshold struct {
	Absolute time.Duration // 80ms
	Over     time.Duration // +30ms, over the baseline
	Times    float64       // 2x, the baseline
}

var errThreshold = errors.New("want auto, an RTT such as 80ms, a rise such as +30ms, or a factor above 1 such as 2x")

// Set parses the forms that String prints.
func (t *Threshold) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "auto" {
		*t = Threshold{}
		return nil
	}
	if number, ok := strings.CutSuffix(text, "x"); ok {
		factor, err := strconv.ParseFloat(number, 64)
		if err != nil || !(factor > 1) || math.IsInf(factor, 0) {
			return errThreshold
		}
		*t = Threshold{Times: factor}
		return nil
	}
	rtt, err := time.ParseDuration(text)
	switch {
	case err != nil || rtt <= 0:
		return errThreshold
	case text[0] == '+':
		*t = Threshold{Over: rtt}
	default:
		*t = Threshold{Absolute: rtt}
	}
	return nil
}

func (t Threshold) String() string {
	switch {
	case t.Absolute > 0:
		return t.Absolute.String()
	case t.Over > 0:
		return "+" + t.Over.String()
	case t.Times > 0:
		return strconv.FormatFloat(t.Times, 'f', -1, 64) + "x"
	}
	return "auto"
}

// over returns the threshold of a path with the given baseline and calm spread.
// An absolute rule has nothing to say of those, and acts as the automatic one.
func (t Threshold) over(baseline, spread time.Duration) time.Duration {
	switch {
	case t.Over > 0:
		return baseline + min(t.Over, outOfReach)
	case t.Times > 0:
		return time.Duration(min(float64(baseline)*t.Times, float64(outOfReach)))
	}
	return baseline + max(minMargin, marginSpreads*spread)
}

// outOfReach is longer than any RTT or wait, yet far from overflowing.
const outOfReach = 365 * 24 * time.Hour
