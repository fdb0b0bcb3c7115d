package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"probe/probe"
	"probe/sink"
)

// closedPort is the discard service's, which no host runs.
const closedPort = "127.0.0.1:9"

// steady keeps a busy test machine's own delays from passing for congestion.
const steady = "[defaults]\nthreshold = '5s'\ntimeout = '10s'\n"

func udpTarget(name, address string, settings ...string) string {
	return fmt.Sprintf("[[target]]\nname = %q\naddress = 'udp://%s'\n%s\n", name, address, strings.Join(settings, "\n"))
}

func (r *rig) awaitDown(name string) {
	r.t.Helper()
	r.await(name+" going down", func() bool { return r.status(name).Open.Down == sink.Firing })
}

func TestReloadLeavesUnchangedTargetsAlone(t *testing.T) {
	t.Parallel()
	echo := echoServer(t, "127.0.0.1:0")
	same := steady + udpTarget("live", echo) + udpTarget("dead", closedPort, "down-after = '100ms'")
	r := start(t, same+udpTarget("gone", closedPort, "down-after = '100ms'")+udpTarget("changed", echo), nil)
	r.awaitDown("dead")
	r.awaitDown("gone")
	r.await("a baseline", func() bool { return r.status("changed").Baseline > 0 })

	r.reload(same + udpTarget("new", echo) + udpTarget("changed", echo, "interval = '1h'"))
	if s := r.status("changed"); s.Baseline == 0 || s.Sent > 1 {
		t.Errorf("the changed target has baseline %v after %d probes, want a warm start", s.Baseline, s.Sent)
	}
	r.awaitReplies("new", 10)
	r.stop()

	r.wantStory("dead", "down firing", "down resolved stopped")
	r.wantStory("gone", "down firing", "down resolved removed")
	var last sink.Sample
	for _, s := range r.samples {
		if s.Target == "live" {
			if s.Status != sink.OK || s.Seq < last.Seq {
				t.Fatalf("%+v follows probe %d", s, last.Seq)
			}
			last = s
		}
	}
	if s := r.status("live"); s.Sent+s.Skipped <= last.Seq {
		t.Errorf("only %d sent and %d skipped by slot %d", s.Sent, s.Skipped, last.Seq)
	}
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func get(t *testing.T, address, path string) string {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + address + path)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return string(body)
}

func TestAFailedReloadChangesNothingAndShows(t *testing.T) {
	t.Parallel()
	address, socket := freePort(t), filepath.Join(t.TempDir(), "s")
	head := fmt.Sprintf("status-socket = %q\nlisten = %q\n", socket, address)
	live := steady + udpTarget("live", echoServer(t, "127.0.0.1:0"))
	r := start(t, head+live, nil)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()

	for want, toml := range map[string]string{
		"probe.toml:3":           head + "intervall = '1s'\n",
		"no such file":           fmt.Sprintf("listen = %q\noutput = 'missing/x.jsonl'\n", freePort(t)),
		"address already in use": fmt.Sprintf("listen = %q\n", taken.Addr()),
		"":                       head + live,
	} {
		r.reload(toml)
		r.awaitReplies("live", 5)
		report, err := Ask(t.Context(), socket)
		check(t, err)
		if !strings.Contains(report.ReloadError, want) || (want == "") != (report.ReloadError == "") || report.Targets[0].Target != "live" {
			t.Errorf("report %+v, want the error %q", report, want)
		}
		if line := fmt.Sprintln("\nprobe_config_last_reload_successful", count(want == "")); !strings.Contains(get(t, address, "/metrics"), line) {
			t.Errorf("%q: the metrics lack %q", want, line)
		}
	}
}

// fakeDNS gives every name the answer that it holds, or fails if that is empty.
type fakeDNS struct {
	answer  atomic.Value
	lookups atomic.Int64
}

func (d *fakeDNS) install(a *Agent) {
	a.names.every, a.names.again = 0, 0
	a.names.lookup = func(context.Context, string, string) (addrs []netip.Addr, _ error) {
		d.lookups.Add(1)
		answer, _ := d.answer.Load().(string)
		for field := range strings.FieldsSeq(answer) {
			addrs = append(addrs, netip.MustParseAddr(field))
		}
		if addrs == nil {
			return nil, errors.New("server misbehaving")
		}
		return addrs, nil
	}
}

// set returns when the agent has acted on the new answer.
func (d *fakeDNS) set(r *rig, answer string) {
	d.answer.Store(answer)
	goal := d.lookups.Load() + 2
	r.await("lookups", func() bool { return d.lookups.Load() >= goal })
}

