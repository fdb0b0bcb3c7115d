package config

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"

	"probe/internal/monitor"
	"probe/probe"
	"probe/sink"
)

type files map[string]string

// inDirWith makes the working directory a new one that holds fs.
func inDirWith(t testing.TB, fs files) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	write(t, fs)
	return dir
}

func write(t testing.TB, fs files) {
	t.Helper()
	for name, text := range fs {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

// loader parses a command line, and returns what loads it.
func loader(t testing.TB, args ...string) func() (*Config, error) {
	t.Helper()
	set := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags := AddFlags(set)
	if err := set.Parse(args); err != nil {
		t.Fatal(err)
	}
	return func() (*Config, error) { return flags.Load(set.Args()) }
}

func mustLoad(t testing.TB, args ...string) *Config {
	t.Helper()
	cfg, err := loader(t, args...)()
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func same(t *testing.T, want, got any) {
	t.Helper()
	// The transformer keeps cmp from calling Target.Equal, which shows no field.
	type fields Target
	options := cmp.Options{
		cmpopts.EquateComparable(netip.Addr{}, netip.AddrPort{}),
		cmp.Transformer("fields", func(t Target) fields { return fields(t) }),
	}
	if diff := cmp.Diff(want, got, options); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestDefaults(t *testing.T) {
	inDirWith(t, files{"probe.toml": "unread", "conf.d/a.toml": "unread"})
	cfg := mustLoad(t, "192.0.2.1")
	same(t, []Target{{
		Name: "192.0.2.1", Host: "192.0.2.1",
		Probe: probe.Target{
			Addr:     netip.MustParseAddrPort("192.0.2.1:0"),
			Interval: 5 * time.Millisecond, Timeout: 2 * time.Second, Size: 512,
		},
		Monitor: monitor.Defaults(),
	}}, cfg.Targets)
	hostname, _ := os.Hostname()
	same(t, hostname, cfg.Hostname)
	if cfg.Listen+cfg.StateDir+cfg.RecorderDir+cfg.StatusSocket != "" || cfg.Outputs != nil || cfg.OutputMaxSize != 0 {
		t.Errorf("a plain run would listen, or write or rotate files: %+v", cfg)
	}
}

// The fixture stands for the files that users have, and must never change.
func TestVersion1(t *testing.T) {
	dir, _ := filepath.Abs("testdata/version1")
	shared := monitor.Config{
		Threshold: monitor.Threshold{Over: 30 * time.Millisecond}, Model: "last", Horizons: []int{2, 20},
		Confidence: 0.7, ClearAfter: 2 * time.Second, RebaselineAfter: time.Hour,
		LossRatio: 0.02, LossWindow: 20 * time.Second, DownAfter: 4 * time.Second, DownProbes: 6,
		SummaryEvery: time.Minute,
	}
	doubled := shared
	doubled.Threshold = monitor.Threshold{Times: 2}
	same(t, &Config{
		Files:    []string{"testdata/version1/probe.toml", "testdata/version1/conf.d/10-voice.toml"},
		Hostname: "edge1", Listen: "127.0.0.1:9862", MaxRate: 20e6, Duration: 24 * time.Hour,
		Outputs: []string{"-", dir + "/probe.jsonl", "tcp://192.0.2.9:9000"}, OutputMaxSize: 250e6,
		StateDir: "/var/lib/probe", StatusSocket: "/run/probe/status.sock",
		RecorderDir: dir + "/incidents", RecorderMaxSize: 1 << 30,
		OnAlert: sink.CommandConfig{
			Line: "echo 'two words'", States: []sink.State{sink.Firing}, Cooldown: time.Minute, Timeout: 5 * time.Second,
		},
		Targets: []Target{{
			Name: "gateway.example", Host: "gateway.example",
			Labels:  []sink.Label{{Name: "rack", Value: "12"}, {Name: "site", Value: "ams1"}},
			Probe:   probe.Target{Interval: 10 * time.Millisecond, Timeout: time.Second, Size: 200},
			Monitor: shared,
		}, {
			Name: "voice", Host: "2001:db8::7",
			Labels: []sink.Label{{Name: "class", Value: "voice"}, {Name: "site", Value: "ams2"}},
			Probe: probe.Target{
				Protocol: probe.UDP, Addr: netip.MustParseAddrPort("[2001:db8::7]:8620"),
				Interval: 20 * time.Millisecond, Timeout: time.Second, Size: 200, Key: []byte("not a secret"),
				Route: probe.Route{Source: netip.MustParseAddr("2001:db8::1"), Interface: "vrf-blue", Mark: 0x2a, DSCP: 46},
			},
			Monitor: doubled, Samples: true,
		}},
	}, mustLoad(t, "--config", "testdata/version1/probe.toml"))
}

func TestPrecedence(t *testing.T) {
	dir := inDirWith(t, files{
		"probe.toml": `output = "a.jsonl"
			[defaults]
			size = 100
			interval = "10ms"
			timeout = "3s"
			dscp = 1
			labels = { a = "file", b = "file", c = "file" }
			[[target]]
			address = "192.0.2.1"
			dscp = 4
			labels.c = "own"`,
		"conf.d/2.toml":       "output = 'b.jsonl'\ndefaults.interval = '30ms'",
		"conf.d/1.toml":       "[defaults]\ninterval = '20ms'\ntimeout = '4s'",
		"conf.d/.3.toml":      "unread",
		"conf.d/3.toml.saved": "unread",
	})
	cfg := mustLoad(t, "--config=probe.toml", "--timeout=5s", "--dscp=3", "--label=b=flag", "--label=c=flag", "192.0.2.2")
	own, argument := cfg.Targets[0], cfg.Targets[1]
	same(t, []any{100, 30 * time.Millisecond, 5 * time.Second, uint8(4), uint8(3)},
		[]any{own.Probe.Size, own.Probe.Interval, own.Probe.Timeout, own.Probe.DSCP, argument.Probe.DSCP})
	same(t, "{a file} {b flag} {c own}", join(own.Labels, " "))
	same(t, "{a file} {b flag} {c flag}", join(argument.Labels, " "))
	same(t, []string{dir + "/a.jsonl", dir + "/conf.d/b.jsonl"}, cfg.Outputs)
	same(t, []string{"-", "c.jsonl"}, mustLoad(t, "--config=probe.toml", "--output=-", "--output=c.jsonl").Outputs)
}

func TestServiceNeedsNoSetUp(t *testing.T) {
	paths := func(c *Config) []any {
		return []any{c.Outputs, c.OutputMaxSize, c.StateDir, c.RecorderDir, c.StatusSocket, c.Listen, len(c.Targets)}
	}
	want := []any{[]string{"/var/log/probe/probe.jsonl"}, int64(500e6), "/var/lib/probe", "/var/log/probe/incidents", "/run/probe/status.sock", "", 0}
	same(t, want, paths(mustLoad(t, "--service", "--config=../../systemd/probe.toml")))

	inDirWith(t, files{"empty.toml": "", "off.toml": "output = '-'\nstate-dir = ''\nrecorder-dir = ''\nstatus-socket = ''\noutput-max-size = 0"})
	same(t, want, paths(mustLoad(t, "--service", "--config=empty.toml")))
	same(t, []any{[]string{"-"}, int64(0), "", "", "", "", 0}, paths(mustLoad(t, "--service", "--config=off.toml")))
}

func TestReloadTellsWhichTargetsChanged(t *testing.T) {
	const kept = "[[target]]\naddress = 'fe80::1%eth0'\nkey-file = ''\n[[target]]\naddress = 'udp://192.0.2.1'\n"
	inDirWith(t, files{"key": "old", "probe.toml": kept})
	load := loader(t, "--config=probe.toml", "--key-file=key")
	before, err := load()
	if err != nil {
		t.Fatal(err)
	}
	write(t, files{"key": "new", "probe.toml": "[defaults]\ninterval = '0.005s'\nlabels = {}\n" + kept})
	after, err := load()
	if err != nil {
		t.Fatal(err)
	}
	if !before.Targets[0].Equal(after.Targets[0]) {
		t.Error("the same settings in other words count as a change")
	}
	if before.Targets[1].Equal(after.Targets[1]) {
		t.Error("a new key does not count as a change")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "[[target]]\naddress = \"192.0.2.1\"\nlabels = { site = \"x\" }\n"
	inDirWith(t, files{"probe.toml": clean})
	want := mustLoad(t, "--config=probe.toml")
	for name, text := range (files{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"inline":          `target = [{ address = " 192.0.2.1 ", labels.site = "x" }]`,
		"sub-table":       "[[target]]\naddress = '192.0.2.1'\n[target.labels]\nsite = 'x'",
	}) {
		t.Run(name, func(t *testing.T) {
			write(t, files{"probe.toml": text})
			same(t, want, mustLoad(t, "--config=probe.toml"))
		})
	}
}

func TestCommandBesideItsFile(t *testing.T) {
	dir := inDirWith(t, files{"my etc/probe.toml": `on-alert = "./page 'on call'"`, "my etc/page": "#!/bin/sh\n"})
	same(t, "'"+dir+"/my etc/'./page 'on call'", mustLoad(t, "--config=my etc/probe.toml").OnAlert.Line)
}

func TestMonitorFlags(t *testing.T) {
	set := pflag.NewFlagSet("replay", pflag.ContinueOnError)
	flags := AddMonitorFlags(set, "output")
	if set.Lookup("interval") != nil || set.Lookup("config") != nil {
		t.Error("a recording is offered flags that only a live path has")
	}
	if err := set.Parse([]string{"--threshold=80ms", "--samples", "--timeout=1s", "--output=-"}); err != nil {
		t.Fatal(err)
	}
	got, err := flags.Target()
	same(t, []any{nil, 80 * time.Millisecond, true, time.Second}, []any{err, got.Monitor.Threshold.Absolute, got.Samples, got.Probe.Timeout})
}

func TestReplayFlagsGiveTheSameMonitor(t *testing.T) {
	same(t, []string(nil), mustLoad(t, "192.0.2.1").Targets[0].ReplayFlags())

	live := mustLoad(t, "--config=testdata/version1/probe.toml").Targets[0]
	replayed := mustLoad(t, append(live.ReplayFlags(), "--threshold=+30ms", "192.0.2.1")...).Targets[0]
	same(t, []any{live.Monitor, live.Probe.Timeout}, []any{replayed.Monitor, replayed.Probe.Timeout})
}

func TestManualHasEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	defaults := builtIn()
	for _, s := range settings() {
		row := "| `" + s.name + "` | "
		if value := s.show(&defaults); value != "" {
			row += "`" + value + "`"
		}
		if !strings.Contains(string(manual), row) {
			t.Errorf("no row starts with %s", row)
		}
	}
}
