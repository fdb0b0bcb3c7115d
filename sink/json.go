package sink

import (
	"io"
	"time"

	"github.com/rs/zerolog"
)

// An encoder is a Sink that makes one Write of one JSON line for each event.
type encoder struct{ samples, summaries, alerts zerolog.Logger }

func newEncoder(samples, summaries, alerts io.Writer) encoder {
	return encoder{zerolog.New(samples), zerolog.New(summaries), zerolog.New(alerts)}
}

// Sample implements [Sink].
func (enc *encoder) Sample(s *Sample) {
	f := fields{enc.samples.Log()}
	f.head("sample", s.Time, s.Origin)
	f.Uint64("seq", s.Seq).Str("status", string(s.Status)).Int64("elapsed_ns", int64(s.Elapsed))
	if s.Status != Lost && s.Status != Error {
		f.millis("rtt_ms", s.RTT)
	}
	f.knownMillis("held_ms", s.Held)
	if s.Reordered {
		f.Bool("reordered", true)
	}
	f.knownText("fault", string(s.Fault))
	f.knownText("error", s.Cause)
	var key horizonKey
	for _, forecast := range s.Forecasts {
		f.millis(string(key.of(forecast.Horizon, "_ms")), forecast.RTT)
		if forecast.High != 0 {
			f.millis(string(key.of(forecast.Horizon, "_low_ms")), forecast.Low)
			f.millis(string(key.of(forecast.Horizon, "_high_ms")), forecast.High)
		}
	}
	f.Send()
}

// Summary implements [Sink].
func (enc *encoder) Summary(s *Summary) {
	f := fields{enc.summaries.Log()}
	f.head("summary", s.Time, s.Origin)
	f.seconds("window_s", s.Window)
	f.Uint64("sent", s.Sent).Uint64("received", s.Received).Uint64("lost", s.Lost).
		Uint64("late", s.Late).Uint64("refused", s.Refused).
		Uint64("duplicate", s.Duplicate).Uint64("reordered", s.Reordered).
		Uint64("skipped", s.Skipped).Uint64("send_errors", s.SendErrors).
		Uint64("local_drops", s.LocalDrops).Int("in_flight", s.InFlight)
	if s.Received > 0 || s.Max > 0 {
		f.millis("rtt_min_ms", s.Min)
		f.millis("rtt_mean_ms", s.Mean)
		f.millis("rtt_p50_ms", s.P50)
		f.millis("rtt_p99_ms", s.P99)
		f.millis("rtt_max_ms", s.Max)
		f.millis("jitter_ms", s.Jitter)
	}
	f.knownMillis("baseline_ms", s.Baseline)
	f.knownMillis("threshold_ms", s.Threshold)
	f.seconds("congested_s", s.Congested)
	f.knownText("alert_congestion", string(s.Open.Congestion))
	f.knownText("alert_loss", string(s.Open.Loss))
	f.knownText("alert_down", string(s.Open.Down))
	var key horizonKey
	for _, score := range s.Forecasts {
		if score.Checked == 0 {
			continue
		}
		f.Int(string(key.of(score.Horizon, "_checked")), score.Checked)
		f.Int(string(key.of(score.Horizon, "_covered")), score.Covered)
		f.millis(string(key.of(score.Horizon, "_rmse_ms")), score.RMSE)
		f.millis(string(key.of(score.Horizon, "_repeat_rmse_ms")), score.RepeatRMSE)
	}
	w := &s.Warnings
	f.Uint64("episodes", w.Episodes).Uint64("warnings_right", w.Right).Uint64("warnings_wrong", w.Wrong).
		Uint64("warnings_withheld", w.Withheld).Bool("warnings_holding", w.Holding)
	f.knownMillis("warnings_lead_ms", w.MeanLead)
	f.Send()
}

// Alert implements [Sink].
func (enc *encoder) Alert(a *Alert) { alertFields(enc.alerts.Log(), a).Send() }

func alertFields(e *zerolog.Event, a *Alert) *zerolog.Event {
	f := fields{e}
	f.head("alert", a.Time, a.Origin)
	f.Str("alert", string(a.Kind)).Str("state", string(a.State)).Str("id", a.ID)
	f.knownMillis("rtt_ms", a.RTT)
	f.knownMillis("threshold_ms", a.Threshold)
	f.knownMillis("baseline_ms", a.Baseline)
	switch {
	case a.State == Predicted:
		f.millis("forecast_ms", a.Forecast)
		f.millis("eta_ms", a.ETA)
		f.ratio("probability", a.Probability)
	case a.State == Firing && a.Kind == Congestion:
		f.millis("lead_ms", a.Lead)
	case a.State == Resolved:
		f.seconds("duration_s", a.Duration)
		f.knownMillis("peak_ms", a.Peak)
		f.Str("reason", string(a.Reason))
	}
	if a.Kind == Loss {
		f.ratio("loss_ratio", a.LossRatio)
	}
	f.knownText("cause", a.Cause)
	f.knownText("hint", a.Hint)
	return e
}

// head adds the fields that every line has.
func (f fields) head(kind string, at time.Time, o *Origin) {
	f.Str("type", kind)
	f.timestamp("time", at)
	f.origin(o)
}

func (f fields) origin(o *Origin) {
	f.Str("host", o.Host).Str("target", o.Target)
	f.knownText("address", o.Address)
	f.knownText("protocol", o.Protocol)
	for _, label := range o.Labels {
		f.Str("label_"+label.Name, label.Value)
	}
}
