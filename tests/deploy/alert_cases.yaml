# For `promtool test rules`.
rule_files: [alerts.yaml]

tests:
  - name: A healthy stack with a few errors, refusals and slow calls raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="tactful", component="gateway"}', values: 1+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="toxicity"}', values: 1+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="embedding"}', values: 1+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="fluency"}', values: 1+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="detox"}', values: 1+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="detector"}', values: 1+0x10 0+0x2 1+0x17 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="OK"}', values: 0+1000x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="UNAVAILABLE"}', values: 0+10x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="INVALID_ARGUMENT"}', values: 0+500x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="RESOURCE_EXHAUSTED"}', values: 0+20x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="UNAUTHENTICATED"}', values: 0+5x30 }
      - { series: 'tactful_suggestions_unavailable_total{job="tactful"}', values: 7+0x30 }
      - { series: 'tactful_queued_texts{job="tactful", component="detox"}', values: 100+0x30 }
      - series: &fast tactful_call_seconds_bucket{job="tactful", component="gateway", method="Toxicity", le="1.0"}
        values: 0+98x30
      - series: &slow tactful_call_seconds_bucket{job="tactful", component="gateway", method="Toxicity", le="5.0"}
        values: 0+100x30
      - series: &all tactful_call_seconds_bucket{job="tactful", component="gateway", method="Toxicity", le="+Inf"}
        values: 0+100x30
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: [] }

  - name: Processes that are hung, unreachable or still loading
    interval: 1m
    input_series:
      - { series: 'up{job="tactful", component="gateway", instance="a"}', values: 1+0x30 }
      - { series: 'up{job="tactful", component="gateway", instance="b"}', values: 0+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="toxicity", service="one"}', values: 1+0x9 0+0x20 }
      - { series: 'tactful_model_up{job="tactful", component="toxicity", service="two"}', values: 1+0x30 }
      - { series: 'up{job="tactful", component="detox", instance="loading"}', values: _x5 1+0x25 }
      - { series: 'tactful_model_up{job="tactful", component="embedding"}', values: 1+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="fluency"}', values: 1+0x30 }
      - { series: 'tactful_model_up{job="tactful", component="detector"}', values: 1+0x30 }
    alert_rule_test:
      - { alertname: TactfulDown, eval_time: 11m }
      - alertname: TactfulDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: critical, component: toxicity }
            exp_annotations: { summary: "No toxicity process can serve, so callers get no verdicts." }
      - alertname: TactfulServiceDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: warning, component: detox }
            exp_annotations: { summary: No detox process can serve. }
      - alertname: TactfulReplicaDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: warning, component: gateway, instance: b }
            exp_annotations: { summary: The gateway process at b cannot serve. Read its log. }

  - name: Calls that fail or are refused, counted once, at the gateway
    interval: 1m
    input_series:
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="OK"}', values: 0+600x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="UNAVAILABLE"}', values: 0+60x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="INTERNAL"}', values: 0+40x30 }
      - { series: 'tactful_calls_total{job="tactful", component="toxicity", code="INTERNAL"}', values: 0+40x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="RESOURCE_EXHAUSTED"}', values: 0+200x30 }
      - { series: 'tactful_calls_total{job="tactful", component="gateway", code="UNAUTHENTICATED"}', values: 0+100x30 }
    alert_rule_test:
      - alertname: TactfulCallsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: 10% of calls fail through no fault of their callers. }
      - alertname: TactfulRefusingCalls
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, code: RESOURCE_EXHAUSTED }
            exp_annotations: { summary: 20% of calls meet a full queue or a key's rate limit. }
      - alertname: TactfulBadKeys
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, code: UNAUTHENTICATED }
            exp_annotations: { summary: Calls keep coming with a missing or wrong key. }

  - name: An overload
    interval: 1m
    input_series:
      - { series: 'tactful_suggestions_unavailable_total{job="tactful"}', values: 0+3x30 }
      - { series: 'tactful_queued_texts{job="tactful", component="detox"}', values: 6000+0x30 }
      - { series: 'tactful_queued_texts{job="tactful", component="fluency"}', values: 10+0x30 }
      - { series: *fast, values: 0+80x30 }
      - { series: *slow, values: 0+100x30 }
      - { series: *all, values: 0+100x30 }
    alert_rule_test:
      - alertname: TactfulSuggestionsUnavailable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Toxic texts get a verdict but no suggestion. Check detox, embedding and fluency.
      - alertname: TactfulSlowVerdicts
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: One verdict in twenty takes over a second. }
      - alertname: TactfulQueueBacklog
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, component: detox }
            exp_annotations: { summary: The detox queues stay over half full. Allow more replicas. }
