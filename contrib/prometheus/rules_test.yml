# promtool test rules rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - name: sustained trouble pages, each for one reason
    interval: 1m
    input_series:
      - {series: 'probe_alert_state{instance="a",target="dead",alert="down"}', values: 2x30}
      - {series: 'probe_sent_total{instance="a",target="dead"}', values: 0+240x30}
      - {series: 'probe_lost_total{instance="a",target="dead"}', values: 0+240x30}
      - {series: 'probe_alert_state{instance="a",target="lossy",alert="down"}', values: 0x30}
      - {series: 'probe_sent_total{instance="a",target="lossy"}', values: 0+12000x30}
      - {series: 'probe_lost_total{instance="a",target="lossy"}', values: 0+1200x30}
      - {series: 'probe_congested_seconds_total{instance="a",target="busy"}', values: 0+30x30}
    alert_rule_test:
      - eval_time: 4m
        alertname: ProbeTargetDown
        exp_alerts:
          - exp_labels: {severity: page, instance: a, target: dead}
            exp_annotations: {summary: dead does not answer a}
      - eval_time: 15m
        alertname: ProbeSustainedLoss
        exp_alerts:
          - exp_labels: {severity: page, instance: a, target: lossy}
            exp_annotations: {summary: The path from a to lossy loses 10% of probes}
      - eval_time: 15m
        alertname: ProbeSustainedCongestion
        exp_alerts:
          - exp_labels: {severity: page, instance: a, target: busy}
            exp_annotations: {summary: The path from a to busy is congested 50% of the time}

  - name: flaps and single bad minutes never fire
    interval: 1m
    input_series:
      - {series: 'probe_alert_state{instance="a",target="blip",alert="down"}', values: 0 2 2 0 2 0 0x24}
      - {series: 'probe_alert_state{instance="a",target="flap",alert="congestion"}', values: 2x30}
      - {series: 'probe_congested_seconds_total{instance="a",target="flap"}', values: 0+5x30}
      - {series: 'probe_congested_seconds_total{instance="a",target="blip"}', values: 0x4 60 120 180x23}
      - {series: 'probe_sent_total{instance="a",target="blip"}', values: 0+12000x30}
      - {series: 'probe_lost_total{instance="a",target="blip"}', values: 0x4 6000 12000 18000x23}
      - {series: 'probe_skipped_total{instance="a",target="blip"}', values: 0x4 6000x25}
      - {series: 'probe_local_drops_total{instance="a",target="blip"}', values: 0x30}
      - {series: 'up{job="probe",instance="a"}', values: 1 0 0 1x27}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
      # They were bad enough to be noticed.
      - expr: count(count_over_time(ALERTS{alertstate="pending"}[30m]))
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 5}]

  - name: the agent's own troubles are tickets
    interval: 1m
    input_series:
      - {series: 'probe_config_last_reload_successful{instance="a"}', values: 0x30}
      - {series: 'probe_output_dropped_lines_total{instance="a",output="stdout",type="alert"}', values: 0x15 1x15}
      - {series: 'probe_output_dropped_lines_total{instance="b",output="stdout",type="sample"}', values: 0+100x30}
      - {series: 'probe_command_failures_total{instance="a"}', values: 0x15 1x15}
      - {series: 'probe_sent_total{instance="a",target="t"}', values: 0+9000x30}
      - {series: 'probe_skipped_total{instance="a",target="t"}', values: 0+3000x30}
      - {series: 'probe_local_drops_total{instance="a",target="t"}', values: 0x30}
      - {series: 'up{job="probe",instance="c"}', values: 0x30}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing",severity="ticket"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ProbeReloadFailed",instance="a"}', value: 1}
          - {labels: '{alertname="ProbeDroppingAlerts",instance="a"}', value: 1}
          - {labels: '{alertname="ProbeCommandFailing",instance="a"}', value: 1}
          - {labels: '{alertname="ProbeFallingBehind",instance="a"}', value: 1}
          - {labels: '{alertname="ProbeAgentDown",instance="c"}', value: 1}
