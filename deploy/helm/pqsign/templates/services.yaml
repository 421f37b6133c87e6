# For callers: a DNS record for each ready pod. One cluster address would tie a connection to one pod.
apiVersion: v1
kind: Service
{{ include "pqsign.metadata" (list . "" nil) }}
spec:
  clusterIP: None
  selector: {{- include "pqsign.labels" . | nindent 4 }}
  ports:
    - { name: grpc, port: 8443, targetPort: grpc }
---
# Names each pod, ready or not, so that a sealed one can be unsealed and scraped.
apiVersion: v1
kind: Service
{{ include "pqsign.metadata" (list . "-pods" (dict "app.kubernetes.io/component" "pods")) }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "pqsign.labels" . | nindent 4 }}
  ports:
    - { name: grpc, port: 8443, targetPort: grpc }
    - { name: metrics, port: 9704, targetPort: metrics }
