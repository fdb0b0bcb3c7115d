package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"probe/internal/agent"
	"probe/internal/config"
	"probe/sink"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] [TARGET...]",
		Short: "Probe targets, forecast their RTT, and alert",
		Long: `Run probes each target until it is stopped. A target is host or icmp://host for
ICMP echoes, or udp://host[:862] for a STAMP or TWAMP-light reflector or a UDP
echo server. Probe only hosts that you may: each gets 200 packets a second.

Summaries and alerts go to standard output as JSON lines, or to a live view if
that is a terminal. Alerts also go to the log on standard error.
With --config, SIGHUP reloads the file.`,
		Example: `  probe run --duration 10s 127.0.0.1
  probe run --threshold +30ms 192.0.2.1 udp://192.0.2.2
  probe run --samples --output run.jsonl fe80::1%eth0
  probe run --config /etc/probe/probe.toml --listen 127.0.0.1:9862`,
	}
	flags := config.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, targets []string) error {
		load := func() (*config.Config, error) { return flags.Load(targets) }
		if !cmd.Flag("config").Changed {
			cfg, err := load()
			if err != nil {
				return err
			}
			return runAgent(cmd.Context(), cfg, agent.Options{})
		}
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		cfg, err := load()
		if err != nil {
			return err
		}
		return runAgent(cmd.Context(), cfg, agent.Options{Reloads: hangups, Load: load})
	}
	return cmd
}

// runAgent runs cfg on this process's standard streams, which it adds to opt.
func runAgent(ctx context.Context, cfg *config.Config, opt agent.Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Dying of either signal would leave alerts open and the state unsaved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if opt.Reloads == nil && !signal.Ignored(syscall.SIGHUP) {
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	opt.Version, opt.Stdout = version(), os.Stdout
	if len(cfg.Outputs) <= 1 && cfg.Listen == "" && len(cfg.OnAlert.Line) == 0 {
		opt.Stdout = onlyReader{os.Stdout, stop}
	}

	log, closeLog := sink.NewQueuedLog(os.Stderr)
	defer func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		closeLog(ctx)
	}()
	opt.Log, opt.DefaultOutputs = log, []string{"-"}
	return failed(agent.New(cfg, opt).Run(ctx))
}

// onlyReader ends the run when the one reader of its results has gone, as in
// probe run | head.
type onlyReader struct {
	io.Writer
	gone func()
}

func (w onlyReader) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		w.gone()
		return len(p), nil
	}
	return n, err
}
