package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"probe/internal/config"
	"probe/internal/monitor"
	"probe/internal/plot"
	"probe/internal/trace"
	"probe/sink"
)

func newReplay() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [flags] FILE",
		Short: "Run a recording through the monitor, to see the alerts it would have raised",
		Long: `Replay runs a recording through the same forecasts and alerts as a live run, as
fast as it can. JSON lines go to standard output and alerts to the log.

FILE may be the output of ping, fping, irtt or probe run --samples, a flight
recording, or a table of RTTs, gzipped or not. - is standard input.`,
		Example: `  ping -D 192.0.2.1 | probe replay -
  probe replay --threshold 80ms --plot night.png last-night.json.gz
  probe replay --rtt-column delay --unit us --interval 10ms measured.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("replay takes one FILE, or - for standard input")
			}
			return nil
		},
	}
	flags := config.AddMonitorFlags(cmd.Flags())
	outputs := cmd.Flags().StringArray("output", nil, "`where` JSON lines go: - (standard output), a file, tcp://, udp:// or unix://; repeatable")
	plotPath := cmd.Flags().String("plot", "", plot.Usage)
	var options trace.Options
	options.AddFlags(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := flags.Target()
		if err != nil {
			return err
		}
		recording, err := trace.Open(args[0], options)
		if err != nil {
			return err
		}
		defer recording.Close()
		if err := spare(recording, *outputs, *plotPath); err != nil {
			return err
		}
		var figure *plot.Figure
		if *plotPath != "" {
			if figure, err = plot.Create(*plotPath); err != nil {
				return err
			}
			defer figure.Discard()
		}
		lines, err := sink.OpenWriter(*outputs, cmd.OutOrStdout())
		if err != nil {
			return err
		}
		err = replay(cmd.Context(), recording, settings, lines, figure, cmd.ErrOrStderr())
		return failed(cmp.Or(err, lines.Close()))
	}
	return cmd
}

// spare refuses to write to the recording, or to put the plot in an output's place.
func spare(recording *trace.Reader, outputs []string, plotPath string) error {
	if recording.Is(plotPath) {
		return errors.New("--plot is the recording itself")
	}
	if recording.Is("/dev/stdout") {
		return errors.New("standard output is the recording itself")
	}
	for _, output := range outputs {
		switch path, isFile := sink.OutputFile(output); {
		case isFile && recording.Is(path):
			return errors.New("--output is the recording itself")
		case isFile && path == filepath.Clean(plotPath):
			return errors.New("--output and --plot are the same file")
		}
	}
	return nil
}

func replay(ctx context.Context, recording *trace.Reader, settings config.Target, lines *sink.Writer, figure *plot.Figure, stderr io.Writer) error {
	progress := trace.ShowProgress(stderr, recording)
	defer progress.Stop()
	log := sink.NewLog(progress)
	narrator := sink.NewNarrator(log)
	defer narrator.Close()

	out := sink.Multi{lines, narrator}
	if !settings.Samples {
		out[0] = sink.WithoutSamples(lines)
	}
	if figure != nil {
		out = append(out, figure)
	}
	recording.Warn = func(message string) { log.Warn().Msg(message) }
	recording.Flush = lines.Flush
	err := trace.Play(ctx, recording, settings.Probe.Timeout, func(s trace.Series) (trace.Observer, error) {
		return monitor.New(settings.Monitor, s.Origin, s.Wall, out)
	})
	// An interrupt is how the replay of a live pipe ends.
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	if figure != nil {
		return figure.Save()
	}
	return nil
}
