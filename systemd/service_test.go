package systemd

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"

	"probe/internal/netlab"
)

// TestPackages follows one host through the life of the packages. Each step
// starts from where the last one ended.
func TestPackages(t *testing.T) {
	netlab.NeedRoot(t)
	netlab.Need(t, "systemd-nspawn", "debootstrap", "nsenter", "apt-get", "lintian")
	dist := t.TempDir()
	for _, version := range []string{"1.0.0", "1.0.1"} {
		build := exec.Command("./build-packages", runtime.GOARCH)
		build.Env = append(os.Environ(), "VERSION="+version, "DIST="+dist, "MAINTAINER=The probe authors <probe@example.org>")
		output(t, build)
	}
	output(t, exec.Command("lintian", "--fail-on", "error,warning", filepath.Join(dist, "probe_1.0.1_"+runtime.GOARCH+".deb")))

	c := boot(t, dist)
	for _, step := range []struct {
		name string
		run  func(container)
	}{
		{"a fresh install is quiet", freshInstall},
		{"exposure", exposure},
		{"the binary works by itself", binaryAlone},
		{"the reflector needs its networks", reflector},
		{"every kind of target works under the hardening", everyKindOfTarget},
		{"an alert reaches the journal and the command", alert},
		{"a collector reads the log and nothing else", collector},
		{"a broken file changes nothing", brokenFile},
		{"a restart after kill -9 is warm", killed},
		{"the watchdog ends a wedged agent", watchdog},
		{"drop-ins widen the limits", dropIns},
		{"the failover recipe", failover},
		{"an upgrade keeps the configuration", upgrade},
		{"remove and purge", remove},
		{"the rpm", rpm},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(container{t, c.initPID}) }) {
			return
		}
	}
}

func freshInstall(c container) {
	c.run("apt install /dist/probe_1.0.0_*.deb")
	c.run("systemctl is-enabled probe; systemctl is-active probe")
	c.run("! systemctl is-enabled probe-reflect && ! systemctl is-active probe-reflect")
	c.run("probe check", "no targets")
	c.run("probe status", "no targets")
	c.run("ss -Htuwan", `\A\z`)
	c.run("grep -E '^(Uid|CapEff)' /proc/"+c.property("probe", "MainPID")+"/status", `^Uid:\s[1-9]`, `^CapEff:\s0+2000$`)
}

func exposure(c container) {
	for _, unit := range []string{"probe.service", "probe-reflect.service"} {
		c.run("systemd-analyze verify --man=no "+unit, `\A\z`)
		report := c.run("systemd-analyze security "+unit, "Overall exposure")
		level := regexp.MustCompile(`Overall exposure level for \S+ ([\d.]+)`).FindStringSubmatch(report)[1]
		c.Log(unit, level)
		if n, err := strconv.ParseFloat(level, 64); err != nil || n > 2 {
			c.Errorf("want 2.0 or less:\n%s", report)
		}
	}
}

func binaryAlone(c container) {
	c.run("probe --version", "^probe version 1.0.0$")
	c.run("zcat /usr/share/man/man1/probe.1.gz", `^\.SS probe run`)
	c.run("bash -n /usr/share/bash-completion/completions/probe; cd /usr/share/doc/probe; test -f docs/install.md; test -x contrib/failover/probe-failover")
	c.run("probe run --duration 1s 127.0.0.1", `"received":[1-9]`)
	c.run("runuser -u nobody -- probe demo --duration 2s", `"received":[1-9]`)
}

func reflector(c container) {
	c.fails("systemctl start probe-reflect")
	c.await("journalctl -u probe-reflect", "--allow is empty")
	c.run(`head -c 32 /dev/urandom | base64 | install -o probe -m 400 /dev/stdin /etc/probe/stamp.key
		install -o probe-reflect -m 400 /etc/probe/stamp.key /etc/probe/reflect.key`)
	c.write("/etc/probe/reflect.env", `ALLOW="127.0.0.0/8 fe80::/10"`+"\n"+`OPTIONS="--key-file /etc/probe/reflect.key"`)
	c.run("systemctl enable --now probe-reflect; systemctl reload probe-reflect")
	c.await("journalctl -u probe-reflect", "reloaded")
}

func everyKindOfTarget(c container) {
	c.run(`echo 1 0 >/proc/sys/net/ipv4/ping_group_range
		ip link add near type veth peer name far
		ip address add fe80::1/64 dev near nodad; ip address add fe80::2/64 dev far nodad
		ip link set near up; ip link set far up
		echo 127.0.0.9 named >/etc/hosts`)
	c.run(`cat >>/etc/probe/probe.toml <<END
interval = "20ms"
summary-every = "500ms"
END`)
	c.write("/etc/probe/conf.d/targets.toml", `
		listen = "127.0.0.1:9862"
		target = [
			{ name = "raw", address = "127.0.0.1" },
			{ name = "steered", address = "127.0.0.2", mark = 7, interface = "lo", dscp = "ef", source = "127.0.0.3" },
			{ name = "zone", address = "fe80::2%near" },
			{ name = "resolved", address = "named" },
			{ name = "signed", address = "udp://127.0.0.1", key-file = "../stamp.key" },
			{ name = "signed-zone", address = "udp://[fe80::2%near]", key-file = "../stamp.key" },
		]`)
	pid := c.property("probe", "MainPID")
	c.run("systemctl reload probe")
	for _, name := range []string{"raw", "steered", "zone", "resolved", "signed", "signed-zone"} {
		c.await("cat /var/log/probe/probe.jsonl", `"target":"`+name+`".*"received":[1-9]`)
	}
	c.run("probe status", "steered")
	c.run("ss -Htln", "127.0.0.1:9862")
	c.run("systemctl show -p MainPID probe", "="+pid+"$")
	c.await("systemctl show -p StatusText probe", "targets: 6,")
}

func alert(c container) {
	c.write("/etc/probe/conf.d/alert.toml", `
		on-alert = ["sh", "-c", 'echo "$PROBE_TARGET $PROBE_STATE" >>/run/probe/ran']
		[[target]]
		name = "slow"
		address = "127.0.0.4"
		threshold = "1ns"
		labels = { site = "lab" }`)
	c.run("systemctl reload probe")
	c.await("journalctl -u probe -o export PROBE_TARGET=slow PROBE_ALERT=congestion PROBE_STATE=firing",
		"^PRIORITY=3$", "^PROBE_ID=.", "^PROBE_LABEL_SITE=lab$", "^MESSAGE=.*slow")
	c.await("cat /run/probe/ran", "^slow firing$")
	c.run("systemctl restart probe; cat /run/probe/ran", "^slow resolved$")
	c.run(`probe replay --threshold 1ns "$(ls /var/log/probe/incidents/*slow* | head -n 1)"`, `"state":"firing"`)
}

func collector(c container) {
	c.run("useradd --groups probe collector; runuser -u collector -- cat /var/log/probe/probe.jsonl /var/log/probe/incidents/* >/dev/null")
	c.run("runuser -u collector -- probe status", "steered")
	c.run("test -s /var/lib/probe/state")
	c.fails("runuser -u collector -- cat /var/lib/probe/state")
	c.fails("runuser -u collector -- cat /etc/probe/stamp.key")
	c.fails("runuser -u nobody -- cat /var/log/probe/probe.jsonl")
}

func brokenFile(c container) {
	pid := c.property("probe", "MainPID")
	c.write("/etc/probe/conf.d/broken.toml", "[defaults]\nintervall = '1s'")
	c.fails("systemctl reload probe")
	c.await("probe status", "reload failed.*broken.toml:2", "steered")
	c.await("systemctl status probe", "Status:.*reload failed", "broken.toml:2", "Main PID: "+pid+" ")

	c.fails("systemctl restart probe")
	c.run("systemctl is-failed probe") // and is not tried again and again
	c.run("rm /etc/probe/conf.d/broken.toml; systemctl start probe")
}

// restarted waits until systemd has replaced the agent, after a signal.
func restarted(c container, signal string) {
	c.Helper()
	pid := c.property("probe", "MainPID")
	c.run("kill -" + signal + " " + pid)
	c.until("a new agent", func() (string, bool) {
		state := c.property("probe", "SubState")
		return state, state == "running" && c.property("probe", "MainPID") != pid
	})
}

func killed(c container) {
	// A cold agent would have counted one episode since its start, and no more.
	const episodes = `grep '"type":"summary".*"target":"slow"' /var/log/probe/probe.jsonl | tail -n 1`
	restarted(c, "KILL")
	c.run(": >/var/log/probe/probe.jsonl")
	c.await(episodes, `episodes":([2-9]|\d\d)`)
	c.run("probe status", "steered")
}

