# compose.yaml reads all that follows the line "spec:" as a rule file, so keep the spec last.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: tactful
spec:
  groups:
    - name: tactful
      rules:
        # A process may hold several models, and serves only while all of them do. One that shows none is loading.
        - record: instance:tactful_serving:min
          expr: |
            min by (component, instance) (tactful_model_up{job="tactful"})
            or min by (component, instance) (up{job="tactful", component="gateway"})
            or 0 * min by (component, instance) (up{job="tactful"})
        # A component with no process that can serve has no series here, even if it never started.
        - record: component:tactful_serving:count
          expr: count by (component) (instance:tactful_serving:min == 1)
        - record: code:tactful_gateway_calls:rate5m
          expr: sum by (code) (rate(tactful_calls_total{job="tactful", component="gateway"}[5m]))
        - record: code:tactful_gateway_calls:share5m
          expr: code:tactful_gateway_calls:rate5m / scalar(sum(code:tactful_gateway_calls:rate5m))

        - alert: TactfulDown
          expr: |
            absent(component:tactful_serving:count{component="gateway"})
            or absent(component:tactful_serving:count{component="toxicity"})
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: No {{ $labels.component }} process can serve, so callers get no verdicts.
        - alert: TactfulServiceDown
          expr: |
            absent(component:tactful_serving:count{component="embedding"})
            or absent(component:tactful_serving:count{component="fluency"})
            or absent(component:tactful_serving:count{component="detox"})
            or absent(component:tactful_serving:count{component="detector"})
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: No {{ $labels.component }} process can serve.
        - alert: TactfulReplicaDown
          expr: instance:tactful_serving:min == 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: The {{ $labels.component }} process at {{ $labels.instance }} cannot serve. Read its log.
        - alert: TactfulCallsFailing
          expr: |
            sum(code:tactful_gateway_calls:share5m{code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DEADLINE_EXCEEDED|FAILED_PRECONDITION"})
            > 0.02
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: "{{ $value | humanizePercentage }} of calls fail through no fault of their callers."
        - alert: TactfulRefusingCalls
          expr: code:tactful_gateway_calls:share5m{code="RESOURCE_EXHAUSTED"} > 0.05
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: "{{ $value | humanizePercentage }} of calls meet a full queue or a key's rate limit."
        - alert: TactfulBadKeys
          expr: code:tactful_gateway_calls:rate5m{code="UNAUTHENTICATED"} > 1
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Calls keep coming with a missing or wrong key.
        - alert: TactfulSuggestionsUnavailable
          expr: sum(rate(tactful_suggestions_unavailable_total{job="tactful"}[5m])) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: Toxic texts get a verdict but no suggestion. Check detox, embedding and fluency.
        - alert: TactfulSlowVerdicts
          expr: |
            histogram_quantile(0.95, sum by (le) (
              rate(tactful_call_seconds_bucket{job="tactful", component="gateway", method="Toxicity"}[5m])
            )) > 1
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: One verdict in twenty takes over a second.
        - alert: TactfulQueueBacklog
          # Half of the default max_queued_texts.
          expr: avg by (component) (avg_over_time(tactful_queued_texts{job="tactful"}[5m])) > 4096
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: The {{ $labels.component }} queues stay over half full. Allow more replicas.
