package view

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"probe/sink"
)

func examples() []sink.Status {
	return []sink.Status{{
		Origin: &sink.Origin{Target: "gateway", Address: "192.0.2.1"},
		Counts: sink.Counts{Sent: 1002, Received: 990, Lost: 10, Late: 2},
		RTT:    41230 * time.Microsecond, Baseline: 31 * time.Microsecond, Threshold: 10 * ms, Forecast: sink.Forecast{RTT: 1200 * ms},
		LossRatio: 0.012, Open: sink.OpenAlerts{Congestion: sink.Firing},
		RTTs:      sink.Histogram{Min: 20 * time.Microsecond, Max: 2500 * ms, Sum: 4.96},
		Congested: 4200 * ms, Warnings: sink.WarningScore{Episodes: 3, Right: 2, Wrong: 1, MeanLead: 180 * ms},
	}, {
		Origin: &sink.Origin{Target: "udp://192.0.2.2", Address: "192.0.2.2"},
		Counts: sink.Counts{SendErrors: 7}, LossRatio: 1, DownEpisodes: 1,
		Open: sink.OpenAlerts{Down: sink.Firing}, Cause: "network is unreachable",
	}}
}

func TestTable(t *testing.T) {
	const want = `
TARGET           STATE              RTT   FORECAST   BASELINE  THRESHOLD       LOSS     ALERTS
gateway          congested      41.2 ms    1200 ms   0.031 ms    10.0 ms       1.2%          3  192.0.2.1
udp://192.0.2.2  down                 -          -          -          -     100.0%          1  network is unreachable
`
	var got strings.Builder
	err := WriteTable(&got, examples())
	if diff := cmp.Diff(want[1:], got.String()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestSummary(t *testing.T) {
	const want = `
--- gateway (192.0.2.1) probe statistics ---
1002 probes sent, 990 received, 1% loss, 2 late
rtt min/avg/max = 0.020/5.000/2500.000 ms, baseline 0.031 ms, threshold 10.0 ms
congested 3 times for 4.2 s, 2 predicted with a mean lead time of 180 ms, 1 false warning

--- udp://192.0.2.2 probe statistics ---
0 probes sent, 0 received, 7 not sent
down once
`
	var got strings.Builder
	err := WriteSummary(&got, examples())
	if diff := cmp.Diff(want, got.String()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestSummaryOfManyTargetsHasALineEach(t *testing.T) {
	var got strings.Builder
	if err := WriteSummary(&got, newScene(500, 80, 24).statuses); err != nil || strings.Count(got.String(), "\n") != 500 {
		t.Errorf("%v, %s", err, &got)
	}
}
