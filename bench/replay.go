package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"time"
)

// record writes a CSV of a queue that wanders between empty and full.
func (r *rig) record(samples int) string {
	file := must(os.Create(r.path("recording.csv")))
	defer file.Close()
	w, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(w, "t_s,rtt_ms")
	var queue, growth float64
	for i := range samples {
		growth += 0.02*(-0.05-growth) + 0.06*rng.NormFloat64()
		queue = min(max(queue+growth, 0), 100)
		fmt.Fprintf(w, "%.3f,%.3f\n", float64(i)*interval.Seconds(), 20+queue+0.3*rng.Float64())
	}
	must(0, w.Flush())
	return file.Name()
}

// timeCommand prints a row for one run of probe, and returns its output's file.
func (r *rig) timeCommand(name string, samples int, args ...string) string {
	start := time.Now()
	p := r.start(r.near.Host, append([]string{r.path("probe")}, args...)...)
	var megabytes float64
	for running := true; running; {
		select {
		case <-p.done:
			running = false
		case <-time.After(interval):
			megabytes = max(megabytes, p.megabytes("VmHWM"))
		}
	}
	if !p.cmd.ProcessState.Success() {
		panic(name + ": " + p.cmd.ProcessState.String())
	}
	took := time.Since(start).Seconds()
	row(name, fmt.Sprint(samples), fmt.Sprintf("%.2f s", took), fmt.Sprintf("%.0f", float64(samples)/took), fmt.Sprintf("%.0f MB", megabytes))
	return p.output
}

func replay(r *rig) {
	table("", "Samples", "Time", "Samples a second", "Memory")
	for _, samples := range []int{20_000, 1_000_000} {
		csv := r.record(samples)
		r.timeCommand("`replay` of a CSV", samples, "replay", csv)
		own := r.timeCommand("`replay --samples`", samples, "replay", "--samples", csv)
		r.timeCommand("`replay` of its own lines", samples, "replay", own)
		r.timeCommand("`eval`", samples, "eval", "--threshold", "60ms", csv)
		must(0, os.Remove(own))
	}
}

func day(r *rig) {
	table("A day's recording", "Samples", "Time", "Samples a second", "Memory")
	samples := int(24 * time.Hour / interval)
	csv := r.record(samples)
	r.timeCommand("`replay`", samples, "replay", csv)
	r.timeCommand("`eval`", samples, "eval", "--threshold", "60ms", csv)
}
