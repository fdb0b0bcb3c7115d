package integration

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"probe/internal/netlab"
)

func asNobody(t *testing.T, h *netlab.Host, capabilities string, args ...string) *exec.Cmd {
	netlab.Need(t, "setpriv")
	return h.Command("setpriv", slices.Concat([]string{
		"--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=keep",
		"--inh-caps=" + capabilities, "--ambient-caps=" + capabilities, program,
	}, args)...)
}

// Two agents run at once, since each must also leave the other's replies alone.
func TestOrdinaryUsersProbeEveryKindOfAddress(t *testing.T) {
	t.Parallel()
	for _, sockets := range []string{"ping", "raw"} {
		t.Run(sockets, func(t *testing.T) {
			_, line, _ := newLine(t)
			capabilities := "+net_raw"
			if sockets == "ping" {
				capabilities = "-all"
				allowPingSockets(line.Sender.Host)
			}
			startReflector(t, line.RouterIn.Host)
			neighbour := line.RouterIn.LinkLocal.WithZone(line.Sender.Name)
			targets := append(everyWay(line.Receiver), icmp(neighbour), udp(neighbour))
			var agents []*agent
			for range 2 {
				agents = append(agents, startCommand(t, line.Sender.Host, asNobody(t, line.Sender.Host, capabilities, runArgs(targets...)...)))
			}
			for _, a := range agents {
				a.awaitReplies(2*time.Second, targets...)
			}
			for _, a := range agents {
				a.stop()
				a.wantNoTrouble(targets...)
			}
		})
	}
}

func TestWithoutPermissionTheErrorSaysWhatToRun(t *testing.T) {
	t.Parallel()
	h := netlab.New(t).Host("host")
	out, err := asNobody(t, h, "-all", "run", "--duration", patience.String(), "127.0.0.1").CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Errorf("got %v, want exit status 1", err)
	}
	for _, want := range []string{"sysctl -w net.ipv4.ping_group_range", "setcap cap_net_raw+ep " + program} {
		if !strings.Contains(string(out), want) {
			t.Errorf("no %q in: %s", want, out)
		}
	}
}

// Each setting is what gets the probes past a firewall that stops all others.
func TestSettingsReachTheWire(t *testing.T) {
	t.Parallel()
	const neighbourDiscovery = "icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept; "
	for name, prepare := range map[string]func(*netlab.Lab, netlab.Line) (flags, targets []string){
		"dscp": func(_ *netlab.Lab, line netlab.Line) (_, _ []string) {
			firewall(line.RouterIn.Host, "forward", "ip dscp af41 accept; ip6 dscp af41 accept; drop")
			return []string{"--dscp", "af41"}, everyWay(line.Receiver)
		},
		"mark": func(_ *netlab.Lab, line netlab.Line) (_, _ []string) {
			firewall(line.Sender.Host, "output", neighbourDiscovery+"meta mark 7 accept; drop")
			return []string{"--mark", "7"}, everyWay(line.Receiver)
		},
		"source": func(_ *netlab.Lab, line netlab.Line) (_, _ []string) {
			second := line.RouterIn.V4.Next().String()
			line.Sender.IP("address add %s/24 dev %s", second, line.Sender.Name)
			firewall(line.Receiver.Host, "input", "ip saddr "+second+" accept; drop")
			return []string{"--source", second}, []string{icmp(line.Receiver.V4), udp(line.Receiver.V4)}
		},
		"interface": func(lab *netlab.Lab, line netlab.Line) (_, _ []string) {
			backup, far := lab.Link(line.Sender.Host, line.Receiver.Host)
			line.Sender.IP("route add default via %v metric 2000", far.V4)
			line.Sender.Sysctl("net.ipv4.conf."+backup.Name+".rp_filter", "2")
			firewall(line.RouterIn.Host, "forward", "drop")
			return []string{"--interface", backup.Name}, []string{icmp(line.Receiver.V4), udp(line.Receiver.V4)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			lab, line, _ := newLine(t)
			flags, targets := prepare(lab, line)
			a := startAgent(t, line.Sender.Host, append(flags, targets...)...)
			a.awaitReplies(time.Second, targets...)
			a.stop()
			a.wantNoTrouble(targets...)
		})
	}
}
