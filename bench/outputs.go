package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"time"
)

// scrapeFor scrapes once a second, and returns how long each scrape took.
func (r *rig) scrapeFor(d time.Duration) (took []time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(time.Second) {
		start := time.Now()
		r.fetch(func(response *http.Response) { must(io.Copy(io.Discard, response.Body)) })
		took = append(took, time.Since(start))
	}
	return took
}

func outputs(r *rig) {
	d := 4 * r.window
	table("For "+d.String(), "Ticks skipped", "Memory", "Result")
	finish := func(p *process, stop func()) string {
		megabytes := p.megabytes("VmHWM")
		stop()
		return fmt.Sprintf("%.0f MB", megabytes)
	}
	skipped := func(t totals) string { return percent(t.skipped, t.sent+t.skipped) }

	file := r.path("samples.jsonl")
	p, stop := r.launch(ours, 100, time.Hour, "--samples", "--output", file)
	u := r.measure(p, d)
	memory, run := finish(p, stop), readRun(file)
	row("100 targets, `--samples` to a file", skipped(run), memory, fmt.Sprintf("%d lines for %.0f replies, %.0f bytes each, %s of CPU a probe",
		run.samples, run.received, float64(must(os.Stat(file)).Size())/run.received, micros(u.perProbe())))
	must(0, os.Remove(file))

	service := []string{"--listen", metricsAddress, "--recorder-dir", r.path("incidents"), "--state-dir", r.path("state")}
	p, stop = r.launch(ours, 500, time.Hour, service...)
	u = r.measure(p, d)
	memory = finish(p, stop)
	row("500 targets, recorder and state on", skipped(readRun(p.output)), memory, micros(u.perProbe())+" of CPU a probe")

	p, stop = r.launch(ours, 500, time.Hour, service...)
	time.Sleep(time.Second)
	took := r.scrapeFor(d)
	memory = finish(p, stop)
	row("The same, scraped every second", skipped(readRun(p.output)), memory, fmt.Sprintf("%v a scrape", quantile(took, 0.5).Round(time.Millisecond)))
}

// alertLatency times alerts from the kernel's stamp on the reply that caused
// each, which is its time, to its arrival on a Unix socket.
func alertLatency(r *rig) {
	var far net.PacketConn
	r.far.Do(func() (err error) { far, err = net.ListenPacket("udp", r.far.V4.String()+":7"); return err })
	defer far.Close()
	go echoInFits(far)
	listener := must(net.Listen("unix", r.path("alerts")))
	defer listener.Close()
	p := r.start(r.near.Host, r.agent(12*r.window, []string{"udp://" + far.LocalAddr().String()},
		"--threshold", "5ms", "--clear-after", "20ms", "--output", "unix://"+r.path("alerts"))...)
	defer p.stop()

	conn := must(listener.Accept())
	defer conn.Close()
	var latencies []time.Duration
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		now := time.Now()
		var l line
		if must(0, json.Unmarshal(lines.Bytes(), &l)); l.State == "firing" {
			latencies = append(latencies, now.Sub(l.Time))
		}
	}
	table("Alerts", "Median from reply to socket", "p99")
	row(fmt.Sprint(len(latencies)), micros(quantile(latencies, 0.5)), micros(quantile(latencies, 0.99)))
}

// echoInFits delays 6 probes in every 24, to any point in the agent's tick.
func echoInFits(conn net.PacketConn) {
	var delay time.Duration
	for n, packet := 0, make([]byte, 1500); ; n++ {
		size, from, err := conn.ReadFrom(packet)
		if err != nil {
			return
		}
		switch n % 24 {
		case 0:
			delay = 0
		case 18:
			delay = 2*interval + rand.N(interval)
		}
		echo := slices.Clone(packet[:size])
		time.AfterFunc(delay, func() { _, _ = conn.WriteTo(echo, from) })
	}
}
