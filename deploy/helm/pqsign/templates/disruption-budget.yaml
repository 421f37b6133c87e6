apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "pqsign.metadata" (list . "" nil) }}
spec:
  maxUnavailable: 1
  # A sealed pod serves nobody, so it need not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "pqsign.labels" . | nindent 6 }}
