package main

import (
	"fmt"
	"slices"
	"time"
)

// metricsAddress is on the near host's own loopback.
const metricsAddress = "127.0.0.1:9862"

// A tool sends 512-byte probes every 5 ms.
type tool struct {
	name string
	// single tools take one target only.
	single bool
	raw    bool // it is run without ping sockets
	server func(r *rig) []string
	client func(r *rig, targets int, d time.Duration) []string
}

func (r *rig) agent(d time.Duration, targets []string, flags ...string) []string {
	return slices.Concat([]string{r.path("probe"), "run", "--max-rate", "1gbit", "--duration", d.String()}, flags, targets)
}

func pingAgent(r *rig, n int, d time.Duration) []string { return r.agent(d, addresses("", n)) }

func probes(d time.Duration) string { return fmt.Sprint(int(d / interval)) }

var (
	floor = tool{name: "floor", client: func(r *rig, n int, d time.Duration) []string {
		return append([]string{r.path("floor"), interval.String(), d.String()}, addresses("", n)...)
	}}
	ours    = tool{name: "probe", client: pingAgent}
	oursRaw = tool{name: "probe, raw socket", raw: true, client: pingAgent}
	oursUDP = tool{
		name:   "probe, UDP",
		server: func(r *rig) []string { return []string{r.path("probe"), "reflect", "--rate", "1000000"} },
		client: func(r *rig, n int, d time.Duration) []string { return r.agent(d, addresses("udp://", n)) },
	}
	fping = tool{name: "fping", client: func(_ *rig, n int, d time.Duration) []string {
		return append([]string{"fping", "-b", "512", "-p", "5", "-i", "0", "-t", "2000", "-c", probes(d)}, addresses("", n)...)
	}}
	ping = tool{name: "ping", single: true, client: func(_ *rig, _ int, d time.Duration) []string {
		return []string{"ping", "-n", "-D", "-s", "512", "-i", "0.005", "-w", fmt.Sprint(int(d.Seconds())), addresses("", 1)[0]}
	}}
	irtt = tool{
		name: "irtt", single: true,
		server: func(r *rig) []string { return []string{"irtt", "server", "-i", "0", "-b", r.far.V4.String()} },
		client: func(r *rig, _ int, d time.Duration) []string {
			return []string{"irtt", "client", "-Q", "-i", "5ms", "-l", "512", "-d", d.String(), "-o", "-", r.far.V4.String()}
		},
	}
	smokeping = tool{name: "smokeping_prober", client: func(_ *rig, n int, _ time.Duration) []string {
		return append([]string{"prometheus-smokeping-prober", "--ping.interval=5ms", "--ping.size=512", "--web.listen-address=" + metricsAddress}, addresses("", n)...)
	}}
)

// launch starts a tool, with its server if it has one, and more arguments.
func (r *rig) launch(t tool, targets int, d time.Duration, more ...string) (client *process, stop func()) {
	r.allowPingSockets(!t.raw)
	stopServer := func() {}
	if t.server != nil {
		stopServer = r.start(r.far.Host, t.server(r)...).stop
		time.Sleep(time.Second / 2)
	}
	client = r.start(r.near.Host, append(t.client(r, targets, d), more...)...)
	return client, func() { client.stop(); stopServer() }
}
