package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"os/exec"
	"strings"
	"testing"
	"time"

	"probe/internal/netlab"
)

const (
	interval = 5 * time.Millisecond // the default
	window   = 500 * time.Millisecond
)

// An event is a JSON line, with the names that the documentation promises.
type event struct {
	line string
	err  error

	Type, Target string
	Time         time.Time

	Alert, State, ID, Reason, Cause, Hint string
	Lead                                  float64 `json:"lead_ms"`

	counts
	InFlight int     `json:"in_flight"`
	MaxRTT   float64 `json:"rtt_max_ms"`
}

type counts struct {
	Sent, Received, Lost, Refused, Duplicate, Skipped int
	SendErrors                                        int `json:"send_errors"`
	LocalDrops                                        int `json:"local_drops"`
}

func (c *counts) add(d counts) {
	*c = counts{
		c.Sent + d.Sent, c.Received + d.Received, c.Lost + d.Lost, c.Refused + d.Refused,
		c.Duplicate + d.Duplicate, c.Skipped + d.Skipped, c.SendErrors + d.SendErrors, c.LocalDrops + d.LocalDrops,
	}
}

// parseEvent only checks that a sample is one whole object: decoding them all
// under the race detector would make the test a slow reader.
func parseEvent(line string) event {
	e := event{line: line}
	if strings.HasPrefix(line, `{"type":"sample",`) && strings.HasSuffix(line, "}") && strings.Count(line, "{") == 1 {
		e.Type = "sample"
	} else {
		e.err = json.Unmarshal([]byte(line), &e)
	}
	return e
}

func icmp(addr netip.Addr) string { return addr.String() }
func udp(addr netip.Addr) string  { return "udp://" + netip.AddrPortFrom(addr, 862).String() }

// everyWay names an interface as a target for each protocol and IP version.
func everyWay(i netlab.Interface) []string {
	return []string{icmp(i.V4), icmp(i.V6), udp(i.V4), udp(i.V6)}
}

// An agent is a running `probe run`.
type agent struct {
	*process
	events  *feed[event]
	started time.Time
	starved time.Duration // how long it waited for a CPU; set by stop
}

func runArgs(args ...string) []string {
	return append([]string{"run", "--summary-every", window.String(), "--output", "-"}, args...)
}

func startAgent(t *testing.T, h *netlab.Host, args ...string) *agent {
	t.Helper()
	return startCommand(t, h, h.Command(program, runArgs(args...)...))
}

func startCommand(t *testing.T, h *netlab.Host, cmd *exec.Cmd) *agent {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	return &agent{started: time.Now(), process: start(t, h, cmd), events: follow(stdout, parseEvent)}
}

// awaitAlert waits until each target has had the alert in the state, and returns the last.
func (a *agent) awaitAlert(alert, state string, targets ...string) (last event) {
	a.t.Helper()
	for _, target := range targets {
		last = a.events.await(a.t, fmt.Sprint(alert, " ", state, " for ", target), 0, func(e event) bool {
			return e.Target == target && e.Alert == alert && e.State == state
		})
	}
	return last
}

// awaitCounts waits until each target's summaries from now on add up to enough.
func (a *agent) awaitCounts(what string, enough func(counts) bool, targets ...string) {
	a.t.Helper()
	from, now := len(a.events.sofar()), time.Now()
	for _, target := range targets {
		var sum counts
		a.events.await(a.t, what+" for "+target, from, func(e event) bool {
			if e.Type == "summary" && e.Target == target && e.Time.After(now) {
				sum.add(e.counts)
			}
			return enough(sum)
		})
	}
}

// awaitReplies waits for each target to answer d's worth of probes.
func (a *agent) awaitReplies(d time.Duration, targets ...string) {
	a.t.Helper()
	a.awaitCounts("replies", func(c counts) bool { return c.Received >= int(d/interval) }, targets...)
}

// A record is all that a run said of one target.
type record struct {
	counts
	inFlight                  int
	firstSummary, lastSummary time.Time
	maxRTT                    float64
	alerts                    []event
}

// story is the alerts in short: "down firing, down resolved".
func (r record) story() string {
	var steps []string
	for _, e := range r.alerts {
		steps = append(steps, e.Alert+" "+e.State)
	}
	return strings.Join(steps, ", ")
}

