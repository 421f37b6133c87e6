# For `kubectl debug --custom`: a container that shares the daemon's files, since the image has no tar.
securityContext:
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
volumeMounts:
  - { name: data, mountPath: /var/lib/pqsign }
  - { name: run, mountPath: /run }
