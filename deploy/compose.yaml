# The daemon, Prometheus and Grafana: see docs/deployment.md.
name: pqsign

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile
  args: [BASE_IMAGE, PQSIGN_COMMIT]

services:
  certificates:
    <<: *confined
    build: { <<: *build, target: certificates }
    command: [--host, pqsignd]
    network_mode: none
    volumes:
      - server-tls:/tls/server
      - client-tls:/tls/client

  pqsignd:
    <<: *confined
    build: { <<: *build, target: pqsign }
    command: [pqsignd, --listen, "0.0.0.0:8443", --metrics-address, "0.0.0.0:9704"]
    depends_on:
      certificates: { condition: service_completed_successfully }
    ports: ["127.0.0.1:8443:8443"]
    restart: unless-stopped
    # Longer than the 20 s that the daemon gives calls to finish.
    stop_grace_period: 30s
    ulimits:
      # An engine's default can be 64 KiB, which is too little. This is Linux's usual limit, so a
      # rootless engine can grant it too. Within it, locking needs no capability.
      memlock: { soft: 8388608, hard: 8388608 }
    volumes:
      - data:/var/lib/pqsign/data
      - seal:/var/lib/pqsign/seal
      - server-tls:/etc/pqsign/tls:ro

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.3.1
    environment:
      # There is no account, and so no password. Whoever reaches the port may look, but not edit.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/service.json
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped
    tmpfs: [/tmp]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

  # It leaves keys named load-* in the daemon.
  load:
    <<: *confined
    profiles: [load]
    build: { <<: *build, target: pqsign }
    command:
      - pqsign-load
      - --address=pqsignd:8443
      - --operation=sign=9,verify=1
      - --keys=4
      - --batch=8
      - --rate=100
      - --duration=${LOAD_SECONDS:-600}
    depends_on:
      pqsignd: { condition: service_healthy }
    healthcheck: { disable: true }
    volumes:
      - client-tls:/etc/pqsign/tls:ro

volumes:
  data:
  seal:
  server-tls:
  client-tls:
  prometheus:
  grafana:
