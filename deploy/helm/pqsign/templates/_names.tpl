{{/* A StatefulSet's name must leave room for a revision's hash in a label of 63 bytes. */}}
{{- define "pqsign.name" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-pqsign") (contains "pqsign" .Release.Name) -}}
{{- if gt (len $name) 52 -}}
  {{- fail (printf "the name %s is over 52 characters: choose a shorter name for the release" $name) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{/* These never change, since selectors and volume claims cannot. */}}
{{- define "pqsign.labels" -}}
app.kubernetes.io/name: pqsign
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end -}}

{{/* Takes the top scope, a suffix for the name, and more labels. */}}
{{- define "pqsign.metadata" -}}
{{- $top := index . 0 -}}
metadata:
  name: {{ include "pqsign.name" $top }}{{ index . 1 }}
  namespace: {{ quote $top.Release.Namespace }}
  labels:
    {{- merge (include "pqsign.labels" $top | fromYaml) (index . 2 | default dict) | toYaml | nindent 4 }}
{{- end -}}
