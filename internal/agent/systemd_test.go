package agent

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"probe/sink"
)

// wedge is a watcher that blocks the probe loop while it is locked.
type wedge struct {
	sync.Mutex
	sink.Sink
}

func (w *wedge) Sample(s *sink.Sample) {
	w.Lock()
	defer w.Unlock()
	w.Sink.Sample(s)
}

func TestTheWatchdogIsFedUnlessTheLoopIsWedged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notify")
	manager, err := net.ListenPacket("unixgram", path)
	check(t, err)
	t.Setenv("NOTIFY_SOCKET", path)
	var meals atomic.Int64
	var last atomic.Value
	var listening sync.WaitGroup
	t.Cleanup(func() { manager.Close(); listening.Wait() })
	listening.Go(func() {
		for message := make([]byte, 4096); ; {
			n, _, err := manager.ReadFrom(message)
			if err != nil {
				return
			}
			last.Store(string(message[:n]))
			meals.Add(int64(strings.Count(string(message[:n]), "WATCHDOG=1")))
		}
	})

	var w wedge
	address := freePort(t)
	listen := fmt.Sprintf("listen = %q\n", address)
	r := start(t, listen, func(a *Agent) { w.Sink, a.opt.Watcher = a.opt.Watcher, &w })
	fedWith := func(status string) func() bool {
		return func() bool { return last.Load() == "WATCHDOG=1\nSTATUS="+status }
	}
	r.await("the watchdog with no targets", fedWith("targets: 0, congested: 0, lossy: 0, down: 0"))
	r.reload(listen + udpTarget("dead", closedPort, "down-after = '100ms'"))
	r.await("the watchdog in an outage", fedWith("targets: 1, congested: 0, lossy: 0, down: 1"))

	w.Lock()
	r.await("ill health", func() bool { return get(t, address, "/healthz") != "ok\n" })
	before := meals.Load()
	time.Sleep(3 * quietChoreEvery / 2)
	if after := meals.Load(); after != before {
		t.Errorf("a wedged agent fed the watchdog %d times", after-before)
	}
	w.Unlock()
	r.await("the watchdog again", func() bool { return meals.Load() > before && get(t, address, "/healthz") == "ok\n" })
}
