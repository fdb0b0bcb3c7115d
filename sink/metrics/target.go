package metrics

import (
	"slices"
	"strings"
	"time"

	"probe/sink"
)

// ownLabels are those of a target's series that are ours, or that Prometheus
// adds or gives a meaning to.
var ownLabels = []string{"target", "address", "protocol", "alert", "state", "result", "le", "quantile", "job", "instance"}

func targetLabels(o *sink.Origin) labels {
	l := labels{}.with("target", o.Target)
	for _, label := range o.Labels {
		name := strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
				return r
			}
			return '_'
		}, label.Name)
		if name == "" || name[0] == '_' || name[0] <= '9' || slices.Contains(ownLabels, name) {
			name = "label_" + name
		}
		// One repeated name would make Prometheus refuse the whole scrape.
		for l.has(name) {
			name += "_"
		}
		l = l.with(name, label.Value)
	}
	return l
}

func (p *page) addTarget(s *sink.Status) {
	l := targetLabels(s.Origin)
	// The address has a series of its own, so that a change breaks no other.
	p.gauge("probe_target_info", "The address and protocol that a target is probed at.", 1,
		l.with("address", s.Address).with("protocol", s.Protocol))
	p.histogram("probe_rtt_seconds", "Round-trip times.", &s.RTTs, l)

	total := func(name, help string, n uint64) { p.counter(name, help, float64(n), l) }
	total("probe_sent_total", "Probes that left the host.", s.Sent)
	total("probe_received_total", "Probes answered within the timeout.", s.Received)
	total("probe_lost_total", "Probes not answered within the timeout.", s.Lost)
	total("probe_late_total", "Lost probes whose reply came after all.", s.Late)
	total("probe_refused_total", "Lost probes that met an ICMP error.", s.Refused)
	total("probe_duplicate_total", "Further replies to probes that had one.", s.Duplicate)
	total("probe_reordered_total", "Replies that came after that to a later probe.", s.Reordered)
	total("probe_skipped_total", "Probes not sent because the agent was stalled.", s.Skipped)
	total("probe_send_errors_total", "Probes that the host could not send.", s.SendErrors)
	total("probe_local_drops_total", "Probes that vanished while the host's receive buffer overflowed.", s.LocalDrops)
	p.counter("probe_congested_seconds_total", "Time that the path was congested.", s.Congested.Seconds(), l)

	known := func(name, help string, d time.Duration) {
		if d > 0 {
			p.gauge(name, help, d.Seconds(), l)
		}
	}
	known("probe_rtt_median_seconds", "The median of the last five replies.", s.RTT)
	known("probe_baseline_seconds", "The path's typical RTT when calm.", s.Baseline)
	known("probe_threshold_seconds", "The RTT above which the path is congested.", s.Threshold)
	known("probe_forecast_seconds", "The RTT expected at the furthest horizon.", s.Forecast.RTT)

	alert := func(kind sink.Kind, state sink.State, episodes uint64) {
		l := l.with("alert", string(kind))
		p.gauge("probe_alert_state", "An alert's state: 0 none, 1 predicted, 2 firing.", bit(state != "")+bit(state == sink.Firing), l)
		p.counter("probe_episodes_total", "Times that an alert fired.", float64(episodes), l)
	}
	alert(sink.Congestion, s.Open.Congestion, s.Warnings.Episodes)
	alert(sink.Loss, s.Open.Loss, s.LossEpisodes)
	alert(sink.Down, s.Open.Down, s.DownEpisodes)

	warnings := func(result string, n uint64) {
		p.counter("probe_warnings_total", "Warnings of congestion: right, wrong, or withheld.", float64(n), l.with("result", result))
	}
	warnings("right", s.Warnings.Right)
	warnings("wrong", s.Warnings.Wrong)
	warnings("withheld", s.Warnings.Withheld)
}
