package trace

import (
	"bufio"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"probe/internal/netlab"
	"probe/probe"
)

func TestRecordingsByRealPrograms(t *testing.T) {
	const count = 20
	for _, c := range []struct {
		command string
		targets int
	}{
		{"ping -c 20 -i 0.01 127.0.0.1", 1},
		{"ping -D -O -c 20 -i 0.01 127.0.0.1", 1},
		{"fping -D -c 20 -p 20 -t 1000 127.0.0.1 127.0.0.2", 2},
		{"fping -C 20 -p 20 -t 1000 127.0.0.1 127.0.0.2", 2},
		{"fping -q -C 20 -p 20 -t 1000 127.0.0.1", 1},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(c.command)
			netlab.Need(t, args[0])
			out, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
			if err != nil {
				netlab.NeedRoot(t)
				t.Fatalf("%v: %s", err, out)
			}
			got := play(t, string(out), Options{})
			if got.err != nil || len(got.series) != c.targets {
				t.Fatalf("%d targets, error %v, in:\n%s", len(got.series), got.err, out)
			}
			for _, w := range got.series {
				if w.count(probe.Sent) != count || w.count(probe.Answered) != count {
					t.Errorf("%s: got %s from:\n%s", w.Origin.Target, w.probes(), out)
				}
			}
		})
	}
}

func TestRecordingByRealIRTT(t *testing.T) {
	netlab.Need(t, "irtt")
	server := exec.Command("irtt", "server", "-b", "127.0.0.1:0")
	log, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	var address string
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	if address == "" {
		t.Fatal("the server did not start")
	}
	out, err := exec.CommandContext(t.Context(), "irtt", "client", "-Q", "-i", "20ms", "-d", "500ms", "-o", "-", address).Output()
	if err != nil {
		t.Fatal(err)
	}
	got := play(t, string(out), Options{})
	if got.err != nil {
		t.Fatal(got.err)
	}
	w, sent, answered := got.series[0], strings.Count(string(out), `"seqno"`), strings.Count(string(out), `"lost": "false"`)
	if w.Origin.Target != address || w.count(probe.Sent) != sent || w.count(probe.Answered) != answered {
		t.Errorf("got %v for %d probes and %d replies", got, sent, answered)
	}
}
