package contrib

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/pflag"

	"probe/internal/config"
	"probe/internal/netlab"
	"probe/sink"
)

// commandOf returns the alert command that a configuration file sets up.
func commandOf(t *testing.T, path string) *sink.Command {
	t.Helper()
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags := config.AddFlags(set)
	if err := set.Parse([]string{"--config", path}); err != nil {
		t.Fatal(err)
	}
	command := sink.NewCommand(sink.NewLog(t.Output()))
	if err := command.Set(must(flags.Load(nil)).OnAlert); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { command.Close(t.Context()) })
	return command
}

// tell gives command an alert that it must run for, and waits until it has.
func tell(t *testing.T, command *sink.Command, target string, kind sink.Kind, state sink.State) {
	t.Helper()
	before := command.Counts().Runs
	command.Alert(&sink.Alert{Origin: &sink.Origin{Target: target}, Kind: kind, State: state})
	eventually(t, "the command", func() bool { return command.Counts().Runs > before })
}

func TestWebhook(t *testing.T) {
	netlab.Need(t, "curl")
	t.Setenv("no_proxy", "*")
	var mu sync.Mutex
	var got []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var alert struct{ Target, State string }
		if err := json.NewDecoder(r.Body).Decode(&alert); err != nil || alert.Target != hostile || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("got %+v with %v: %v", alert, r.Header, err)
		}
		mu.Lock()
		defer mu.Unlock()
		if got = append(got, alert.State); len(got) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()

	command := commandOf(t, adapt(t, "webhook/webhook.toml", "http://127.0.0.1:8080", server.URL))
	tell(t, command, hostile, sink.Congestion, sink.Firing)
	tell(t, command, hostile, sink.Congestion, sink.Resolved)
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(got, []string{"firing", "firing", "resolved"}) || command.Counts().Failures > 0 {
		t.Errorf("got %v with %+v, want the refused one again and then the next", got, command.Counts())
	}
}

func TestFailover(t *testing.T) {
	t.Parallel()
	lab := netlab.New(t)
	host := lab.Host("host")
	_, primary := lab.Link(host, lab.Host("primary"))
	_, backup := lab.Link(host, lab.Host("backup"))
	host.IP("route add default via %v metric 100", primary.V4)
	routedVia := func(gateway netlab.Interface) bool {
		return strings.Contains(host.Run("ip", "route", "get", "198.19.0.1"), "via "+gateway.V4.String())
	}

	script, dir := must(filepath.Abs("failover/probe-failover")), filepath.Join(t.TempDir(), "failover")
	command := commandOf(t, adapt(t, "failover/failover.toml", "/usr/local/bin/probe-failover", script, "/run/probe/failover", dir))
	marks := func() int { return len(must(filepath.Glob(dir + "/*"))) }
	if tell(t, command, hostile, sink.Down, sink.Firing); marks() != 0 {
		t.Fatal("another target's alert asked for the backup route")
	}
	tell(t, command, "primary", sink.Loss, sink.Firing)

	// This is what the path unit starts once the directory has a file.
	hold := host.Command(script, "hold", dir, "default", "via", backup.V4.String(), "metric", "10")
	host.Start(hold)
	eventually(t, "the backup route", func() bool { return routedVia(backup) })
	tell(t, command, "primary", sink.Down, sink.Firing)
	if tell(t, command, "primary", sink.Loss, sink.Resolved); marks() != 1 || !routedVia(backup) {
		t.Fatal("the backup route was given up with an alert still open")
	}
	tell(t, command, "primary", sink.Down, sink.Resolved)
	eventually(t, "the primary route", func() bool { return routedVia(primary) })
}

func TestFailoverUnits(t *testing.T) {
	netlab.Need(t, "systemd-analyze")
	service := adapt(t, "failover/probe-failover.service", "/usr/local/bin", must(filepath.Abs("failover")))
	// It exits with 0 after a warning, such as for an unknown key.
	output, err := exec.Command("systemd-analyze", "verify", "--man=no", service, adapt(t, "failover/probe-failover.path")).CombinedOutput()
	if err != nil || strings.Contains(string(output), "probe-failover") {
		t.Errorf("systemd-analyze verify: %v\n%s", err, output)
	}
}
