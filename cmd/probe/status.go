package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"probe/internal/agent"
	"probe/internal/config"
	"probe/internal/view"
	"probe/sink"
)

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Print what the running service sees",
		Long: `Status asks the running agent for a table of its targets, and says if its last
reload failed or an output has dropped lines. Root and the group probe may ask.`,
		Example: `  sudo probe status
  probe status --status-socket ./status.sock`,
		Args: cobra.NoArgs,
	}
	socket := cmd.Flags().String("status-socket", config.ServiceStatusSocket, "`path` of the agent's Unix socket")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := agent.Ask(cmd.Context(), *socket)
		switch {
		case errors.Is(err, os.ErrPermission):
			err = fmt.Errorf("no permission to use %s: run as root, or join the group probe", *socket)
		case errors.Is(err, os.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
			err = fmt.Errorf("no agent is listening on %s: see systemctl status probe", *socket)
		case err == nil:
			err = writeReport(cmd.OutOrStdout(), report)
		}
		return failed(err)
	}
	return cmd
}

func writeReport(w io.Writer, r agent.Report) error {
	fmt.Fprintf(w, "probe %s, running for %v\n", r.Version, r.Uptime.Round(time.Second))
	if r.ReloadError != "" {
		fmt.Fprintln(w, "reload failed, so the old configuration is running:", sink.Printable(r.ReloadError))
	}
	for _, output := range slices.Sorted(maps.Keys(r.Drops)) {
		if drops := r.Drops[output]; drops != (sink.Drops{}) {
			fmt.Fprintf(w, "output %s has dropped %v\n", sink.Printable(output), drops)
		}
	}
	if len(r.Targets) == 0 {
		_, err := fmt.Fprintln(w, "no targets are configured")
		return err
	}
	fmt.Fprintln(w)
	return view.WriteTable(w, r.Targets)
}
