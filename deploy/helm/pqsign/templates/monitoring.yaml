{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "pqsign.metadata" (list . "" $monitoring.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "pqsign.labels" . | nindent 6 }}
      app.kubernetes.io/component: pods
  endpoints:
    - port: metrics
      interval: 15s
      relabelings:
        # The job that the alerts expect.
        - { action: replace, targetLabel: job, replacement: pqsign }
        # A pod's address changes when it is replaced, but its name stays with its audit log.
        - action: replace
          targetLabel: instance
          sourceLabels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
          separator: /
{{- end }}

{{- /* files/ holds links to deploy/prometheus and deploy/grafana. They are not read as templates. */}}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "pqsign.metadata" (list . "" $monitoring.labels) }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}

{{- if $monitoring.dashboards }}
{{- range $path, $content := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
{{ include "pqsign.metadata" (list $ (print "-dashboard-" (base $path | trimSuffix ".json")) $monitoring.dashboardLabels) }}
# Grafana's sidecar puts every chart's files in one folder.
data: {{- dict (print "pqsign-" (base $path)) (toString $content) | toYaml | nindent 2 }}
{{- end }}
{{- end }}
