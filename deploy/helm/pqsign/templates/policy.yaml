# The daemon reloads these, so a change restarts no pod.
apiVersion: v1
kind: ConfigMap
{{ include "pqsign.metadata" (list . "-policy" nil) }}
data: {{- merge (dict "policy.yaml" .Values.policy) .Values.policyFiles | toYaml | nindent 2 }}
