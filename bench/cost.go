package main

import (
	"fmt"
	"time"
)

// steady returns a tool's usage and peak memory once it has warmed up.
func (r *rig) steady(t tool, targets int, window time.Duration, more ...string) (usage, float64) {
	p, stop := r.launch(t, targets, warmUp+window+5*time.Second, more...)
	defer stop()
	time.Sleep(warmUp)
	return r.measure(p, window), p.megabytes("VmHWM")
}

// cost takes the tools in turn in each round, so that a change in the machine's
// speed reaches them all.
func cost(r *rig) {
	tools, counts := []tool{floor, ours, oursRaw, oursUDP, fping, ping, irtt, smokeping}, []int{1, 30}
	type cell struct{ tool, targets int }
	cpu, memory := map[cell][]time.Duration{}, map[cell][]float64{}
	for range r.rounds {
		for _, n := range counts {
			for i, t := range tools {
				if n == 1 || !t.single {
					u, megabytes := r.steady(t, n, r.window)
					c := cell{i, n}
					cpu[c], memory[c] = append(cpu[c], u.perProbe()), append(memory[c], megabytes)
				}
			}
		}
	}
	table("", "CPU a probe, 1 target", "CPU a probe, 30 targets", "Memory, 1 target")
	for i, t := range tools {
		many := ""
		if !t.single {
			many = micros(quantile(cpu[cell{i, 30}], 0.5))
		}
		row(t.name, micros(quantile(cpu[cell{i, 1}], 0.5)), many, fmt.Sprintf("%.1f MB", quantile(memory[cell{i, 1}], 0.5)))
	}
}

func scale(r *rig) {
	table("", "Targets", "Interval", "Sent", "Answered", "Cores", "CPU a probe", "Memory")
	report := func(t tool, n int, every time.Duration, more ...string) {
		u, megabytes := r.steady(t, n, 4*r.window, more...)
		if u.cpu <= 0 {
			row(t.name, fmt.Sprint(n), every.String(), "it aborts", "", "", "", "")
			return
		}
		due := float64(n) * u.elapsed.Seconds() / every.Seconds()
		row(t.name, fmt.Sprint(n), every.String(), percent(u.sent, due), percent(u.answered, u.sent),
			fmt.Sprintf("%.2f", u.cpu.Seconds()/u.elapsed.Seconds()), micros(u.perProbe()), fmt.Sprintf("%.0f MB", megabytes))
	}
	for _, t := range []tool{floor, ours, oursRaw, oursUDP, fping, smokeping} {
		report(t, 500, interval)
	}
	report(ours, 5000, 10*interval, "--interval", "50ms")
}

// reflector loads each server with its own clients.
func reflector(r *rig) {
	table("Server", "Clients", "Packets a second", "Packets a CPU-second")
	for _, t := range []tool{oursUDP, irtt} {
		for _, clients := range []int{1, 10} {
			server := r.start(r.far.Host, t.server(r)...)
			time.Sleep(time.Second / 2)
			running := []*process{server}
			for range clients {
				running = append(running, r.start(r.near.Host, t.client(r, 1, time.Hour)...))
			}
			time.Sleep(warmUp)
			u := r.measure(server, 2*r.window)
			row(t.server(r)[1]+" of "+t.name, fmt.Sprint(clients), fmt.Sprintf("%.0f", u.answered/u.elapsed.Seconds()), fmt.Sprintf("%.0f", u.answered/u.cpu.Seconds()))
			for _, p := range running {
				p.stop()
			}
		}
	}
}

// soak sends ten million probes, a tenth of them lost, and looks for growth.
func soak(r *rig) {
	r.far.Nft("table ip lossy { chain c { type filter hook input priority 0; numgen random mod 10 0 drop; }; }")
	defer r.far.Nft("delete table ip lossy")
	p, stop := r.launch(ours, 250, time.Hour, "--listen", metricsAddress)
	defer stop()
	table("Probes", "Memory", "Threads", "Goroutines")
	for sent := 0.0; sent < 10e6; {
		sent += r.measure(p, 40*time.Second).sent
		page := r.scrape()
		row(fmt.Sprintf("%.1f million", sent/1e6), fmt.Sprintf("%.1f MB", p.megabytes("VmRSS")),
			fmt.Sprintf("%.0f", sum(page, "go_threads")), fmt.Sprintf("%.0f", sum(page, "go_goroutines")))
	}
}
