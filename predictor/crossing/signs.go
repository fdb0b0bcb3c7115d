package crossing

import "math"

// Signs are the network's inputs. The first Traits describe the path, and change
// slowly; the rest describe the moment.
type Signs [56]float32

// Traits is the number of Signs that describe the path.
const Traits = 14

// strides cut the history into runs of replies that lengthen with age.
var strides = [...]uint{2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 7, 8, 14}

// Signs describes the path after the latest reply. Heights are measured in spans
// from the floor to the threshold, so that they mean the same on every path. The
// factors and offsets only bring each sign to about ±1, where training is quickest.
func (w *Watch) Signs(out *Signs) {
	signs := out[:0]
	put := func(x float64) { signs = append(signs, float32(x)) }
	m, perSpan := &w.last, 1/w.span
	height := func(rtt float64) float64 { return (rtt - m.Threshold) * perSpan }

	// The path: its scales, and how its approaches to the threshold have ended.
	put(squash(log(w.span / 30)))
	put(squash(log((w.floor + 5) / 30)))
	put(log(w.usuallyRough*perSpan+0.003) + 3)
	put(squash(2 * height(w.peak)))
	put(3*math.Sqrt(w.busy) - 1)
	put(squash(5 * (w.smooth[7] - w.smooth[8]) * perSpan))
	for _, t := range &w.approaches {
		weight := 3 / (t.Came + t.Failed + 2)
		put(t.Came*weight - 1)
		put(t.Failed*weight - 1)
	}

	// The replies that the median will be taken from.
	var over float64
	for n := range uint(4) {
		put(squash(4*height(w.back(n))) + 1)
		if w.back(n) > m.Threshold {
			over++
		}
	}
	put(over)
	put(squash(log(m.Interval.Seconds()*100 + 0.01)))

	// Slopes: reply by reply over the history, then by the clock further back.
	var n uint
	var newer float64
	for i, stride := range &strides {
		var mean float64
		for range stride {
			mean += w.back(n)
			n++
		}
		mean /= float64(stride)
		if i > 0 {
			put(squash(50 * (newer - mean) * perSpan / float64(stride+1)))
		}
		newer = mean
	}
	for i, gain := range [...]float64{20, 14, 10, 7, 5, 5, 5} {
		put(squash(gain * (w.smooth[i] - w.smooth[i+1]) * perSpan))
	}

	// What is left of the way, against the slope and against the noise.
	left := max(m.Threshold-w.smooth[0], 0) + 0.03*w.span
	put(squash(4*height(w.smooth[0]) + 2))
	put(squash(3 * (w.smooth[0] - w.smooth[2]) / left))
	put(squash(2 * (w.smooth[1] - w.smooth[4]) / left))
	put(log(left/(w.rough+0.01*w.span)) - 1)
	put(log(w.rough*perSpan+0.003) + 2.5)

	// Where the forecaster, which has learned this path's rhythms, sees the RTT going.
	var known float64
	if m.Forecasts[0] > 0 {
		known = 1
	}
	put(1 - known)
	for _, forecast := range &m.Forecasts {
		put(known * squash(4*height(forecast)+1))
		put(known * squash(10*(forecast-m.RTT)*perSpan))
	}

	// What happened just before.
	put(squash(2*height(w.crest) + 1))
	put(3/(1+w.calm().Seconds()) - 1)
	put(3 * math.Sqrt(w.loss))
}

// squash leaves small values nearly as they are, and keeps all within ±3.
func squash(x float64) float64 { return 3 * x / (3 + math.Abs(x)) }

// log is the natural logarithm, kept within ±7.
func log(x float64) float64 { return math.Log(min(max(x, 1e-3), 1e3)) }