func watchdog(c container) {
	c.write("/etc/systemd/system/probe.service.d/watchdog.conf", "[Service]\nWatchdogSec=4")
	c.run("systemctl daemon-reload; systemctl restart probe; ip link set near down")
	pid := c.property("probe", "MainPID")
	c.run("sleep 6; systemctl show -p MainPID probe", "="+pid+"$") // an outage is no reason
	restarted(c, "STOP")
	c.run("journalctl -u probe", "Watchdog timeout")
	c.run("systemctl revert probe")
}

// dropIns follows docs/install.md.
func dropIns(c container) {
	c.write("/etc/probe/conf.d/wide.toml", "output = '/srv/probe/more.jsonl'\nlisten = '127.0.0.1:80'")
	c.run("install -d -o probe /srv/probe")
	c.fails("systemctl restart probe")
	c.write("/etc/systemd/system/probe.service.d/wide.conf", `[Service]
		ReadWritePaths=/srv/probe
		CapabilityBoundingSet=CAP_NET_BIND_SERVICE
		AmbientCapabilities=CAP_NET_BIND_SERVICE`)
	c.run("systemctl daemon-reload; systemctl restart probe; ss -Htln", "127.0.0.1:80 ")
	c.await("cat /srv/probe/more.jsonl", `"target":"raw".*"received":[1-9]`)
	c.run("rm /etc/probe/conf.d/wide.toml; systemctl revert probe; systemctl restart probe")
}

// failover follows docs/collectors.md. The recipe's target is down, for there is
// no eth0.
func failover(c container) {
	c.run(`ip link set near up; ip address add 198.51.100.2/24 dev near
		cd /usr/share/doc/probe/contrib/failover
		install probe-failover /usr/local/bin/
		install -m 644 probe-failover.path probe-failover.service /etc/systemd/system/
		install -m 644 failover.toml /etc/probe/conf.d/
		systemctl daemon-reload; systemctl start probe-failover.path; systemctl reload probe`)
	c.await("ip route", "^default via 198.51.100.1")
	c.run("systemctl stop probe")
	c.await("ip route show default", `\A\z`)
	c.run("systemctl stop probe-failover.path; rm /etc/systemd/system/probe-failover.* /etc/probe/conf.d/failover.toml; systemctl start probe")
}

func upgrade(c container) {
	c.run("dpkg -i /dist/probe_1.0.1_*.deb")
	c.run("cat /etc/probe/probe.toml", `^interval = "20ms"`)
	c.run("probe status", "^probe 1.0.1", "steered")
	c.run("systemctl is-active probe-reflect; /proc/"+c.property("probe-reflect", "MainPID")+"/exe --version", "1.0.1")

	c.run("systemctl disable --now probe; dpkg -i /dist/probe_1.0.1_*.deb")
	c.run("! systemctl is-enabled probe && ! systemctl is-active probe")
	c.run("systemctl enable --now probe")
}

func remove(c container) {
	c.run("dpkg --remove probe")
	c.run("! systemctl is-active probe probe-reflect && test ! -e /usr/bin/probe")
	c.run("test -s /etc/probe/probe.toml; test -s /var/lib/probe/state; test -s /var/log/probe/probe.jsonl")
	c.run("dpkg --purge probe")
	c.run("find /etc/systemd /var/lib /var/log /run -name 'probe*' -not -path '/run/systemd/*'; test ! -e /etc/probe/probe.toml", `\A\z`)
}

func rpm(c container) {
	c.run("rm -r /etc/probe; userdel collector; userdel probe; userdel probe-reflect")
	// The systemd that the package asks for was installed by dpkg.
	c.run("rpm --install --nodeps /dist/probe-1.0.0*.rpm")
	c.run("systemctl is-enabled probe; probe status", "^probe 1.0.0", "no targets")
	c.fails("systemctl is-enabled probe-reflect")
	c.run(`printf '[[target]]\naddress = "127.0.0.1"\n' >>/etc/probe/probe.toml; rpm --upgrade --nodeps /dist/probe-1.0.1*.rpm`)
	c.run("systemctl is-enabled probe; probe status", "^probe 1.0.1", "127.0.0.1")
	c.run("rpm --erase probe")
	c.run("! systemctl is-active probe && test ! -e /usr/bin/probe && test -s /etc/probe/probe.toml.rpmsave")
}
