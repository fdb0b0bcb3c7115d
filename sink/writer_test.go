package sink

import (
	"errors"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriterWritesWholeLinesAndKeepsItsError(t *testing.T) {
	var text strings.Builder
	w := NewWriter(writerFunc(func(p []byte) (int, error) {
		parse(t, string(p))
		if text.Len() > 1<<20 {
			return 0, io.ErrClosedPipe
		}
		return text.Write(p)
	}))
	send(w, 0, 1000)
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	wantSamples(t, text.String(), 0, 1000)
	send(w, 0, 2000)
	if err := w.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Flush = %v, want the writer's error", err)
	}
}

func TestOpenWriter(t *testing.T) {
	path, l := filepath.Join(t.TempDir(), "events"), listen(t, "tcp")
	udp := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer udp.Close()
	var stdout strings.Builder
	w := must(OpenWriter([]string{"-", path, path, "tcp://" + l.Addr().String(), "udp://" + udp.LocalAddr().String()}, &stdout))
	const n = 30000 // more than Outputs would queue
	closed := make(chan error)
	go func() {
		send(w, 0, n)
		closed <- w.Close()
	}()
	conn := must(l.Accept())
	defer conn.Close()
	text := string(must(io.ReadAll(conn)))
	if err := <-closed; err != nil || stdout.String() != text || read(path) != text || strings.Count(text, "\n") != n {
		t.Errorf("Close = %v, with %d bytes by TCP, %d on stdout and %d in the file", err, len(text), stdout.Len(), len(read(path)))
	}
	datagram := make([]byte, 2000)
	size, _, _ := udp.ReadFrom(datagram)
	wantSamples(t, string(datagram[:size]), 0, 1)

	l.Close()
	w = must(OpenWriter([]string{"tcp://" + l.Addr().String()}, nil))
	send(w, 0, 1)
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "output tcp://") {
		t.Errorf("without a collector, Close = %v", err)
	}
}
