{{- /* Renders nothing. It refuses values that would lose keys, or give pods that cannot work. */}}
{{- with .Values }}

{{- if not .image.repository }}
  {{- fail "set image.repository to where you pushed the image that deploy/Dockerfile builds" }}
{{- end }}
{{- if not .tls.secret }}
  {{- fail "set tls.secret to a Secret with tls.crt, tls.key and ca.crt" }}
{{- end }}
{{- if not (or .seal.secret .seal.byHand) }}
  {{- fail "set seal.secret to a Secret with seal.key. The chart makes none, since losing it loses every key" }}
{{- end }}
{{- if and .seal.secret .seal.byHand }}
  {{- fail "set only one of seal.secret and seal.byHand" }}
{{- end }}
{{- if hasKey .policyFiles "policy.yaml" }}
  {{- fail "policyFiles cannot hold policy.yaml: give its text as policy" }}
{{- end }}

{{- if .database.host }}
  {{- if not .database.password.secret }}
    {{- fail "set database.password.secret to a Secret with the password of database.user" }}
  {{- end }}
  {{- if not .database.authority.secret }}
    {{- fail "set database.authority.secret to a Secret with the authority of the database's certificate" }}
  {{- end }}
  {{- if and .networkPolicy.enabled (not .networkPolicy.database) }}
    {{- fail "set networkPolicy.database to the database's peers, or the pods cannot reach it" }}
  {{- end }}
{{- else if gt (int .replicas) 1 }}
  {{- fail "more than one replica needs database.host: with SQLite, each pod would have keys of its own" }}
{{- else if or .database.password.secret .database.authority.secret }}
  {{- fail "database has Secrets but no host, so the keys would go to SQLite: set database.host" }}
{{- end }}

{{- $policy := fromYaml .policy }}
{{- with $policy.Error }}
  {{- fail (printf "policy is not the YAML of a policy. Give it as --set-file policy=FILE (%s)" .) }}
{{- end }}
{{- if and .networkPolicy.enabled (not .networkPolicy.issuers) }}
  {{- $local := list }}
  {{- range $policy.issuers }}
    {{- if hasKey . "keys-file" }}{{ $local = append $local .url }}{{ end }}
  {{- end }}
  {{- range $policy.rules }}
    {{- if and .token (not (has .token.issuer $local)) }}
      {{- fail (printf "set networkPolicy.issuers, or the pods cannot fetch the keys of %s" .token.issuer) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- end }}
