# Tested by tests/deploy/alerts_test.yaml.
groups:
  - name: pqsign
    rules:
      - alert: PqsignDown
        expr: up{job="pqsign"} == 0 or absent(up{job="pqsign"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The daemon cannot be scraped.

      # Over 10,000 signatures, 5% is more than five standard errors. The last hour shows a new
      # fault in a busy signer. The totals since the start show one in a quiet signer.
      - alert: PqsignAttemptsDrift
        expr: |
          abs(
            increase(pqsign_hedged_attempts_total[1h])
              / (increase(pqsign_hedged_signatures_total[1h]) >= 10000)
              / pqsign_sign_expected_attempts - 1
          ) >= 0.05
          or
          abs(
            pqsign_hedged_attempts_total
              / (pqsign_hedged_signatures_total >= 10000)
              / pqsign_sign_expected_attempts - 1
          ) >= 0.05
        labels: { severity: critical }
        annotations:
          summary: Attempts per signature are {{ $value | humanizePercentage }} from theory. Take this signer out of service.

      - alert: PqsignFaults
        expr: |
          sum without (method) (increase(pqsign_requests_total{code=~"INTERNAL|DATA_LOSS"}[15m])) > 0
          or
          sum without (method) (increase(pqsign_batch_items_total{code=~"INTERNAL|DATA_LOSS"}[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Requests failed with {{ $labels.code }}. Suspect the hardware or the key store.

      - alert: PqsignAuditFailing
        expr: pqsign_audit_healthy == 0
        labels: { severity: critical }
        annotations:
          summary: The audit log cannot be written, so nothing is signed. Its disk is full or stuck.

      - alert: PqsignAuditDiskLow
        expr: |
          pqsign_audit_free_bytes < 2^30
          or
          predict_linear(pqsign_audit_free_bytes[1h], 6 * 3600) < 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The audit log's disk has under 1 GiB or six hours left. Move closed segments away.

      - alert: PqsignAuditLogCut
        expr: resets(pqsign_audit_last_record[1d]) > 0
        labels: { severity: critical }
        annotations:
          summary: The audit log has fewer records than it had. Its tail was cut, or it was replaced.

      - alert: PqsignSealed
        expr: pqsign_sealed == 1
        labels: { severity: critical }
        annotations:
          summary: The daemon is sealed, and signs nothing until it is unsealed.

      # One restart of the database passes unremarked. Many short cuts do not, though each is within
      # the lease.
      - alert: PqsignDatabaseUnreliable
        expr: avg_over_time(pqsign_database_up[10m]) < 0.9
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: The replica was without its database for over a tenth of the last 10 minutes.

      - alert: PqsignLeaseExpired
        expr: pqsign_lease_remaining_seconds == 0
        labels: { severity: critical }
        annotations:
          summary: The replica has lost its database for longer than its lease, and signs nothing.

      - alert: PqsignReloadFailing
        expr: pqsign_reload_failing == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The daemon cannot load its {{ $labels.source }} anew, so the old settings are in force.

      - alert: PqsignSandboxMissing
        expr: pqsign_sandbox == 0
        labels: { severity: warning }
        annotations:
          summary: The daemon runs without {{ $labels.layer }}, which its system lacks.

      - alert: PqsignRefusingCalls
        expr: |
          sum without (method, code) (rate(pqsign_requests_total{code=~"RESOURCE_EXHAUSTED|UNAVAILABLE"}[5m]))
            / sum without (method, code) (rate(pqsign_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The daemon refuses {{ $value | humanizePercentage }} of calls, for overload, a failing disk or a lost database.

      - alert: PqsignSlowQueue
        expr: histogram_quantile(0.99, rate(pqsign_queue_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of operations wait more than 250 ms for a worker.

      - alert: PqsignKeyCacheMisses
        expr: |
          sum without (result) (rate(pqsign_cache_lookups_total{cache="stored_keys", result="miss"}[5m]))
            / (sum without (result) (rate(pqsign_cache_lookups_total{cache="stored_keys"}[5m])) > 10)
            > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Keys are loaded again for {{ $value | humanizePercentage }} of operations. Raise --key-cache-size.
