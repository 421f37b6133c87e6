{{- $peers := .Values.networkPolicy }}
{{- if $peers.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "pqsign.metadata" (list . "" nil) }}
spec:
  podSelector:
    matchLabels: {{- include "pqsign.labels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # A rule with no peers would allow everyone, so it is left out.
  ingress:
    {{- with $peers.callers }}
    - from: {{ toJson . }}
      ports: [{ port: 8443 }]
    {{- end }}
    {{- with $peers.prometheus }}
    - from: {{ toJson . }}
      ports: [{ port: 9704 }]
    {{- end }}
  egress:
    {{- with $peers.dns }}
    - to: {{ toJson . }}
      ports: [{ port: 53, protocol: UDP }, { port: 53 }]
    {{- end }}
    {{- if .Values.database.host }}
    - to: {{ toJson $peers.database }}
      ports: [{ port: {{ int .Values.database.port }} }]
    {{- end }}
    {{- with $peers.issuers }}
    - to: {{ toJson . }}
      ports:
        {{- range $peers.issuerPorts }}
        - port: {{ int . }}
        {{- end }}
    {{- end }}
{{- end }}
