// Package training makes the RTT traces that the starting weights are learned
// from. A seed fixes each trace, so the weights can be made again.
package training

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
)

// A Trace is a run of probes over one path.
type Trace struct {
	Name   string
	Probes []Probe // in the order sent
}

// A Probe is one round trip, in seconds. RTT is NaN for a probe that was lost.
type Probe struct{ Sent, RTT float64 }

// Lost reports whether the probe had no reply.
func (p Probe) Lost() bool { return math.IsNaN(p.RTT) }

// WriteCSV writes the trace as probe replay reads it.
func (t Trace) WriteCSV(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "t_s,rtt_ms")
	for _, p := range t.Probes {
		if p.Lost() {
			fmt.Fprintf(out, "%.4f,\n", p.Sent)
		} else {
			fmt.Fprintf(out, "%.4f,%.3f\n", p.Sent, p.RTT/ms)
		}
	}
	return out.Flush()
}

// Times are seconds in this package.
const ms = 1e-3

// dice draws a path's settings and its traffic.
type dice struct{ *rand.Rand }

func newDice(seed uint64, kind Kind) dice {
	var stream uint64
	for _, letter := range []byte(kind) {
		stream = stream<<8 | uint64(letter)
	}
	return dice{rand.New(rand.NewPCG(seed, stream))}
}

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// scale draws evenly over orders of magnitude.
func (d dice) scale(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d dice) oneOf(values ...float64) float64 { return values[d.IntN(len(values))] }

func (d dice) pareto(mean float64) float64 { return Pareto(d.ExpFloat64(), mean) }

// Pareto turns a draw from the unit exponential law into one from the
// heavy-tailed law of on and off times, whose shape is 1.5.
func Pareto(exponential, mean float64) float64 { return mean / 3 * math.Exp(exponential/1.5) }
