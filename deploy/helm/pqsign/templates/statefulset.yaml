{{- $name := include "pqsign.name" . }}
{{- $labels := include "pqsign.labels" . }}
{{- $leave := ternary (int .Values.leaveSeconds) 0 (not (empty .Values.database.host)) -}}
apiVersion: apps/v1
kind: StatefulSet
{{ include "pqsign.metadata" (list . "" nil) }}
spec:
  replicas: {{ int .Values.replicas }}
  serviceName: {{ $name }}-pods
  # Otherwise a sealed pod, which is not ready, would keep the next from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Retain, whenScaled: Retain }
  volumeClaimTemplates:
    - metadata:
        name: data
        labels: {{- $labels | nindent 10 }}
          # Kubernetes refuses to change this, so no upgrade can leave the keys behind.
          pqsign/store: {{ if .Values.database.host }}postgresql{{ else }}sqlite{{ end }}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote .Values.storage.size }} }
  template:
    metadata:
      labels: {{- merge (fromYaml $labels) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The last 10 are for the audit log's closing checkpoint.
      terminationGracePeriodSeconds: {{ add $leave (index .Values.settings "drain-seconds") 10 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        # Otherwise each start would open the daemon's private files to that group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: pqsignd
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [pqsignd]
          args: {{- include "pqsign.arguments" . | trim | nindent 12 }}
          env:
            # Leads `pqsign` to the socket.
            - { name: XDG_RUNTIME_DIR, value: /run }
            # The daemon would count the node's CPUs, whatever its share of them.
            - name: CPUS
              valueFrom:
                resourceFieldRef:
                  resource: {{ if (.Values.resources.limits).cpu }}limits{{ else }}requests{{ end }}.cpu
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - { name: grpc, containerPort: 8443 }
            - { name: metrics, containerPort: 9704 }
          startupProbe:
            exec: { command: [pqsign, health, --live, --timeout=4] }
            timeoutSeconds: 5
            periodSeconds: 2
            failureThreshold: 60
          # Slow to give up, since a restart may need the seal's holders.
          livenessProbe:
            exec: { command: [pqsign, health, --live, --timeout=9] }
            timeoutSeconds: 10
            periodSeconds: 20
            failureThreshold: 3
          readinessProbe:
            exec: { command: [pqsign, health, --timeout=4] }
            timeoutSeconds: 5
            periodSeconds: 5
            failureThreshold: 2
          {{- if $leave }}
          lifecycle:
            preStop:
              sleep: { seconds: {{ $leave }} }
          {{- end }}
          # A refusal to start then shows in `kubectl describe`.
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # None has a subPath, which would not follow changes to its Secret or ConfigMap.
          volumeMounts:
            # The daemon makes its folder inside, with a mode of its own and apart from lost+found.
            - { name: data, mountPath: /var/lib/pqsign }
            # Not /dev/shm, as in the image, which every container of a pod shares.
            - { name: run, mountPath: /run }
            - { name: tls, mountPath: /etc/pqsign/tls, readOnly: true }
            - { name: policy, mountPath: /etc/pqsign/policy, readOnly: true }
            {{- if .Values.seal.secret }}
            - { name: seal, mountPath: /etc/pqsign/seal, readOnly: true }
            {{- end }}
            {{- if .Values.database.host }}
            - { name: database-password, mountPath: /etc/pqsign/database-password, readOnly: true }
            - { name: database-authority, mountPath: /etc/pqsign/database-authority, readOnly: true }
            {{- end }}
      volumes:
        - name: run
          emptyDir: { medium: Memory, sizeLimit: 16Mi }
        - name: policy
          configMap: { name: {{ $name }}-policy }
        {{- include "pqsign.secretVolume" (list "tls" .Values.tls.secret
              (dict "ca.pem" "ca.crt" "server.pem" "tls.crt" "server-key.pem" "tls.key")) | nindent 8 }}
        {{- with .Values.seal.secret }}
        {{- include "pqsign.secretVolume" (list "seal" . (dict "seal.key" "seal.key")) | nindent 8 }}
        {{- end }}
        {{- if .Values.database.host }}
        {{- with .Values.database.password }}
        {{- include "pqsign.secretVolume" (list "database-password" .secret (dict "password" .key)) | nindent 8 }}
        {{- end }}
        {{- with .Values.database.authority }}
        {{- include "pqsign.secretVolume" (list "database-authority" .secret (dict "ca.pem" .key)) | nindent 8 }}
        {{- end }}
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
        {{- end }}
        {{- end }}
      {{- range $field, $value := pick .Values "nodeSelector" "tolerations" "priorityClassName"
            | merge (dict "imagePullSecrets" .Values.image.pullSecrets) }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
