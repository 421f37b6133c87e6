# docs/kubernetes.md says how to install this. The chart makes no Secret: it names yours.

image:
  # Required: where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # By default, the chart's appVersion. It may end in @sha256:DIGEST.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs a database.
replicas: 1

seal:
  # Required, unless byHand: a Secret with seal.key, the base64 of 32 random bytes.
  secret: ""
  # Set this in place of the Secret once the seal is a passphrase or shares.
  byHand: false

tls:
  # Required: a Secret with tls.crt, tls.key, and in ca.crt the authorities whose clients may call.
  secret: ""

# The text of the access policy: --set-file policy=policy.yaml. This one grants nothing.
policy: "rules: []"
# The text of each file that the policy names, by its name.
policyFiles: {}

# With no host, the keys are in SQLite, on the pod's volume.
database:
  # A name that the server's certificate holds, or several with commas between.
  host: ""
  port: 5432
  name: pqsign
  user: pqsign
  password: { secret: "", key: password }
  # The authority of the server's certificate.
  authority: { secret: "", key: ca.crt }
  # More of libpq's parameters, such as connect_timeout.
  parameters: {}

# Flags of pqsignd, without their dashes, but for the paths and addresses that the chart sets.
# By default, workers is the CPU limit, or with none the CPU request, rounded up.
settings:
  drain-seconds: 20

# With a database, how long a pod goes on serving once it has left the DNS records. It must outlast
# the 30 seconds for which both the cluster's DNS and gRPC keep an answer.
leaveSeconds: 35

# Each pod's volume, for its audit log. It outlives the pod and the release.
storage:
  size: 20Gi
  className: ""

resources:
  # A container whose memory request equals its limit is given no swap.
  requests: { cpu: 1, memory: 1Gi }
  limits: { memory: 1Gi }

# Each list holds NetworkPolicy peers. An empty one allows nobody.
networkPolicy:
  enabled: true
  callers:
    - podSelector: {}
  prometheus:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
  dns:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: kube-system }
      podSelector:
        matchLabels: { k8s-app: kube-dns }
  # Required with a database.
  database: []
  # Required if the daemon fetches a token issuer's keys.
  issuers: []
  issuerPorts: [443]

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # What your Prometheus selects them by.
  labels: {}
  # ConfigMaps, for Grafana's sidecar.
  dashboards: false
  dashboardLabels: { grafana_dashboard: "1" }

# These go into the pod as they are.
env: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
# By default, replicas prefer different nodes and zones.
topologySpreadConstraints: []