func (a *agent) record(target string) (r record) {
	for _, e := range a.events.sofar() {
		switch {
		case e.Target != target:
		case e.Type == "alert":
			r.alerts = append(r.alerts, e)
		case e.Type == "summary":
			r.add(e.counts)
			r.inFlight, r.maxRTT = e.InFlight, max(r.maxRTT, e.MaxRTT)
			r.firstSummary, r.lastSummary = cmp.Or(r.firstSummary, e.Time), e.Time
		}
	}
	return r
}

// stop ends the run, and checks what holds whatever happened in it: whole
// lines, counts that add up, every alert resolved, and a short log.
func (a *agent) stop() {
	a.t.Helper()
	a.starved = a.waitedForCPU()
	a.terminate(a.events.ended)
	targets, open := map[string]bool{}, map[string]event{}
	for _, e := range a.events.sofar() {
		if e.err != nil {
			a.t.Fatalf("%v: %s", e.err, e.line)
		}
		switch {
		case e.Type == "summary":
			targets[e.Target] = true
		case e.State == "resolved":
			delete(open, e.ID)
		case e.Type == "alert":
			open[e.ID] = e
		}
	}
	for _, e := range open {
		a.t.Errorf("never resolved: %s", e.line)
	}
	for target := range targets {
		if r := a.record(target); r.Sent != r.Received+r.Lost+r.LocalDrops+r.inFlight {
			a.t.Errorf("%s: %+v with %d in flight does not add up", target, r.counts, r.inFlight)
		}
	}
	if got, most := len(a.log.sofar()), 10+5*len(targets); got > most {
		a.t.Errorf("%d lines of log for %d targets", got, len(targets))
	}
}

// wantUndisturbed checks that the targets raised nothing, lost nothing and kept their cadence.
func (a *agent) wantUndisturbed(targets ...string) {
	a.t.Helper()
	a.wantNoTrouble(targets...)
	for _, target := range targets {
		// A busy machine makes any process skip ticks. A hypervisor's share is not known.
		if r := a.record(target); r.Skipped > int(a.starved/interval)+r.Sent/5 || r.LocalDrops > 0 {
			a.t.Errorf("%s was disturbed: %+v, with %v spent waiting for a CPU", target, r.counts, a.starved)
		}
	}
}

// wantNoTrouble checks that nothing was blamed on the targets' paths, and that
// each slot was either used once or skipped.
func (a *agent) wantNoTrouble(targets ...string) {
	a.t.Helper()
	for _, target := range targets {
		r := a.record(target)
		if r.Received == 0 || r.Lost+r.Duplicate+r.SendErrors > 0 || len(r.alerts) > 0 {
			a.t.Errorf("%s: %+v, alerts: %s", target, r.counts, r.story())
		}
		covered := time.Duration(r.Sent+r.Skipped) * interval
		if covered > r.lastSummary.Sub(a.started)+interval || covered < r.lastSummary.Sub(r.firstSummary) {
			a.t.Errorf("%s: %d sent and %d skipped in %v", target, r.Sent, r.Skipped, r.lastSummary.Sub(a.started))
		}
	}
}

func (a *agent) wantStory(want string, targets ...string) {
	a.t.Helper()
	for _, target := range targets {
		if got := a.record(target).story(); got != want {
			a.t.Errorf("%s: got alerts [%s], want [%s]", target, got, want)
		}
	}
}

// newLine starts a parallel test on a line whose receiver runs a reflector.
func newLine(t *testing.T) (*netlab.Lab, netlab.Line, *process) {
	t.Helper()
	t.Parallel()
	lab := netlab.New(t)
	line := lab.Line()
	return lab, line, startReflector(t, line.Receiver.Host)
}

func allowPingSockets(h *netlab.Host) { h.Sysctl("net.ipv4.ping_group_range", "0 65534") }

// firewall puts rules on one of a host's hooks, in place of any before.
func firewall(h *netlab.Host, hook, rules string) {
	h.Nft("flush ruleset; table inet t { chain c { type filter hook %s priority 0; %s; }; }", hook, rules)
}
