package integration

import (
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestReflectorAnswersOnlyItsKeyAndTakesANewOne(t *testing.T) {
	_, line, _ := newLine(t)
	ours, theirs := filepath.Join(t.TempDir(), "key"), filepath.Join(t.TempDir(), "key")
	check(t, os.WriteFile(ours, []byte("correct horse battery staple\n"), 0o600))
	check(t, os.WriteFile(theirs, []byte("some other key altogether\n"), 0o600))
	reflector := startReflector(t, line.RouterIn.Host, "--key-file", theirs)
	target := udp(line.RouterIn.V4)
	a := startAgent(t, line.Sender.Host, "--key-file", ours, target)
	if down := a.awaitAlert("down", "firing", target); !strings.Contains(down.Hint, "key") {
		t.Errorf("no hint of the key: %s", down.line)
	}
	reflector.awaitLog("not signed with the key")

	check(t, os.Remove(theirs))
	reflector.signal(syscall.SIGHUP)
	reflector.awaitLog("reload failed")
	check(t, os.Link(ours, theirs))
	reflector.signal(syscall.SIGHUP)
	a.awaitAlert("down", "resolved", target)
	a.stop()
	a.wantStory("down firing, down resolved", target)
}

func TestReflectorOwnsUpToWhatItDrops(t *testing.T) {
	_, line, _ := newLine(t)
	reflector := startReflector(t, line.RouterIn.Host, "--rate", "50", "--allow", netip.PrefixFrom(line.Sender.V4, 24).String())
	limited, barred := udp(line.RouterIn.V4), udp(line.RouterIn.V6)
	a := startAgent(t, line.Sender.Host, limited, barred)
	a.awaitAlert("loss", "firing", limited)
	a.awaitAlert("down", "firing", barred)
	a.stop()
	reflector.terminate()
	for cause, source := range map[string]netip.Addr{"over --rate": line.Sender.V4, "outside --allow": line.Sender.V6} {
		if got := reflector.awaitLog(cause); !strings.Contains(got, source.String()) {
			t.Errorf("%v is not named in: %s", source, got)
		}
	}
}

func TestReflectorReportsToSystemd(t *testing.T) {
	h, socket := newHost(t), filepath.Join(t.TempDir(), "notify")
	systemd, err := net.ListenPacket("unixgram", socket)
	check(t, err)
	defer systemd.Close()
	check(t, systemd.SetDeadline(time.Now().Add(patience)))
	cmd := h.Command(program, "reflect")
	cmd.Env = append(os.Environ(), "NOTIFY_SOCKET="+socket)
	start(t, h, cmd)
	next := func() string {
		message := make([]byte, 256)
		n, _, err := systemd.ReadFrom(message)
		check(t, err)
		return string(message[:n])
	}
	if got := next(); got != "READY=1\nWATCHDOG=1\nSTATUS=answered 0 probes, dropped 0" {
		t.Errorf("got %q", got)
	}
	h.Run(program, "run", "--duration", "1s", "--interval", "1m", "udp://"+loopback)
	for !strings.HasSuffix(next(), "WATCHDOG=1\nSTATUS=answered 1 probe, dropped 0") {
		continue
	}
}
