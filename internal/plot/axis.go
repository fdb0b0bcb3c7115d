package plot

import (
	"math"
	"strconv"
	"time"

	"gonum.org/v1/plot/vg"
)

// A tick is a labelled place on an axis.
type tick struct {
	at    vg.Length
	label string
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least x.
func roundStep(x float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= x {
			return m * power
		}
	}
	return 10 * power
}

// number prints a multiple of a round step without the dust of binary fractions.
func number(x float64) string {
	return strconv.FormatFloat(math.Round(x*1e6)/1e6, 'f', -1, 64)
}

// logAbove is the ratio of highest RTT to lowest past which a linear axis would
// flatten all but the spikes.
const logAbove = 30

// An rttAxis maps milliseconds to heights.
type rttAxis struct {
	low, high   float64
	log         bool
	bottom, top vg.Length
}

func newRTTAxis(rtts span, bottom, top vg.Length) rttAxis {
	low, high := float64(rtts.low), float64(rtts.high)
	if high > logAbove*low {
		return rttAxis{low / 1.3, high * 1.3, true, bottom, top}
	}
	margin := max(0.08*(high-low), 0.002*high)
	return rttAxis{max(0, low-margin), high + margin, false, bottom, top}
}

// y holds what is off the scale at its edge.
func (a rttAxis) y(ms float32) vg.Length {
	v := min(max(float64(ms), a.low), a.high)
	share := (v - a.low) / (a.high - a.low)
	if a.log {
		share = math.Log(v/a.low) / math.Log(a.high/a.low)
	}
	return a.bottom + vg.Length(share)*(a.top-a.bottom)
}

func (a rttAxis) ticks() (ticks []tick) {
	step := roundStep((a.high - a.low) / 6)
	ms, next := math.Ceil(a.low/step)*step, func(ms float64) float64 { return ms + step }
	if a.log {
		// Every round step, or only powers of ten where those would crowd.
		ms, next = roundStep(a.low), func(ms float64) float64 { return roundStep(1.5 * ms) }
		if a.high > 1000*a.low {
			ms, next = math.Pow10(int(math.Ceil(math.Log10(a.low)))), func(ms float64) float64 { return 10 * ms }
		}
	}
	for ; ms <= a.high; ms = next(ms) {
		ticks = append(ticks, tick{a.y(float32(ms)), number(ms) + " ms"})
	}
	return ticks
}

// A timeAxis maps elapsed time to distances from the left.
type timeAxis struct {
	zero        time.Time // the wall clock at elapsed time 0
	from, to    time.Duration
	left, right vg.Length
}

func (a timeAxis) x(at time.Duration) vg.Length {
	return a.left + vg.Length(float64(at-a.from)/float64(a.to-a.from))*(a.right-a.left)
}

// dated reports whether the recording has a calendar. One without starts in 1970.
func (a timeAxis) dated() bool { return a.zero.Year() > 1970 }

const day = 24 * time.Hour

func (a timeAxis) ticks() (ticks []tick) {
	step, unit, symbol, layout := a.step()
	first := a.zero.Add(a.from + step - 1)
	if a.dated() {
		first = first.Truncate(step)
	} else {
		first = time.Unix(0, first.UnixNano()/int64(step)*int64(step))
	}
	for t := first; t.Sub(a.zero) <= a.to; t = t.Add(step) {
		label := t.UTC().Format(layout)
		if !a.dated() {
			label = number(float64(t.UnixNano())/float64(unit)) + " " + symbol
		}
		ticks = append(ticks, tick{a.x(t.Sub(a.zero)), label})
	}
	return ticks
}

// step picks the time between ticks, and how to label them without a calendar and with one.
func (a timeAxis) step() (step, unit time.Duration, symbol, layout string) {
	least := (a.to - a.from) / 10
	switch {
	case least > 12*time.Hour:
		unit, symbol, layout = day, "d", "Jan 2"
	case least > 30*time.Minute:
		unit, symbol, layout = time.Hour, "h", "Jan 2 15:04"
	case least > 30*time.Second:
		unit, symbol, layout = time.Minute, "min", "15:04"
	default:
		unit, symbol, layout = time.Second, "s", "15:04:05.999"
	}
	units := float64(least) / float64(unit)
	step = time.Duration(math.Round(roundStep(units) * float64(unit)))
	// A clock is not decimal.
	switch {
	case unit == time.Hour && units > 2:
		step = 3 * unit << int(math.Ceil(math.Log2(units/3)))
	case unit < time.Hour && units > 20:
		step = 30 * unit
	}
	return step, unit, symbol, layout
}
