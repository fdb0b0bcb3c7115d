package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"probe/internal/config"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [flags] [TARGET...]",
		Short: "Check a configuration and print the bandwidth it would use",
		Long: `Check reads what run would read, and reports the first mistake with its file,
line and cause. It sends no packet, resolves no name and opens no output.
With neither --config nor a target it checks ` + config.ServiceFile + ".",
		Example: `  probe check --config /etc/probe/probe.toml
  probe check --interval 20ms --size 64 192.0.2.1 udp://192.0.2.2`,
	}
	flags := config.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, targets []string) error {
		if file := cmd.Flag("config"); !file.Changed && len(targets) == 0 {
			if err := file.Value.Set(config.ServiceFile); err != nil {
				return err
			}
		}
		cfg, err := flags.Load(targets)
		if err != nil {
			return err
		}
		for _, name := range cfg.Files {
			fmt.Fprintln(cmd.OutOrStdout(), "read", name)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "ok:", cfg.Cost())
		return failed(err)
	}
	return cmd
}