func TestNamesAreFollowed(t *testing.T) {
	t.Parallel()
	_, port, _ := net.SplitHostPort(echoServer(t, "127.0.0.1:0"))
	echoServer(t, "127.0.0.2:"+port)
	var dns fakeDNS
	r := start(t, steady+udpTarget("far", "far.test:"+port), dns.install)
	r.awaitDown("far")
	if cause := r.status("far").Cause; cause != "server misbehaving" {
		t.Errorf("down because %q", cause)
	}

	dns.set(r, "127.0.0.1")
	first := r.status("far").Origin
	for _, answer := range []string{"127.0.0.2 127.0.0.1", ""} {
		dns.set(r, answer)
		r.awaitReplies("far", 5)
		if s := r.status("far"); s.Origin != first || s.Address != "127.0.0.1" {
			t.Errorf("after the answer %q the monitor of %s is new", answer, s.Address)
		}
	}
	dns.set(r, "127.0.0.2")
	r.awaitReplies("far", 5)
	if s := r.status("far"); s.Address != "127.0.0.2" || s.Origin == first {
		t.Errorf("still the monitor of %s", s.Address)
	}
	r.wantStory("far", "down firing", "down resolved recovered")
}

func TestAHangingResolverBlocksNothing(t *testing.T) {
	t.Parallel()
	r := start(t, steady+udpTarget("far", "far.test")+udpTarget("live", echoServer(t, "127.0.0.1:0")), func(a *Agent) {
		a.names.lookup = func(ctx context.Context, _, _ string) ([]netip.Addr, error) { <-ctx.Done(); return nil, ctx.Err() }
	})
	r.awaitReplies("live", 10)
	r.awaitDown("far")
}

func TestAChangedTargetKeepsItsAddressButNotAnotherPathsBaseline(t *testing.T) {
	t.Parallel()
	_, port, _ := net.SplitHostPort(echoServer(t, "127.0.0.1:0"))
	var dns fakeDNS
	dns.answer.Store("127.0.0.1")
	toml := steady + udpTarget("far", "far.test:"+port)
	r := start(t, toml, dns.install)
	r.await("a baseline", func() bool { return r.status("far").Baseline > 0 })
	dns.set(r, "")
	r.reload(toml + "dscp = 'ef'\ninterval = '1h'\n")
	if s := r.status("far"); s.Address != "127.0.0.1" || s.Baseline != 0 {
		t.Errorf("address %q and baseline %v", s.Address, s.Baseline)
	}
}

// Saved state is found by these keys, so they must never change.
func TestStateKeys(t *testing.T) {
	path := &target{}
	path.cfg.Probe = probe.Target{Protocol: probe.UDP, Addr: netip.AddrPortFrom(netip.Addr{}, 862), Size: 512, Route: probe.Route{Interface: "eth0", DSCP: 46}}
	if got, want := keyOf(path, netip.IPv6Loopback()).Address, "udp://[::1]:862 size=512 source= interface=eth0 mark=0 dscp=46"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMissingInterfaceIsDownWithTheCause(t *testing.T) {
	t.Parallel()
	r := start(t, udpTarget("far", closedPort, "interface = 'absent0'", "down-after = '100ms'"), nil)
	r.awaitDown("far")
	if cause := r.status("far").Cause; cause != "interface absent0: no such device" {
		t.Errorf("down because %q", cause)
	}
}

func TestARestartIsWarmUnlessTheStateIsDamaged(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	toml := fmt.Sprintf("state-dir = %q\n", dir) + steady + udpTarget("live", echoServer(t, "127.0.0.1:0"))
	slow := toml + "interval = '1h'\n"
	r := start(t, toml, nil)
	r.await("a baseline", func() bool { return r.status("live").Baseline > 0 })
	r.stop()

	again := start(t, slow, nil)
	if again.status("live").Baseline == 0 {
		t.Error("no baseline after a restart")
	}
	again.stop()

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	check(t, os.WriteFile(files[0], []byte("damaged"), 0o600))
	cold := start(t, slow, nil)
	cold.stop()
	files, _ = filepath.Glob(filepath.Join(dir, "*"))
	kept := slices.ContainsFunc(files, func(file string) bool { data, _ := os.ReadFile(file); return string(data) == "damaged" })
	if !kept || cold.logged("starting cold") != 1 {
		t.Errorf("files %v and %d warnings, want the damaged file kept, and one", files, cold.logged("starting cold"))
	}
}

func TestAStepOfTheWallClockMovesOnlyEventTimes(t *testing.T) {
	t.Parallel()
	var shift atomic.Int64
	r := start(t, steady+udpTarget("live", echoServer(t, "127.0.0.1:0")), func(a *Agent) {
		a.clock.now = func() time.Time { return time.Now().Add(time.Duration(shift.Load())) }
	})
	for i, to := range []time.Duration{time.Hour, -time.Hour} {
		shift.Store(int64(to))
		r.await("the step", func() bool { return r.logged("wall clock stepped") == i+1 })
		r.awaitReplies("live", 10)
		r.mu.Lock()
		if ahead := time.Until(r.samples[len(r.samples)-1].Time); (ahead - to).Abs() > time.Minute {
			t.Errorf("events are %v ahead, want %v", ahead, to)
		}
		r.mu.Unlock()
	}
	r.wantStory("live")
	if s := r.status("live"); s.Lost != 0 || s.RTTs.Max > time.Minute || s.Skipped > uint64(time.Minute/(5*time.Millisecond)) {
		t.Errorf("the steps show in %+v", s)
	}
}
