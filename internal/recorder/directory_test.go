package recorder

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestDirectoryDeletesItsOldestAndNothingElse(t *testing.T) {
	t.Chdir(t.TempDir())
	foreign := []string{"incident-20260301T120000.000Z-gw.jsonl", "incident-notes.jsonl.gz", "run.jsonl.gz"}
	for _, name := range slices.Concat(foreign, []string{"incident-20200101T000000.000Z-earlier-run.jsonl.gz"}) {
		if os.WriteFile(name, make([]byte, 3*diskBlock), 0o600) != nil || os.Chtimes(name, epoch, time.Unix(0, 1)) != nil {
			t.Fatal("cannot write", name)
		}
	}
	d := directory{path: ".", limit: 10 * diskBlock}
	var names []string
	for i := range 6 {
		f := &file{target: strconv.Itoa(i), began: epoch}
		for range 2 {
			if err := d.add(f, make([]byte, diskBlock+1)); err != nil {
				t.Fatal(err)
			}
		}
		names = append(names, f.name)
	}
	if err := d.add(new(file), make([]byte, d.limit)); err == nil {
		t.Error("more than the limit was taken")
	}
	want := slices.Sorted(slices.Values(slices.Concat(foreign, names[4:])))
	if diff := cmp.Diff(want, must(filepath.Glob("*"))); diff != "" {
		t.Error(diff)
	}
}

// A limit on file size cuts a write short just as a full disk does.
func TestFullDiskLeavesWholeFiles(t *testing.T) {
	var normal syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_FSIZE, &normal) != nil ||
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: normal.Max}) != nil {
		t.Fatal("cannot limit the size of files")
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &normal) }()

	d, f := directory{path: t.TempDir(), limit: DefaultSize}, new(file)
	if d.add(f, make([]byte, 100)) != nil || d.add(f, make([]byte, 2<<20)) == nil || d.add(new(file), make([]byte, 2<<20)) == nil {
		t.Fatal("only the first write should fit")
	}
	if files := must(os.ReadDir(d.path)); len(files) != 1 || must(files[0].Info()).Size() != 100 {
		t.Errorf("left %v", files)
	}
}
