apiVersion: 1
providers:
  - name: pqsign
    type: file
    options:
      path: /etc/grafana/dashboards
