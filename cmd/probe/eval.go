package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"probe/internal/config"
	"probe/internal/eval"
	"probe/internal/eval/paper"
	"probe/internal/plot"
	"probe/internal/trace"
	"probe/sink"
)

// evalCommand is what probe eval was asked.
type evalCommand struct {
	paper, json bool
	plot        string
	options     trace.Options
	files       []string
	settings    config.Target
	stderr      io.Writer
}

func newEval() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [flags] FILE...",
		Short: "Find out from a recording whether forecasting helps on a path",
		Long: `Eval backtests the agent on recordings. It holds the forecasts against simpler
models and the warnings against plain rules, says whether forecasting helps, and
suggests a threshold. No model sees a reply before it arrived.

FILE is anything that probe replay reads. - is standard input.`,
		Example: `  probe eval last-night.json.gz
  probe eval --threshold 80ms --plot night.png ping.log
  probe eval --json monday.csv tuesday.csv
  probe eval --paper paper/dumbbell.csv.gz`,
		Args: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("eval takes one FILE or more, or - for standard input")
			}
			if i := slices.Index(files, "-"); i >= 0 && slices.Contains(files[i+1:], "-") {
				return errors.New("standard input can be read only once")
			}
			return nil
		},
	}
	var c evalCommand
	cmd.Flags().BoolVar(&c.json, "json", false, "print the figures as JSON")
	cmd.Flags().BoolVar(&c.paper, "paper", false, "repeat the experiment of Hu et al. on each window of 705 replies")
	cmd.Flags().StringVar(&c.plot, "plot", "", plot.Usage)
	flags := config.AddMonitorFlags(cmd.Flags())
	c.options.AddFlags(cmd.Flags())
	for _, name := range []string{"samples", "summary-every"} {
		cmd.Flag(name).Hidden = true // eval writes no events
	}

	cmd.RunE = func(cmd *cobra.Command, files []string) (err error) {
		for _, name := range []string{"plot", "horizons", "threshold"} {
			if c.paper && cmd.Flags().Changed(name) {
				return fmt.Errorf("--%s does not apply to --paper, whose protocol is fixed", name)
			}
		}
		if c.settings, err = flags.Target(); err != nil {
			return err
		}
		c.files, c.stderr = files, cmd.ErrOrStderr()
		return c.run(cmd.Context(), cmd.OutOrStdout())
	}
	return cmd
}

func (c *evalCommand) run(ctx context.Context, stdout io.Writer) error {
	// A mistyped name is refused before the files ahead of it are worked through.
	var recordings []*trace.Reader
	for _, file := range c.files {
		recording, err := trace.Open(file, c.options)
		if err != nil {
			return err
		}
		defer recording.Close()
		if err := spare(recording, nil, c.plot); err != nil {
			return err
		}
		recordings = append(recordings, recording)
	}
	if c.paper {
		experiment := paper.New(ctx, c.settings.Monitor.Model)
		played := c.play(ctx, recordings, experiment.Open)
		report, err := experiment.Finish()
		if err = cmp.Or(played, err); err != nil {
			return failed(err)
		}
		return failed(c.print(stdout, report))
	}

	var also []sink.Sink
	save := func() error { return nil }
	if c.plot != "" {
		figure, err := plot.Create(c.plot)
		if err != nil {
			return err
		}
		defer figure.Discard()
		also, save = append(also, figure), figure.Save
	}
	backtest := eval.New(c.settings.Monitor, also...)
	err := c.play(ctx, recordings, backtest.Open)
	report := backtest.Finish()
	if err != nil {
		return failed(err)
	}
	return failed(errors.Join(c.print(stdout, report), save()))
}

func (c *evalCommand) play(ctx context.Context, recordings []*trace.Reader, open func(string, trace.Series) (trace.Observer, error)) error {
	for i, recording := range recordings {
		progress := trace.ShowProgress(c.stderr, recording)
		log := sink.NewLog(progress)
		recording.Warn = func(message string) { log.Warn().Msg(message) }
		err := trace.Play(ctx, recording, c.settings.Probe.Timeout, func(s trace.Series) (trace.Observer, error) {
			return open(c.files[i], s)
		})
		progress.Stop()
		// An interrupt is how a live pipe ends.
		if errors.Is(err, context.Canceled) {
			log.Warn().Msg("interrupted: the figures cover only what had been read")
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *evalCommand) print(w io.Writer, report fmt.Stringer) error {
	if c.json {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	_, err := io.WriteString(w, report.String())
	return err
}
