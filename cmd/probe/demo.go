package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"probe/internal/agent"
	"probe/internal/config"
	"probe/internal/demo"
)

// demoDuration holds two or three episodes.
const demoDuration = 20 * time.Second

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the agent warn of congestion on a built-in link",
		Long: `Demo runs the agent against a 20 Mbit/s link that it emulates on loopback, and
needs no root, network or set-up. Every few seconds a download fills the link's
queue. The agent has its default settings and knows only its own UDP probes.

On a terminal it shows the live view until you quit. Otherwise it writes JSON
lines, and stops after 20 s unless --duration says otherwise.`,
		Example: `  probe demo
  probe demo --threshold +30ms
  probe demo --samples --duration 1m --output demo.jsonl`,
		Args: cobra.NoArgs,
	}
	flags := config.AddMonitorFlags(cmd.Flags(), "output", "listen", "duration")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		link, err := demo.Open()
		if err != nil {
			return failed(err)
		}
		defer link.Close()
		cfg, err := flags.Load([]string{"udp://" + link.Addr().String()})
		if err != nil {
			return err
		}
		cfg.Targets[0].Name = "demo"
		if !cmd.Flag("duration").Changed && !showsView(cfg) {
			cfg.Duration = demoDuration
		}
		carried := make(chan error)
		go func() { carried <- link.Run(rand.Uint64()) }()
		err = runAgent(cmd.Context(), cfg, agent.Options{})
		link.Close()
		return errors.Join(err, failed(<-carried))
	}
	return cmd
}
