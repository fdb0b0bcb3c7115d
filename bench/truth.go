package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"probe/internal/trace"
	"probe/probe"
	"probe/sink"
)

// rttList collects a recording's RTTs.
type rttList []time.Duration

func (*rttList) Advance(time.Duration)            {}
func (*rttList) Close(time.Duration, sink.Reason) {}

func (l *rttList) Observe(s probe.Sample) {
	if s.Status == probe.Answered {
		*l = append(*l, s.RTT)
	}
}

func readRTTs(path string) []time.Duration {
	recording := must(trace.Open(path, trace.Options{Interval: interval}))
	defer recording.Close()
	var rtts rttList
	must(0, trace.Play(context.Background(), recording, time.Minute, func(trace.Series) (trace.Observer, error) { return &rtts, nil }))
	return rtts
}

// truth measures what each tool says of an idle link while the host is busy.
func truth(r *rig) {
	defer r.busy(8)()
	table("With 8 busy processes", "Median RTT", "p99 RTT", "Largest")
	for _, t := range []tool{floor, ours, oursUDP, fping, ping, irtt} {
		var medians, tails, worst []time.Duration
		for range r.rounds {
			var more []string
			if strings.HasPrefix(t.name, ours.name) {
				more = []string{"--samples"}
			}
			p, stop := r.launch(t, 1, 2*r.window, more...)
			<-p.done
			stop()
			rtts := readRTTs(p.output)
			medians, tails, worst = append(medians, quantile(rtts, 0.5)), append(tails, quantile(rtts, 0.99)), append(worst, quantile(rtts, 1))
		}
		row(t.name, micros(quantile(medians, 0.5)), micros(quantile(tails, 0.5)), micros(quantile(worst, 0.5)))
	}

	_, stop := r.launch(smokeping, 1, 0)
	time.Sleep(2 * r.window)
	page := r.scrape()
	stop()
	upTo := func(q float64) string {
		return "up to " + micros(bucketOf(page["smokeping_response_duration_seconds"], q))
	}
	row(smokeping.name, upTo(0.5), upTo(0.99), upTo(1))

	// The collector runs as often as it can be made to.
	must(0, os.Setenv("GOGC", "1"))
	p, stop := r.launch(ours, 500, 4*r.window, "--summary-every", "1h", "--listen", metricsAddress)
	must(0, os.Unsetenv("GOGC"))
	time.Sleep(warmUp)
	r.scrapeFor(4*r.window - 2*warmUp)
	<-p.done
	stop()
	run := readRun(p.output)
	row(fmt.Sprintf("probe, the worst of 500 targets, scraped, `GOGC=1`: %d alerts", run.alerts), micros(run.p50), micros(run.p99), micros(run.max))
}

// capture returns when each of a tool's probes reached the far host.
func (r *rig) capture(t tool, d time.Duration) (arrivals []time.Duration) {
	file := r.path("capture")
	dump := r.start(r.far.Host, "tcpdump", "-Z", "root", "-i", r.far.Name, "-Q", "in", "-s", "64", "--nano", "-w", file, "ip and greater 500")
	time.Sleep(time.Second)
	_, stop := r.launch(t, 1, d+time.Second)
	time.Sleep(d)
	stop()
	dump.stop()
	for line := range strings.Lines(r.far.Run("tcpdump", "-Z", "root", "-n", "-q", "--nano", "-tt", "-r", file)) {
		stamp, _, _ := strings.Cut(line, " ")
		if at, err := strconv.ParseInt(strings.Replace(stamp, ".", "", 1), 10, 64); err == nil {
			arrivals = append(arrivals, time.Duration(at))
		}
	}
	return arrivals
}

func cadenceRow(name string, arrivals []time.Duration) {
	var errors, phases []time.Duration
	for i, at := range arrivals[1:] {
		errors = append(errors, (at - arrivals[i] - interval).Abs())
		// Drift is how far the probes have wandered from a grid of whole intervals.
		gap := at - arrivals[i]
		phases = append(phases, gap-max(interval, gap.Round(interval)))
		if i > 0 {
			phases[i] += phases[i-1]
		}
	}
	tenth := len(phases) / 10
	drift := quantile(phases[len(phases)-tenth:], 0.5) - quantile(phases[:tenth], 0.5)
	due := math.Round(float64(arrivals[len(arrivals)-1]-arrivals[0])/float64(interval)) + 1
	row(name, percent(float64(len(arrivals)), due), micros(quantile(errors, 0.5)), micros(quantile(errors, 0.99)), drift.Round(time.Microsecond).String())
}

func cadence(r *rig) {
	table("Idle host, "+(4*r.window).String(), "Ticks sent", "Median gap error", "p99 gap error", "Drift")
	for _, t := range []tool{floor, ours, fping, ping, irtt, smokeping} {
		cadenceRow(t.name, r.capture(t, 4*r.window))
	}
}

func drift(r *rig) {
	table("Idle host, 10 minutes", "Ticks sent", "Median gap error", "p99 gap error", "Drift")
	cadenceRow(ours.name, r.capture(ours, 10*time.Minute))
}
