package sink

import (
	"encoding/json"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"probe/internal/property"
)

func encode(t interface{ Fatal(...any) }, event any) string {
	var text strings.Builder
	w := NewWriter(&text)
	switch e := event.(type) {
	case *Sample:
		w.Sample(e)
	case *Summary:
		w.Summary(e)
	case *Alert:
		w.Alert(e)
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestLines(t *testing.T) {
	o := &Origin{Host: "h", Target: "t"}
	at := epoch.Add(1999).In(time.FixedZone("", 3600))
	const head = `"time":"2026-03-01T12:00:00.000001Z","host":"h","target":"t",`
	const counts = `"sent":0,"received":0,"lost":0,"late":0,"refused":0,"duplicate":0,"reordered":0,"skipped":0,"send_errors":0,"local_drops":0,"in_flight":0,`
	for name, test := range map[string]struct {
		event      any
		kind, want string
	}{
		"reply": {
			&Sample{
				Origin: &Origin{"h", "t", "::1", "udp", []Label{{"site", "ams"}}}, Time: at, Elapsed: 35 * ms, Seq: 7,
				Status: OK, RTT: 1200034, Held: 50, Reordered: true,
				Forecasts: []Forecast{{1, 2 * ms, 0, 0}, {200, 3 * ms, ms, 4500000}},
			},
			"sample", `"address":"::1","protocol":"udp","label_site":"ams","seq":7,"status":"ok","elapsed_ns":35000000,` +
				`"rtt_ms":1.200034,"held_ms":0.00005,"reordered":true,` +
				`"forecast_1_ms":2,"forecast_200_ms":3,"forecast_200_low_ms":1,"forecast_200_high_ms":4.5`,
		},
		"error": {
			&Sample{Origin: o, Time: at, Status: Error, Held: ms, Fault: Refused, Cause: "port closed"},
			"sample", `"seq":0,"status":"error","elapsed_ns":0,"held_ms":1,"fault":"refused","error":"port closed"`,
		},
		"summary": {
			&Summary{
				Origin: o, Time: at, Window: 10 * time.Second, Counts: Counts{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, InFlight: 11,
				Min: 1 * ms, Mean: 2 * ms, P50: 3 * ms, P99: 4 * ms, Max: 5 * ms, Baseline: 6 * ms, Threshold: 7 * ms,
				Congested: 1500 * ms, Open: OpenAlerts{Congestion: Predicted, Loss: Firing},
				Forecasts: []ForecastScore{{1, 100, ms, 2 * ms, 90}, {Horizon: 5}},
				Warnings:  WarningScore{4, 3, 2, 1, 80 * ms, true},
			},
			"summary", `"window_s":10,"sent":1,"received":2,"lost":3,"late":4,"refused":5,"duplicate":6,"reordered":7,` +
				`"skipped":8,"send_errors":9,"local_drops":10,"in_flight":11,"rtt_min_ms":1,"rtt_mean_ms":2,"rtt_p50_ms":3,` +
				`"rtt_p99_ms":4,"rtt_max_ms":5,"jitter_ms":0,"baseline_ms":6,"threshold_ms":7,"congested_s":1.5,` +
				`"alert_congestion":"predicted","alert_loss":"firing","forecast_1_checked":100,"forecast_1_covered":90,` +
				`"forecast_1_rmse_ms":1,"forecast_1_repeat_rmse_ms":2,"episodes":4,"warnings_right":3,"warnings_wrong":2,` +
				`"warnings_withheld":1,"warnings_holding":true,"warnings_lead_ms":80`,
		},
		"summary without a reply": {
			&Summary{Origin: o, Time: at, Open: OpenAlerts{Down: Firing}},
			"summary", `"window_s":0,` + counts + `"congested_s":0,"alert_down":"firing","episodes":0,` +
				`"warnings_right":0,"warnings_wrong":0,"warnings_withheld":0,"warnings_holding":false`,
		},
		"predicted": {
			alert(o, 1000, Congestion, Predicted),
			"alert", `"alert":"congestion","state":"predicted","id":"e1","rtt_ms":25,"threshold_ms":30,"forecast_ms":40,"eta_ms":90,"probability":0.875`,
		},
		"firing without a warning": {
			alert(o, 1000, Congestion, Firing),
			"alert", `"alert":"congestion","state":"firing","id":"e1","rtt_ms":31,"threshold_ms":30,"lead_ms":0`,
		},
		"resolved": {
			alert(o, 1000, Congestion, Resolved),
			"alert", `"alert":"congestion","state":"resolved","id":"e1","rtt_ms":31,"threshold_ms":30,"duration_s":2,"peak_ms":55,"reason":"recovered"`,
		},
		"loss": {
			&Alert{Origin: o, Time: at, Kind: Loss, State: Firing, LossRatio: 1. / 3, Cause: "c", Hint: "h"},
			"alert", `"alert":"loss","state":"firing","id":"","loss_ratio":0.3333,"cause":"c","hint":"h"`,
		},
		"not a number": {
			&Alert{Origin: o, Time: at, Kind: Loss, State: Firing, LossRatio: math.NaN()},
			"alert", `"alert":"loss","state":"firing","id":""`,
		},
	} {
		if got, want := encode(t, test.event), `{"type":"`+test.kind+`",`+head+test.want+"}\n"; got != want {
			t.Errorf("%s:\n got %swant %s", name, got, want)
		}
	}
}

func TestLinesAreExact(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.Just(hostile), rapid.String()).Draw(t, "name")
		s := &Sample{
			Origin: &Origin{Target: name, Labels: []Label{{name, name}}}, Status: OK,
			Time: time.UnixMicro(rapid.Int64Range(0, 1<<52).Draw(t, "time")),
			RTT:  time.Duration(rapid.Int64Range(-1e15, 1e15).Draw(t, "rtt")),
		}
		line := encode(t, s)
		if !json.Valid([]byte(line)) || strings.ContainsAny(line[:len(line)-1], "\n\r\x1b\x00") {
			t.Fatalf("not one line of JSON: %q", line)
		}
		got := flatten([]byte(line))
		if got["target"] != name || got["label_"+name] != name ||
			must(time.ParseDuration(got["rtt_ms"]+"ms")) != s.RTT || !must(time.Parse(time.RFC3339, got["time"])).Equal(s.Time) {
			t.Fatalf("%+v became %s", s, line)
		}
	})
}

func TestSampleDoesNotAllocate(t *testing.T) {
	o, _ := openOutputs(t, 0, "/dev/null")
	s := sample(1)
	s.Origin = &Origin{Labels: []Label{{"datacentre", "ams"}, {"rack", "7"}}}
	allowed := 0.0
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		allowed = 2 // the race detector makes pools forget
	}
	// The test takes the lines itself, as the writer gets no turn while it counts.
	q := (*o.open.Load())[0].queue
	var b batch
	if got := testing.AllocsPerRun(1000, func() { o.Sample(s); q.take(&b, 0) }); got > allowed {
		t.Errorf("a sample allocates %v times", got)
	}
}

func BenchmarkWriterSample(b *testing.B) {
	w, s := NewWriter(io.Discard), sample(123456)
	b.ReportAllocs()
	for b.Loop() {
		w.Sample(s)
	}
}
