package systemd

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestAsALibrary runs each public package's example in another module, which
// can import nothing internal.
func TestAsALibrary(t *testing.T) {
	repo, _ := filepath.Abs("..")
	module := t.TempDir()
	copyIn := func(name string) {
		t.Helper()
		text, err := os.ReadFile(filepath.Join(repo, name))
		if err == nil {
			err = os.MkdirAll(filepath.Join(module, filepath.Dir(name)), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(module, name), text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	goTool := func(args ...string) string {
		t.Helper()
		return output(t, exec.Command("go", append([]string{"-C", module}, args...)...))
	}

	var want []string
	for _, pkg := range []string{"probe", "predictor", "sink"} {
		copyIn(pkg + "/example_test.go")
		want = append(want, `^--- PASS: Example .*\nPASS\nok\s+newcomer/`+pkg+`\s`)
	}
	goTool("mod", "init", "newcomer")
	goTool("mod", "edit", "-require", "probe@v0.0.0", "-replace", "probe="+repo)
	// These sums and -mod=mod stand in for go mod tidy, which needs the network.
	copyIn("go.sum")
	if got := goTool("test", "-mod=mod", "-v", "./..."); !matches(got, want) {
		t.Errorf("want each example to pass in\n%s", got)
	}
}
