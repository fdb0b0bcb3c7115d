package sink

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestCommandConfigErrors(t *testing.T) {
	for want, cfg := range map[string]CommandConfig{
		"unterminated":       {Line: `echo "a`, Timeout: sec},
		"without a shell":    {Line: "cat >> log", Timeout: sec},
		"not found in $PATH": {Line: "no-such-program", Timeout: sec},
		"no such file":       {Line: "/no/such/program", Timeout: sec},
		`unknown state "up"`: {Line: "true", States: []State{"up"}, Timeout: sec},
		"cooldown -1s":       {Line: "true", Cooldown: -sec, Timeout: sec},
		"0s must be above 0": {Line: "true"},
	} {
		if err := cfg.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", cfg, err, want)
		}
	}
}

func TestProgramGetsTheAlertAsText(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("NOTIFY_SOCKET", "/run/systemd/notify")
	c, log := newCommand(t, CommandConfig{
		Line:    `sh -c 'cat >> stdin; env > env; printf "%s|" "$@" > args' sh "two words" $PROBE_TARGET *`,
		Timeout: time.Minute,
	})
	o := &Origin{Target: hostile, Labels: []Label{{"site", "ams"}}}
	firing, resolved := alert(o, 0, Congestion, Firing), alert(o, sec, Congestion, Resolved)
	c.Alert(firing)
	c.Alert(resolved)
	c.Close(t.Context())

	if got := read("stdin"); got != encode(t, firing)+encode(t, resolved) {
		t.Errorf("standard input was %q; the log has %q", got, log)
	}
	if got := read("args"); got != "two words|$PROBE_TARGET|*|" {
		t.Errorf("arguments were %q", got)
	}
	env := read("env")
	for _, want := range []string{"PROBE_TARGET=" + Printable(hostile), "PROBE_STATE=resolved", "PROBE_PEAK_MS=55", "PROBE_LABEL_SITE=ams"} {
		if !strings.Contains(env, want+"\n") {
			t.Errorf("the environment lacks %q", want)
		}
	}
	if files := must(os.ReadDir(".")); len(files) != 3 || strings.Contains(env, "NOTIFY_SOCKET") {
		t.Errorf("the program made %v, or could speak for the agent to systemd", files)
	}
}

func TestProgramFailureIsLoggedWithItsLastWords(t *testing.T) {
	c, log := newCommand(t, CommandConfig{Line: `sh -c 'seq 100000; echo no route >&2; exit 3'`, Timeout: time.Minute})
	c.Alert(alert(gateway, 0, Down, Firing))
	c.Close(t.Context())
	got := log.String()
	if !strings.Contains(got, "gw: the alert command for down firing failed: exit status 3") ||
		!strings.HasSuffix(got, "no route\n") || len(got) > 600 || c.Counts() != (CommandCounts{Runs: 1, Failures: 1}) {
		t.Errorf("logged %q with %+v", got, c.Counts())
	}
}

func TestURLThatAProgramPrintsIsLoggedWithoutItsSecrets(t *testing.T) {
	url := "https://me:secret@hooks.example/" + strings.Repeat("secret", keptOutput)
	c, log := newCommand(t, CommandConfig{Line: `sh -c 'echo 404 for $0 today; exit 1' ` + url, Timeout: time.Minute})
	c.Alert(alert(gateway, 0, Down, Firing))
	c.Close(t.Context())
	if got := log.String(); !strings.HasSuffix(got, "status 1: 404 for https://hooks.example/... today\n") {
		t.Errorf("logged %q", got)
	}
}

func TestHungProgramIsKilledWithItsChildren(t *testing.T) {
	t.Chdir(t.TempDir())
	c, log := newCommand(t, CommandConfig{
		Line:    `sh -c 'echo $PROBE_STATE >> ran; [ $PROBE_STATE = resolved ] || { sleep 100 & echo $! > child; wait; }'`,
		Timeout: sec,
	})
	c.Alert(alert(gateway, 0, Down, Firing))
	c.Alert(alert(gateway, 0, Down, Resolved))
	c.Close(t.Context())
	child := strings.TrimSpace(read("child"))
	if read("ran") != "firing\nresolved\n" || child == "" || !strings.Contains(log.String(), "killed at its time limit of 1s") {
		t.Fatalf("ran for %q, and logged %q", read("ran"), log)
	}
	eventually(t, "the child to die", func() bool { return read("/proc/"+child+"/cmdline") == "" })
}
