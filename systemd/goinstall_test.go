package systemd

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"probe/internal/netlab"
	"probe/probe/stamp"
)

// TestGoInstall shows that what is committed is enough to build the program, and
// that the program needs nothing from the checkout.
func TestGoInstall(t *testing.T) {
	netlab.Need(t, "git")
	repo, _ := filepath.Abs("..")
	if exec.Command("git", "ls-remote", "file://"+repo).Run() != nil {
		t.Skip("needs a git checkout of this user's")
	}
	clone, bin := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	output(t, exec.Command("git", "clone", "file://"+repo, clone))
	install := exec.Command("go", "-C", clone, "install", "-buildvcs=true", "./cmd/probe")
	install.Env = append(os.Environ(), "GOBIN="+bin)
	output(t, install)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}

	answering, err := stamp.Listen("127.0.0.1:0", stamp.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = answering.Serve(t.Context()) }()

	t.Chdir(bin)
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"--version"}, `^probe version v\d`},
		{[]string{"demo", "--duration", "2s"}, `"received":[1-9]`},
		{[]string{"run", "--duration", "1s", "udp://" + answering.Addr().String()}, `"received":[1-9]`},
	} {
		if got := output(t, exec.Command("./probe", c.args...)); !matches(got, []string{c.want}) {
			t.Errorf("probe %v: want %s in\n%s", c.args, c.want, got)
		}
	}
}
