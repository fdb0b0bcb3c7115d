// Command probe measures the round-trip time of network paths, forecasts it,
// and warns of congestion before the delay crosses a threshold.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"probe/sink"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	// A second signal ends a shutdown that hangs.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		// An error is one line, and a file name in it stays text.
		fmt.Fprintln(os.Stderr, "probe:", sink.Printable(strings.NewReplacer("\n\n", ". ", "\n\t", " ").Replace(strings.TrimSpace(err.Error()))))
		os.Exit(exitStatus(err))
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "probe",
		Short: "Measure RTT, forecast it, and warn of congestion before it crosses a threshold",
		Long: `Probe sends an ICMP or UDP probe every 5 ms and takes each round-trip time from
the kernel's timestamps. A random neural network learns the path as it goes, and
raises a congestion alert before the delay crosses a threshold.

Start with probe demo, which needs no root, network or set-up.`,
		Example: `  probe demo
  probe run 127.0.0.1
  ping -D 127.0.0.1 | probe replay -`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// The manual page describes a shared flag under the first command that has it.
	cobra.EnableCommandSorting = false
	root.AddCommand(
		newRun(),
		newDemo(),
		newReplay(),
		newEval(),
		newReflect(),
		newCheck(),
		newStatus(),
		newMan(),
	)
	addCompletion(root)
	return root
}

// A failure is an error met while doing what was rightly asked. Every other
// error, cobra's own among them, is a wrong call or configuration.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks err, if there is one, as a failure.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

func exitStatus(err error) int {
	if errors.As(err, new(failure)) {
		return 1
	}
	return 2
}
