{{/* A value as text. Helm holds numbers as floats, and would print a million as 1e+06. */}}
{{- define "pqsign.text" -}}
{{- ternary . (toJson .) (kindIs "string" .) -}}
{{- end -}}

{{/* libpq's connection string. */}}
{{- define "pqsign.database" -}}
{{- $ours := dict "host" .host "port" .port "dbname" .name "user" .user
      "sslmode" "verify-full" "sslrootcert" "/etc/pqsign/database-authority/ca.pem" -}}
{{- $pairs := list -}}
{{- range $name, $_ := .parameters -}}
  {{- if or (hasKey $ours $name) (contains "password" $name) -}}
    {{- fail (printf "database.parameters.%s cannot be set: the chart sets it, from the other values of database" $name) -}}
  {{- end -}}
{{- end -}}
{{- range $name, $value := merge $ours (.parameters | default dict) -}}
  {{- $text := include "pqsign.text" $value | replace `\` `\\` | replace `'` `\'` -}}
  {{- $pairs = append $pairs (printf "%s='%s'" $name $text) -}}
{{- end -}}
{{- join " " $pairs -}}
{{- end -}}

{{/* The daemon's flags. Being in the pod's template, a change to them replaces the pods in turn. */}}
{{- define "pqsign.arguments" -}}
{{- $flags := dict
      "data-dir" "/var/lib/pqsign/data"
      "seal-key-file" "/etc/pqsign/seal/seal.key"
      "socket" "/run/pqsign/pqsignd.sock"
      "listen" "0.0.0.0:8443"
      "metrics-address" "0.0.0.0:9704"
      "tls-ca" "/etc/pqsign/tls/ca.pem"
      "tls-cert" "/etc/pqsign/tls/server.pem"
      "tls-key" "/etc/pqsign/tls/server-key.pem"
      "policy" "/etc/pqsign/policy/policy.yaml" -}}
{{- range $name, $value := .Values.settings -}}
  {{- if or (hasKey $flags $name) (hasPrefix "database" $name) -}}
    {{- fail (printf "settings.%s cannot be set: the chart sets it" $name) -}}
  {{- end -}}
  {{- $_ := set $flags $name $value -}}
{{- end -}}
{{- if .Values.database.host -}}
  {{- $_ := set $flags "database" (include "pqsign.database" .Values.database) -}}
  {{- $_ := set $flags "database-password-file" "/etc/pqsign/database-password/password" -}}
{{- end -}}
{{- range $name, $value := $flags }}
{{- /* Kubernetes expands $(NAME), and reads $$ as $. */}}
- {{ printf "--%s=%s" $name (include "pqsign.text" $value) | replace "$" "$$" | toJson }}
{{- end }}
{{- if not (hasKey $flags "workers") }}
- --workers=$(CPUS)
{{- end }}
{{- end -}}
