package systemd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	release  = "bookworm"
	included = "systemd,systemd-sysv,dbus,iproute2,rpm"
	// patience is only ever used up by a test that fails.
	patience = 60 * time.Second
)

// output runs a command of the host, which must succeed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// rootFS returns a minimal Debian, fetched once from apt's own mirror.
func rootFS(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(cache, "probe", strings.ReplaceAll(release+","+included, ",", "+"))
	if _, err := os.Stat(root); err == nil {
		return root
	}
	mirrors := strings.Fields(output(t, exec.Command("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Created-By: Packages")))
	if len(mirrors) == 0 {
		t.Skip("needs a Debian mirror in apt's lists")
	}
	partial := root + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		t.Fatal(err)
	}
	output(t, exec.Command("debootstrap", "--variant=minbase", "--include="+included, release, partial, mirrors[0]))
	if err := os.Rename(partial, root); err != nil {
		t.Fatal(err)
	}
	return root
}

// A container is a booted systemd with no link to any network. Its changes to
// the root file system end with it.
type container struct {
	*testing.T
	initPID string
}

// boot starts a container that has the directory dist at /dist.
func boot(t *testing.T, dist string) container {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	nspawn := exec.CommandContext(ctx, "systemd-nspawn", "--directory", rootFS(t), "--volatile=overlay", "--bind-ro", dist+":/dist",
		"--machine", fmt.Sprint("probe-test-", os.Getpid()), "--register=no", "--keep-unit", "--link-journal=no",
		"--private-network", "--resolv-conf=off", "--console=pipe", "--boot")
	nspawn.Cancel = func() error { return nspawn.Process.Signal(syscall.SIGTERM) } // an orderly shutdown
	nspawn.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	nspawn.WaitDelay = patience
	var console strings.Builder
	nspawn.Stdout, nspawn.Stderr = &console, &console
	if err := nspawn.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- nspawn.Wait() }()
	c := container{T: t}
	t.Cleanup(func() {
		if t.Failed() {
			journal, _ := c.try("journalctl -n 30 --no-pager")
			t.Log(journal)
		}
		stop()
		if err := <-exited; t.Failed() {
			t.Log(err, console.String())
		}
	})
	c.until("init to start", func() (string, bool) {
		if len(exited) > 0 {
			t.Fatal("the container did not boot")
		}
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", nspawn.Process.Pid))
		c.initPID = strings.TrimSpace(string(children))
		name, _ := os.ReadFile("/proc/" + c.initPID + "/comm")
		return string(name), string(name) == "systemd\n"
	})
	c.await("systemctl is-system-running", "^(running|degraded)")
	return c
}

// try runs a shell script in the container as root.
func (c container) try(script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "nsenter", "--all", "--target", cmp.Or(c.initPID, "none"), "/bin/sh", "-ec", script)
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin"}
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// run needs a script to succeed, and its output to match each pattern.
func (c container) run(script string, patterns ...string) string {
	c.Helper()
	out, err := c.try(script)
	if err != nil || !matches(out, patterns) {
		c.Fatalf("%s: %v; want %q in\n%s", script, err, patterns, out)
	}
	return strings.TrimSpace(out)
}

// fails needs a script to fail.
func (c container) fails(script string) {
	c.Helper()
	if out, err := c.try(script); err == nil {
		c.Fatalf("%s succeeded:\n%s", script, out)
	}
}

// await repeats a script until its output matches each pattern.
func (c container) await(script string, patterns ...string) {
	c.Helper()
	c.until(fmt.Sprintf("%q from %s", patterns, script), func() (string, bool) {
		out, _ := c.try(script)
		return out, matches(out, patterns)
	})
}

func (c container) until(what string, done func() (seen string, ok bool)) {
	c.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		seen, ok := done()
		if ok {
			return
		}
		if time.Now().After(deadline) {
			c.Fatalf("gave up waiting for %s:\n%s", what, seen)
		}
	}
}

func (c container) write(path, text string) {
	c.Helper()
	c.run(fmt.Sprintf("mkdir -p %s; cat >%s <<'END'\n%s\nEND", filepath.Dir(path), path, text))
}

func (c container) property(unit, name string) string {
	c.Helper()
	return c.run("systemctl show --value -p " + name + " " + unit)
}

func matches(text string, patterns []string) bool {
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			return false
		}
	}
	return true
}
