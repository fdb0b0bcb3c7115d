package sink

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestFileIsAppendedTo(t *testing.T) {
	whole := encode(t, sample(0))
	for name, test := range map[string]struct{ before, kept string }{
		"whole lines":               {whole, whole},
		"half a line":               {whole + whole[:70], whole},
		"one byte":                  {whole + "{", whole},
		"half a line and zeros":     {whole[:70] + "\x00\x00", ""},
		"one byte of not ours":      {"[\n{", "[\n{\n"},
		"the end of other JSON":     {"[\n" + `{"type":"Feature"}]`, "[\n" + `{"type":"Feature"}]` + "\n"},
		"the end of a list of ours": {strings.TrimSpace(whole) + "]", strings.TrimSpace(whole) + "]\n"},
		"a line but its newline":    {strings.TrimSpace(whole), whole},
		"text that is not ours":     {"notes", "notes\n"},
		"a long line of not ours":   {strings.Repeat("x", 2*fileBatch), strings.Repeat("x", 2*fileBatch) + "\n"},
	} {
		path := filepath.Join(t.TempDir(), "events")
		if err := os.WriteFile(path, []byte(test.before), 0o600); err != nil {
			t.Fatal(err)
		}
		o, _ := openOutputs(t, 0, path)
		o.Sample(sample(1))
		o.Close(t.Context())
		if got := read(path); got != test.kept+encode(t, sample(1)) {
			t.Errorf("after %s the file holds %.900q", name, got)
		}
	}
}

func TestLineThatAnotherAgentIsWritingIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events")
	first := must(openFile(path, new(atomic.Int64)))
	defer first.close()
	line := encode(t, sample(0))
	must(first.f.WriteString(line[:70]))
	second, _ := openOutputs(t, 0, path)
	must(first.f.WriteString(line[70:]))
	second.Sample(sample(1))
	second.Close(t.Context())
	wantSamples(t, read(path), 0, 2)
}

func TestRotation(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	const limit = 100_000
	path := filepath.Join(t.TempDir(), "events")
	o, _ := openOutputs(t, limit, path)
	send(o, 0, 1000)
	o.Close(t.Context())

	var parts []string
	for _, part := range []string{".4", ".3", ".2", ".1", ""} {
		parse(t, read(path+part))
		parts = append(parts, read(path+part))
		if mode := must(os.Stat(path + part)).Mode(); mode != 0o640 {
			t.Errorf("events%s has mode %v", part, mode)
		}
	}
	all := strings.Join(parts, "")
	if files := must(filepath.Glob(path + "*")); len(all) > limit || len(all) < limit*3/4 || len(files) != 5 {
		t.Errorf("%d bytes in %v, want nearly %d in five files", len(all), files, limit)
	}
	wantSamples(t, all, 1000-strings.Count(all, "\n"), 1000)
}

func TestFileFollowsLogrotate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events")
	o, _ := openOutputs(t, 0, path)
	send(o, 0, 3)
	eventually(t, "three lines", func() bool { return strings.Count(read(path), "\n") == 3 })
	if err := os.Rename(path, path+".old"); err != nil {
		t.Fatal(err)
	}
	send(o, 3, 6)
	o.Close(t.Context())
	wantSamples(t, read(path+".old"), 0, 3)
	wantSamples(t, read(path), 3, 6)
}

// A limit on file size cuts a write short just as a full disk does, and needs no root.
func TestFullDiskTearsNoLine(t *testing.T) {
	for _, viaStdout := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "events")
		stdout, spec := must(os.Create(path)), path
		defer stdout.Close()
		if viaStdout {
			spec = "-"
		}
		var log buffer
		o := NewOutputs(stdout, NewLog(&log))
		if err := o.Set([]string{spec}, 0); err != nil {
			t.Fatal(err)
		}
		var normal syscall.Rlimit
		if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &normal); err != nil {
			t.Fatal(err)
		}
		setLimit := func(size uint64) {
			if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: normal.Max}); err != nil {
				t.Fatal(err)
			}
		}
		defer setLimit(normal.Cur)
		setLimit(1_000_003)
		send(o, 0, 3000)
		log.await(t, "file too large")
		eventually(t, "a whole last line", func() bool { return strings.HasSuffix(read(path), "\n") })
		setLimit(normal.Cur)
		log.await(t, "works again")
		o.Close(t.Context())
		wantSamples(t, read(path), 0, 3000)
	}
}

func TestFIFOWaitsForItsReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	o, log := openOutputs(t, 1000, path)
	send(o, 0, 1000)
	log.await(t, "failed")
	reader := must(os.Open(path))
	defer reader.Close()
	log.await(t, "works again")

	// The reader has stalled, so Close gives up on what the pipe does not hold.
	q := (*o.open.Load())[0]
	o.Close(within(t, 50*ms))
	<-q.finished
	wantSamples(t, string(must(io.ReadAll(reader))), 0, 1000-int(q.drops().Samples))
}
