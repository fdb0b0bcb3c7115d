package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/renameio/v2"
)

// version1 is what testdata/version1 holds.
var version1 = Blobs{
	{"gateway", "192.0.2.1"}:           []byte("baseline and model"),
	{"gateway", "2001:db8::1"}:         {0, 1, 2, 255},
	{"line\nbreak \"é\"", "192.0.2.2"}: {},
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture() []byte { return must(os.ReadFile("testdata/version1")) }

func dirWith(t *testing.T, content []byte) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), content, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantBlobs(t *testing.T, dir string, want Blobs) *Store {
	t.Helper()
	store, got, err := Open(dir)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("Open: %v (-want +got)\n%s", err, diff)
	}
	store.Close()
	return store
}

func save(t *testing.T, store *Store, blobs Blobs) {
	t.Helper()
	if err := store.Save(blobs); err != nil {
		t.Fatal(err)
	}
	store.Close()
}

func TestVersion1Opens(t *testing.T) {
	wantBlobs(t, dirWith(t, fixture()), version1)
}

func TestSaveReplaces(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	store := wantBlobs(t, dir, Blobs{})
	for _, blobs := range []Blobs{version1, {{"a", "b"}: make([]byte, 100_000)}, {}} {
		save(t, store, blobs)
		wantBlobs(t, dir, blobs)
	}
}

func TestEveryCutAndFlippedBitIsNoticed(t *testing.T) {
	data := fixture()
	for i := range data {
		if _, err := decode(data[:i]); err == nil {
			t.Errorf("accepted the first %d bytes", i)
		}
		for bit := range 8 {
			flipped := bytes.Clone(data)
			flipped[i] ^= 1 << bit
			if _, err := decode(flipped); err == nil {
				t.Errorf("accepted bit %d of byte %d flipped", bit, i)
			}
		}
	}
}

func TestUnusableFilesAreKept(t *testing.T) {
	dir := t.TempDir()
	files := []struct {
		content, aside string
		cause          error
	}{
		{string(fixture()[:40]), "state.aside-1", errDamaged},
		{magic + "\x00\x00\x00\x02 and the rest", "state.aside-2", errNewer},
		{"", "state.aside-3", errDamaged},
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, fileName), []byte(file.content), 0o600); err != nil {
			t.Fatal(err)
		}
		store, blobs, err := Open(dir)
		if len(blobs) != 0 || !errors.Is(err, file.cause) || !strings.HasSuffix(err.Error(), file.aside) {
			t.Fatalf("Open = %v, %v; want nothing, %v and %s", blobs, err, file.cause, file.aside)
		}
		save(t, store, version1)
		wantBlobs(t, dir, version1)
	}
	for _, file := range files {
		if got := must(os.ReadFile(filepath.Join(dir, file.aside))); string(got) != file.content {
			t.Errorf("%s holds %q, want %q", file.aside, got, file.content)
		}
	}
}

func TestFileOutOfReachAtTheStartIsNotOverwritten(t *testing.T) {
	// A link that leads to itself stands for a mount that comes late.
	dir := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, dir); err != nil {
		t.Fatal(err)
	}
	store, _, err := Open(dir)
	if err == nil || store.Save(Blobs{}) == nil {
		t.Fatal("an unreachable directory gave no error")
	}
	if err := renameio.Symlink(dirWith(t, fixture()), dir); err != nil {
		t.Fatal(err)
	}
	save(t, store, Blobs{})
	if got := must(os.ReadFile(filepath.Join(dir, "state.aside-1"))); !bytes.Equal(got, fixture()) {
		t.Errorf("the file set aside holds %q", got)
	}
}

func TestSecondAgentReplacesNothing(t *testing.T) {
	dir := dirWith(t, fixture())
	first, _, _ := Open(dir)
	second, _, err := Open(dir)
	if err == nil || !strings.Contains(err.Error(), "another agent") || second.Save(Blobs{}) == nil {
		t.Fatalf("Open gave %v, or Save no error", err)
	}
	first.Close()
	wantBlobs(t, dir, version1)
}

func TestDirectoryOfTheSameNameStays(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, fileName), 0o700); err != nil {
		t.Fatal(err)
	}
	store, _, err := Open(dir)
	if err == nil || store.Save(version1) == nil {
		t.Error("Open or Save gave no error")
	}
	if left := must(os.ReadDir(dir)); len(left) != 1 || !left[0].IsDir() || left[0].Name() != fileName {
		t.Errorf("the directory holds %v", left)
	}
}

func TestInterruptedSaveLeavesNoTrace(t *testing.T) {
	dir := dirWith(t, fixture())
	pending := must(renameio.NewPendingFile(filepath.Join(dir, fileName), renameio.WithTempDir(dir)))
	defer pending.Close()
	must(os.Create(filepath.Join(dir, ".state.swp"))).Close()
	must(os.Create(filepath.Join(dir, ".state1"))).Close()
	wantBlobs(t, dir, version1)
	var names []string
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	if diff := cmp.Diff([]string{".state.swp", ".state1", "state"}, names); diff != "" {
		t.Error(diff)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(fixture()[:len(fixture())-numberSize])
	f.Fuzz(func(t *testing.T, body []byte) {
		// With a right checksum, or nothing would get past it.
		blobs, err := decode(binary.BigEndian.AppendUint32(bytes.Clone(body), crc32.ChecksumIEEE(body)))
		if err != nil {
			return
		}
		var again bytes.Buffer
		if err := encode(&again, blobs); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(blobs, must(decode(again.Bytes())), cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	})
}
