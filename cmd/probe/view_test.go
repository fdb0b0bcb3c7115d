package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"probe/internal/netlab"
)

// A terminal is a tmux server of the test's own, with one window.
type terminal struct {
	t      *testing.T
	socket string
}

// openTerminal runs a shell command in 100 by 30 characters, and then shows its
// exit status and the terminal's modes.
func openTerminal(t *testing.T, command string) terminal {
	t.Helper()
	netlab.Need(t, "tmux")
	t.Parallel()
	term := terminal{t, filepath.Join(t.TempDir(), "s")}
	term.tmux("-u", "-f", os.DevNull, "new-session", "-d", "-x", "100", "-y", "30",
		"sh", "-c", "unset NO_COLOR; "+command+`; echo "exit $?"; stty -a | grep -o '.icanon'; sleep 120`)
	t.Cleanup(func() { term.tmux("kill-server") })
	return term
}

func (term terminal) tmux(args ...string) string {
	term.t.Helper()
	out, err := exec.Command("tmux", append([]string{"-S", term.socket}, args...)...).CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// await waits for the screen to match each pattern in turn.
func (term terminal) await(patterns ...string) {
	term.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for _, pattern := range patterns {
		for re := regexp.MustCompile(pattern); ; time.Sleep(100 * time.Millisecond) {
			screen := term.tmux("capture-pane", "-p")
			if re.MatchString(screen) {
				break
			}
			if time.Now().After(deadline) {
				term.t.Fatalf("no %q on the screen:\n%s", pattern, screen)
			}
		}
	}
}

func (term terminal) coloured() bool {
	return regexp.MustCompile(`\x1b\[(\d+;)*3[0-8]`).MatchString(term.tmux("capture-pane", "-p", "-e"))
}

const cleanExit = `(?s)probe statistics.*rtt min/avg/max.*exit 0\n icanon`

func TestLiveView(t *testing.T) {
	term := openTerminal(t, "probe demo --duration 2m")
	term.await(`TARGET +STATE +RTT`, `[⠁-⣿]{10}`, `lead time \d`, `△┄*▲`)
	if !term.coloured() {
		t.Error("the view has no colour")
	}
	term.tmux("resize-window", "-x", "140", "-y", "45")
	term.await(`└[─┬]{120}`, `^(.*\n){44} +q quit`)
	term.tmux("resize-window", "-x", "70", "-y", "16")
	term.await(`(?m)└[─┬]{58}$`, `^(.*\n){15} +q quit`)
	term.tmux("send-keys", "q")
	term.await(cleanExit)
}

func TestLiveViewWithoutColour(t *testing.T) {
	term := openTerminal(t, "NO_COLOR=1 probe demo --duration 2m")
	term.await(`[⠁-⣿]{10}`)
	if term.coloured() {
		t.Error("the view has colour")
	}
	term.tmux("send-keys", "C-c")
	term.await(cleanExit)
}

func TestLiveViewWithoutKeyboard(t *testing.T) {
	term := openTerminal(t, "trap : INT; probe demo --duration 2m </dev/null")
	term.await(`[⠁-⣿]{10}`)
	term.tmux("send-keys", "C-c")
	term.await(cleanExit)
}

func TestOutputFlagForcesJSON(t *testing.T) {
	openTerminal(t, "probe demo --duration 1s --output -").await(`"type":"summary"`, "exit 0")
}
