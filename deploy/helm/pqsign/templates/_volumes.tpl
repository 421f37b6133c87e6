{{/*
Takes the volume's name, the Secret's, and the Secret's key for each file. No other key is mounted,
such as an authority's private one. The files are root's, so the daemon reads them by its group.
*/}}
{{- define "pqsign.secretVolume" -}}
- name: {{ index . 0 }}
  secret:
    secretName: {{ index . 1 | quote }}
    defaultMode: 288 # 0440
    items:
      {{- range $path, $key := index . 2 }}
      - { path: {{ $path }}, key: {{ quote $key }} }
      {{- end }}
{{- end -}}
