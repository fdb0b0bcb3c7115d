package metrics

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"probe/sink"
)

func scrape(agent Agent, targets ...sink.Status) string {
	page := httptest.NewRecorder()
	Handler(func() []sink.Status { return targets }, func() Agent { return agent }).
		ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

func status(name string) sink.Status {
	const ms = time.Millisecond
	s := sink.Status{
		Origin: &sink.Origin{Target: name, Address: "192.0.2.1", Protocol: "udp"},
		Counts: sink.Counts{
			Sent: 1, Received: 2, Lost: 3, Late: 4, Refused: 5, Duplicate: 6, Reordered: 7, Skipped: 8, SendErrors: 9, LocalDrops: 10,
		},
		RTT: ms, Baseline: 2 * ms, Threshold: 3 * ms, Forecast: sink.Forecast{RTT: 4 * ms}, Congested: 1500 * ms,
		Open:     sink.OpenAlerts{Congestion: sink.Predicted, Loss: sink.Firing},
		Warnings: sink.WarningScore{Episodes: 11, Right: 12, Wrong: 13, Withheld: 14}, LossEpisodes: 15, DownEpisodes: 16,
	}
	for _, rtt := range []time.Duration{50 * time.Microsecond, ms, time.Minute} {
		s.RTTs.Add(rtt)
	}
	return s
}

func TestValues(t *testing.T) {
	page := scrape(Agent{
		Version: "1.2", ReloadFailed: true, Drops: map[string]sink.Drops{"stdout": {Samples: 3, Summaries: 2, Alerts: 1}},
		Command: sink.CommandCounts{Runs: 7, Failures: 6, Skipped: 5}, RecordingFailures: 4,
	}, status("t"))
	for want := range strings.Lines(`probe_build_info{version="1.2"} 1
		probe_config_last_reload_successful 0
		probe_output_dropped_lines_total{output="stdout",type="sample"} 3
		probe_output_dropped_lines_total{output="stdout",type="summary"} 2
		probe_output_dropped_lines_total{output="stdout",type="alert"} 1
		probe_command_runs_total 7
		probe_command_failures_total 6
		probe_command_skipped_total 5
		probe_recording_failures_total 4
		probe_target_info{target="t",address="192.0.2.1",protocol="udp"} 1
		probe_rtt_seconds_bucket{target="t",le="5e-05"} 1
		probe_rtt_seconds_bucket{target="t",le="0.0008"} 1
		probe_rtt_seconds_bucket{target="t",le="0.0016"} 2
		probe_rtt_seconds_bucket{target="t",le="3.2768"} 2
		probe_rtt_seconds_bucket{target="t",le="+Inf"} 3
		probe_rtt_seconds_sum{target="t"} 60.00105
		probe_sent_total{target="t"} 1
		probe_received_total{target="t"} 2
		probe_lost_total{target="t"} 3
		probe_late_total{target="t"} 4
		probe_refused_total{target="t"} 5
		probe_duplicate_total{target="t"} 6
		probe_reordered_total{target="t"} 7
		probe_skipped_total{target="t"} 8
		probe_send_errors_total{target="t"} 9
		probe_local_drops_total{target="t"} 10
		probe_congested_seconds_total{target="t"} 1.5
		probe_rtt_median_seconds{target="t"} 0.001
		probe_baseline_seconds{target="t"} 0.002
		probe_threshold_seconds{target="t"} 0.003
		probe_forecast_seconds{target="t"} 0.004
		probe_alert_state{target="t",alert="congestion"} 1
		probe_alert_state{target="t",alert="loss"} 2
		probe_alert_state{target="t",alert="down"} 0
		probe_episodes_total{target="t",alert="congestion"} 11
		probe_episodes_total{target="t",alert="loss"} 15
		probe_episodes_total{target="t",alert="down"} 16
		probe_warnings_total{target="t",result="right"} 12
		probe_warnings_total{target="t",result="wrong"} 13
		probe_warnings_total{target="t",result="withheld"} 14`) {
		if want = strings.TrimSpace(want); !strings.Contains(page, "\n"+want+"\n") {
			t.Errorf("missing %s", want)
		}
	}
	// The docs state this figure.
	if series := strings.Count(page, `{target="t"`); series != 45 {
		t.Errorf("a target has %d series", series)
	}
}

func TestUnknownIsAbsent(t *testing.T) {
	page := scrape(Agent{}, sink.Status{Origin: &sink.Origin{Target: "new"}})
	if strings.Contains(page, "probe_baseline_seconds") || !strings.Contains(page, `probe_sent_total{target="new"} 0`) {
		t.Errorf("a new target has:\n%s", page)
	}
}

func TestHostileAndDifferingLabels(t *testing.T) {
	const hostile = "\"} 1\nup{a=\"\\ \x1b $(id) é"
	odd := status(hostile)
	for _, name := range []string{"__name__", "9", "a-b", "a_b", "instance", "le", "site", "target"} {
		odd.Labels = append(odd.Labels, sink.Label{Name: name, Value: name + "\xff"})
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(scrape(Agent{}, status("plain"), odd)))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, pair := range families["probe_rtt_seconds"].GetMetric()[1].GetLabel() {
		got[pair.GetName()] = strings.TrimSuffix(pair.GetValue(), "\uFFFD")
	}
	want := map[string]string{
		"target": hostile, "label___name__": "__name__", "label_9": "9", "a_b": "a-b", "a_b_": "a_b",
		"label_instance": "instance", "label_le": "le", "site": "site", "label_target": "target",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkScrape500(b *testing.B) {
	var targets []sink.Status
	for i := range 500 {
		targets = append(targets, status("target-"+strconv.Itoa(i)))
	}
	handler := Handler(func() []sink.Status { return targets }, func() Agent { return Agent{} })
	request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
	request.Header.Set("Accept-Encoding", "gzip") // as Prometheus asks
	b.ReportAllocs()
	for b.Loop() {
		handler.ServeHTTP(&httptest.ResponseRecorder{}, request)
	}
}
