package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"probe/internal/agent"
	"probe/internal/config"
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
		var opt agent.Options
		if cmd.Flag("config").Changed {
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			opt.Reloads, opt.Load = hangups, load
		}
		cfg, err := load()
		if err != nil {
			return err
		}
		return runAgent(cmd.Context(), cfg, opt)
	}
	return cmd
}
