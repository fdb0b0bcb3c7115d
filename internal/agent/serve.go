package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	stdlog "log"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"

	"golang.org/x/net/netutil"

	"probe/internal/config"
	"probe/sink/metrics"
)

const (
	// maxLag is how far behind a probe loop may be and still count as running.
	// It is far more than any scheduler's delay.
	maxLag = 5 * time.Second
	// requestTimeout and maxConnections keep clients from using up the agent's
	// memory and file descriptors.
	requestTimeout = 10 * time.Second
	maxConnections = 32
)

// servers are the two ways of asking the agent.
type servers struct{ metrics, status server }

// A server is an HTTP server that can change its address.
type server struct {
	listen  func(address string) (net.Listener, error)
	handler http.Handler

	address string // empty while it is off
	running *http.Server
	stopped chan struct{}
}

func (a *Agent) newServers() *servers {
	public, local := http.NewServeMux(), http.NewServeMux()
	public.Handle("GET /metrics", metrics.Handler(a.Statuses, a.ownMetrics))
	public.HandleFunc("GET /healthz", a.serveHealth)
	local.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(a.report()) // a client that has gone needs no answer
	})
	return &servers{
		metrics: server{handler: public, listen: func(address string) (net.Listener, error) { return net.Listen("tcp", address) }},
		status:  server{handler: local, listen: listenUnix},
	}
}

func (a *Agent) ownMetrics() metrics.Agent {
	own := metrics.Agent{
		Version:      a.opt.Version,
		ReloadFailed: a.reloadError.Load() != nil,
		Drops:        a.sinks.outputs.Drops(),
		Command:      a.sinks.command.Counts(),
	}
	if a.sinks.recorder != nil {
		own.RecordingFailures = a.sinks.recorder.Failures()
	}
	return own
}

// serveHealth speaks of the agent alone. A target that is down is a finding.
func (a *Agent) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if since := a.prober.Now() - time.Duration(a.progress.Load()); since > maxLag {
		http.Error(w, fmt.Sprintf("the probe loop has been behind for %v", since.Round(time.Second)), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *servers) move(cfg *config.Config) error {
	return cmp.Or(s.metrics.move(cfg.Listen), s.status.move(cfg.StatusSocket))
}

func (s *servers) close() { _ = s.move(new(config.Config)) }

// move stops before it starts, since the new address may overlap the old.
func (s *server) move(address string) error {
	if address == s.address {
		return nil
	}
	if s.address != "" {
		_ = s.running.Close()
		<-s.stopped
		s.address = ""
	}
	if address == "" {
		return nil
	}
	listener, err := s.listen(address)
	if err != nil {
		return err
	}
	running, stopped := &http.Server{
		Handler: s.handler, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout,
		ErrorLog: stdlog.New(io.Discard, "", 0), // strangers must not fill the log
	}, make(chan struct{})
	s.address, s.running, s.stopped = address, running, stopped
	go func() {
		defer close(stopped)
		_ = running.Serve(netutil.LimitListener(listener, maxConnections))
	}()
	return nil
}

// listenUnix takes over the socket of an agent that died, but not of one that
// runs. The agent's group may connect.
func listenUnix(path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := net.Dial("unix", path); err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // if it stays, Listen says so
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o660); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}
