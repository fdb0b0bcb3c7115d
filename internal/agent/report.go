package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"probe/sink"
)

// A Report is what a running agent says when it is asked for its status.
type Report struct {
	Version     string
	Uptime      time.Duration
	ReloadError string // empty unless the last reload failed
	Drops       map[string]sink.Drops
	Targets     []sink.Status
}

// Statuses returns every target as it stands now, or stood when Run returned.
// It may be called from any goroutine.
func (a *Agent) Statuses() []sink.Status {
	targets := a.list()
	statuses := make([]sink.Status, len(targets))
	for i, t := range targets {
		statuses[i] = t.status()
	}
	return statuses
}

func (a *Agent) report() Report {
	r := Report{Version: a.opt.Version, Uptime: a.prober.Now(), Drops: a.sinks.outputs.Drops(), Targets: a.Statuses()}
	if err := a.reloadError.Load(); err != nil {
		r.ReloadError = (*err).Error()
	}
	return r
}

// headline sums up the agent in one line, for systemctl status.
func (a *Agent) headline() string {
	var congested, lossy, down int
	for _, t := range a.list() {
		open := t.status().Open
		congested += count(open.Congestion == sink.Firing)
		lossy += count(open.Loss == sink.Firing)
		down += count(open.Down == sink.Firing)
	}
	line := fmt.Sprintf("targets: %d, congested: %d, lossy: %d, down: %d", len(a.list()), congested, lossy, down)
	if err := a.reloadError.Load(); err != nil {
		line += "; reload failed: " + sink.Printable(strings.ReplaceAll((*err).Error(), "\n", "; "))
	}
	return line
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Ask returns the report of the agent that listens on a status socket.
func Ask(ctx context.Context, socket string) (Report, error) {
	var report Report
	client := http.Client{Timeout: requestTimeout, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://agent/status", nil)
	if err != nil {
		return report, err
	}
	response, err := client.Do(request)
	if err != nil {
		return report, err
	}
	defer response.Body.Close()
	return report, json.NewDecoder(response.Body).Decode(&report)
}
