package recorder

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"probe/internal/monitor"
	"probe/internal/trace"
	"probe/sink"
)

// firings keeps the alerts that fire.
type firings struct {
	sink.Multi
	alerts []sink.Alert
}

func (f *firings) Alert(a *sink.Alert) {
	if a.State == sink.Firing {
		f.alerts = append(f.alerts, *a)
	}
}

func watch(t *testing.T, recording *trace.Reader, cfg monitor.Config, also ...sink.Sink) []sink.Alert {
	t.Helper()
	defer recording.Close()
	var seen firings
	if err := trace.Play(t.Context(), recording, 2*sec, func(s trace.Series) (trace.Observer, error) {
		return monitor.New(cfg, s.Origin, s.Wall, append(sink.Multi{&seen}, also...))
	}); err != nil {
		t.Fatal(err)
	}
	return seen.alerts
}

func TestTheLoggedCommandRaisesTheAlertAgain(t *testing.T) {
	// Each path is calm at 20 ms but from 60 s to 150 s. An RTT of 0 is a loss.
	for kind, trouble := range map[sink.Kind]func(slot int) float64{
		sink.Congestion: func(slot int) float64 { return min(80, 20+float64(slot)/10) },
		sink.Loss:       func(slot int) float64 { return float64(20 * min(1, slot%15)) },
		sink.Down:       func(int) float64 { return 0 },
	} {
		t.Run(string(kind), func(t *testing.T) {
			var table strings.Builder
			table.WriteString("time_s,rtt_ms\n")
			noise := rand.New(rand.NewPCG(1, 2))
			for at := time.Duration(0); at < 200*sec; at += interval {
				rtt := 20.0
				if at >= 60*sec && at < 150*sec {
					rtt = trouble(int((at - 60*sec) / interval))
				}
				if fmt.Fprintf(&table, "%.3f,", at.Seconds()); rtt > 0 {
					fmt.Fprintf(&table, "%.6f", rtt+noise.Float64())
				}
				table.WriteString("\n")
			}
			r := newRig(t)
			target, cfg := r.Target(), monitor.Defaults()
			live := watch(t, must(trace.NewReader(strings.NewReader(table.String()), "gw", trace.Options{})), cfg, target)
			target.Close()
			r.finish()

			_, command, _ := strings.Cut(r.log.String(), "probe replay")
			args := must(shellquote.Split(command))
			if args[0] == "--threshold" {
				if err := cfg.Threshold.Set(args[1]); err != nil {
					t.Fatal(err)
				}
			}
			replayed := watch(t, must(trace.Open(args[len(args)-1], trace.Options{})), cfg)
			slack := interval
			if kind == sink.Loss {
				slack = sec // its window slides in steps, which count from the first probe
			}
			if !slices.ContainsFunc(live, func(a sink.Alert) bool { return a.Kind == kind }) ||
				!slices.EqualFunc(live, replayed, func(a, b sink.Alert) bool {
					return a.Kind == b.Kind && a.Time.Sub(b.Time).Abs() <= slack
				}) {
				t.Errorf("live:\n%+v\nreplayed:\n%+v", live, replayed)
			}
		})
	}
}
