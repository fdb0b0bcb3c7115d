# Alerting rules for probe. Paths flap, so a page needs minutes of trouble.
# The last rule expects the scrape job to be named probe.
groups:
  - name: probe-paths
    rules:
      - alert: ProbeTargetDown
        expr: max without (alert) (probe_alert_state{alert="down"}) == 2
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.target }} does not answer {{ $labels.instance }}"

      # By the counter, so that episodes between two scrapes count too.
      - alert: ProbeSustainedCongestion
        expr: rate(probe_congested_seconds_total[5m]) > 0.25
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "The path from {{ $labels.instance }} to {{ $labels.target }} is congested {{ $value | humanizePercentage }} of the time"

      - alert: ProbeSustainedLoss
        expr: |
          rate(probe_lost_total[5m]) / rate(probe_sent_total[5m]) > 0.05
          unless ignoring (alert) min_over_time(probe_alert_state{alert="down"}[2m]) == 2
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "The path from {{ $labels.instance }} to {{ $labels.target }} loses {{ $value | humanizePercentage }} of probes"

  - name: probe-agent
    rules:
      - alert: ProbeReloadFailed
        expr: probe_config_last_reload_successful == 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} still runs its old configuration; run probe check there"

      - alert: ProbeDroppingAlerts
        expr: increase(probe_output_dropped_lines_total{type="alert"}[15m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} could not deliver alerts to {{ $labels.output }}"

      - alert: ProbeCommandFailing
        expr: increase(probe_command_failures_total[15m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "The alert command fails on {{ $labels.instance }}"

      - alert: ProbeFallingBehind
        expr: |
          sum by (job, instance) (rate(probe_skipped_total[5m]) + rate(probe_local_drops_total[5m]))
          / sum by (job, instance) (rate(probe_skipped_total[5m]) + rate(probe_sent_total[5m])) > 0.05
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} misses {{ $value | humanizePercentage }} of its own probes; it is short of CPU"

      - alert: ProbeAgentDown
        expr: up{job="probe"} == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "The agent on {{ $labels.instance }} cannot be scraped"
