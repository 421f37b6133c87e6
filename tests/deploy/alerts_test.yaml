# For `promtool test rules`. In each test, only the series that exp_alerts names may fire.
rule_files:
  - ../../deploy/prometheus/alerts.yaml

tests:
  - name: a daemon that stays down, but not one that restarts
    interval: 1m
    input_series:
      - { series: 'up{job="pqsign", instance="down"}', values: 1 0 0 }
      - { series: 'up{job="pqsign", instance="restarted"}', values: 1 0 1 }
      - { series: 'up{job="other", instance="other"}', values: 0 0 0 }
    alert_rule_test:
      - { alertname: PqsignDown, eval_time: 1m }
      - alertname: PqsignDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, job: pqsign, instance: down }
            exp_annotations: &down { summary: The daemon cannot be scraped. }

  - name: no daemon at all
    interval: 1m
    alert_rule_test:
      - alertname: PqsignDown
        eval_time: 2m
        exp_alerts:
          - { exp_labels: { severity: critical, job: pqsign }, exp_annotations: *down }

  - name: drift of 5.1% either way, but not of 4.9%
    interval: 1m
    input_series:
      - { series: 'pqsign_sign_expected_attempts{algorithm="over"}', values: 5+0x10 }
      - { series: 'pqsign_hedged_signatures_total{algorithm="over"}', values: 0+1000x10 }
      - { series: 'pqsign_hedged_attempts_total{algorithm="over"}', values: 0+5255x10 }
      - { series: 'pqsign_sign_expected_attempts{algorithm="under"}', values: 4+0x10 }
      - { series: 'pqsign_hedged_signatures_total{algorithm="under"}', values: 0+1000x10 }
      - { series: 'pqsign_hedged_attempts_total{algorithm="under"}', values: 0+3796x10 }
      - { series: 'pqsign_sign_expected_attempts{algorithm="nearly over"}', values: 5+0x10 }
      - { series: 'pqsign_hedged_signatures_total{algorithm="nearly over"}', values: 0+1000x10 }
      - { series: 'pqsign_hedged_attempts_total{algorithm="nearly over"}', values: 0+5245x10 }
      - { series: 'pqsign_sign_expected_attempts{algorithm="nearly under"}', values: 4+0x10 }
      - { series: 'pqsign_hedged_signatures_total{algorithm="nearly under"}', values: 0+1000x10 }
      - { series: 'pqsign_hedged_attempts_total{algorithm="nearly under"}', values: 0+3804x10 }
      - { series: 'pqsign_sign_expected_attempts{algorithm="too few"}', values: 5+0x10 }
      - { series: 'pqsign_hedged_signatures_total{algorithm="too few"}', values: 0+999x10 }
      - { series: 'pqsign_hedged_attempts_total{algorithm="too few"}', values: 0+999x10 }
      - { series: 'pqsign_sign_expected_attempts{algorithm="idle"}', values: 5+0x10 }
      - { series: 'pqsign_hedged_signatures_total{algorithm="idle"}', values: 0+0x10 }
      - { series: 'pqsign_hedged_attempts_total{algorithm="idle"}', values: 0+0x10 }
    alert_rule_test:
      - { alertname: PqsignAttemptsDrift, eval_time: 9m } # 9,000 signatures.
      - alertname: PqsignAttemptsDrift
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, algorithm: over }
            exp_annotations: &drift
              summary: Attempts per signature are 5.1% from theory. Take this signer out of service.
          - { exp_labels: { severity: critical, algorithm: under }, exp_annotations: *drift }

  - name: a new fault after a long good record, and a quiet signer, but not a restart
    interval: 1m
    input_series:
      - { series: 'pqsign_sign_expected_attempts{instance="new fault"}', values: 5+0x200 }
      - { series: 'pqsign_hedged_signatures_total{instance="new fault"}', values: 1000000+1000x200 }
      - { series: 'pqsign_hedged_attempts_total{instance="new fault"}', values: 5000000+5255x200 }
      - { series: 'pqsign_sign_expected_attempts{instance="quiet"}', values: 10+0x200 }
      - { series: 'pqsign_hedged_signatures_total{instance="quiet"}', values: 0+100x200 }
      - { series: 'pqsign_hedged_attempts_total{instance="quiet"}', values: 0+1051x200 }
      - { series: 'pqsign_sign_expected_attempts{instance="restarted"}', values: 5+0x200 }
      - { series: 'pqsign_hedged_signatures_total{instance="restarted"}', values: 0+1000x180 0+1000x19 }
      - { series: 'pqsign_hedged_attempts_total{instance="restarted"}', values: 0+5000x180 0+5000x19 }
    alert_rule_test:
      - alertname: PqsignAttemptsDrift
        eval_time: 200m
        exp_alerts:
          - { exp_labels: { severity: critical, instance: new fault }, exp_annotations: *drift }
          - { exp_labels: { severity: critical, instance: quiet }, exp_annotations: *drift }

  - name: one fault in a call or a batch, but not a caller's mistake
    interval: 1m
    input_series:
      - { series: 'pqsign_requests_total{method="Sign", code="INTERNAL"}', values: 0 0 1+0x20 }
      - { series: 'pqsign_batch_items_total{method="BatchSign", code="DATA_LOSS"}', values: 0 0 1+0x20 }
      - { series: 'pqsign_requests_total{method="Sign", code="NOT_FOUND"}', values: 0+100x22 }
    alert_rule_test:
      - { alertname: PqsignFaults, eval_time: 1m }
      - alertname: PqsignFaults
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, code: INTERNAL }
            exp_annotations:
              summary: Requests failed with INTERNAL. Suspect the hardware or the key store.
          - exp_labels: { severity: critical, code: DATA_LOSS }
            exp_annotations:
              summary: Requests failed with DATA_LOSS. Suspect the hardware or the key store.
      - { alertname: PqsignFaults, eval_time: 20m }

  - name: 2% of calls refused, but not 0.5%
    interval: 1m
    input_series:
      - { series: 'pqsign_requests_total{instance="full", code="OK"}', values: 0+980x10 }
      - { series: 'pqsign_requests_total{instance="full", code="RESOURCE_EXHAUSTED"}', values: 0+20x10 }
      - { series: 'pqsign_requests_total{instance="busy", code="NOT_FOUND"}', values: 0+995x10 }
      - { series: 'pqsign_requests_total{instance="busy", code="RESOURCE_EXHAUSTED"}', values: 0+5x10 }
    alert_rule_test:
      - { alertname: PqsignRefusingCalls, eval_time: 4m }
      - alertname: PqsignRefusingCalls
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: full }
            exp_annotations:
              summary: The daemon refuses 2% of calls, for overload, a failing disk or a lost database.

  - name: 2% of operations waiting long, but not 0.5%
    interval: 1m
    input_series:
      - { series: 'pqsign_queue_duration_seconds_bucket{instance="slow", le="0.25"}', values: 0+980x15 }
      - { series: 'pqsign_queue_duration_seconds_bucket{instance="slow", le="1"}', values: 0+1000x15 }
      - { series: 'pqsign_queue_duration_seconds_bucket{instance="slow", le="+Inf"}', values: 0+1000x15 }
      - { series: 'pqsign_queue_duration_seconds_bucket{instance="fast", le="0.25"}', values: 0+995x15 }
      - { series: 'pqsign_queue_duration_seconds_bucket{instance="fast", le="1"}', values: 0+1000x15 }
      - { series: 'pqsign_queue_duration_seconds_bucket{instance="fast", le="+Inf"}', values: 0+1000x15 }
    alert_rule_test:
      - { alertname: PqsignSlowQueue, eval_time: 9m }
      - alertname: PqsignSlowQueue
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, instance: slow }
            exp_annotations: { summary: Over 1% of operations wait more than 250 ms for a worker. }

  - name: a cache that is too small, but not one that mostly hits or is hardly used
    interval: 1m
    input_series:
      - { series: 'pqsign_cache_lookups_total{instance="small", cache="stored_keys", result="hit"}', values: 0+750x20 }
      - { series: 'pqsign_cache_lookups_total{instance="small", cache="stored_keys", result="miss"}', values: 0+250x20 }
      - { series: 'pqsign_cache_lookups_total{instance="large", cache="stored_keys", result="hit"}', values: 0+850x20 }
      - { series: 'pqsign_cache_lookups_total{instance="large", cache="stored_keys", result="miss"}', values: 0+150x20 }
      - { series: 'pqsign_cache_lookups_total{instance="quiet", cache="stored_keys", result="miss"}', values: 0+5x20 }
    alert_rule_test:
      - { alertname: PqsignKeyCacheMisses, eval_time: 14m }
      - alertname: PqsignKeyCacheMisses
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: small, cache: stored_keys }
            exp_annotations:
              summary: Keys are loaded again for 25% of operations. Raise --key-cache-size.

  - name: an audit log that fails, and then recovers
    interval: 1m
    input_series:
      - { series: 'pqsign_audit_healthy{instance="a"}', values: 1 0 1 }
    alert_rule_test:
      - { alertname: PqsignAuditFailing, eval_time: 2m }
      - alertname: PqsignAuditFailing
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: The audit log cannot be written, so nothing is signed. Its disk is full or stuck.

  - name: an audit disk that is nearly full or fills fast, but not one that fills slowly
    interval: 1m
    input_series:
      - { series: 'pqsign_audit_free_bytes{instance="low"}', values: 1000000000+0x20 }
      - { series: 'pqsign_audit_free_bytes{instance="fast"}', values: 300000000000-1000000000x20 }
      - { series: 'pqsign_audit_free_bytes{instance="slow"}', values: 400000000000-1000000000x20 }
    alert_rule_test:
      - { alertname: PqsignAuditDiskLow, eval_time: 9m }
      - alertname: PqsignAuditDiskLow
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: low }
            exp_annotations: &low
              summary: The audit log's disk has under 1 GiB or six hours left. Move closed segments away.
          - { exp_labels: { severity: warning, instance: fast }, exp_annotations: *low }

  - name: an audit log that comes back shorter, but not one that goes on after a restart
    interval: 1m
    input_series:
      - { series: 'pqsign_audit_last_record{instance="cut"}', values: 50 90 _ 70 }
      - { series: 'pqsign_audit_last_record{instance="whole"}', values: 50 90 _ 95 }
    alert_rule_test:
      - { alertname: PqsignAuditLogCut, eval_time: 2m }
      - alertname: PqsignAuditLogCut
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, instance: cut }
            exp_annotations:
              summary: The audit log has fewer records than it had. Its tail was cut, or it was replaced.

  - name: a daemon that is sealed
    interval: 1m
    input_series:
      - { series: pqsign_sealed, values: 0 1 }
    alert_rule_test:
      - { alertname: PqsignSealed, eval_time: 0m }
      - alertname: PqsignSealed
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The daemon is sealed, and signs nothing until it is unsealed.

  - name: a database that stays away or comes and goes, but not one that restarts
    interval: 15s
    input_series:
      - { series: 'pqsign_database_up{instance="cut off"}', values: 1x40 0x19 }
      - { series: 'pqsign_database_up{instance="flapping"}', values: 1x40 0 1 0 1 0 1 0 1 0 1 0 1x8 }
      - { series: 'pqsign_database_up{instance="restart"}', values: 1x40 0 0 1x17 }
    alert_rule_test:
      - { alertname: PqsignDatabaseUnreliable, eval_time: 11m }
      - alertname: PqsignDatabaseUnreliable
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, instance: cut off }
            exp_annotations: &unreliable
              summary: The replica was without its database for over a tenth of the last 10 minutes.
          - { exp_labels: { severity: warning, instance: flapping }, exp_annotations: *unreliable }

  - name: a lease that runs out and is renewed, but not one that runs low
    interval: 1m
    input_series:
      - { series: 'pqsign_lease_remaining_seconds{instance="out"}', values: 30 0 30 }
      - { series: 'pqsign_lease_remaining_seconds{instance="low"}', values: 30 0.5 30 }
    alert_rule_test:
      - { alertname: PqsignLeaseExpired, eval_time: 2m }
      - alertname: PqsignLeaseExpired
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, instance: out }
            exp_annotations:
              summary: The replica has lost its database for longer than its lease, and signs nothing.

  - name: a layer of the sandbox that goes missing
    interval: 1m
    input_series:
      - { series: 'pqsign_sandbox{layer="landlock"}', values: 1 0 }
      - { series: 'pqsign_sandbox{layer="seccomp"}', values: 1 1 }
    alert_rule_test:
      - { alertname: PqsignSandboxMissing, eval_time: 0m }
      - alertname: PqsignSandboxMissing
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, layer: landlock }
            exp_annotations:
              summary: The daemon runs without landlock, which its system lacks.

  - name: a policy that stays bad, but not an issuer that is briefly away
    interval: 1m
    input_series:
      - { series: 'pqsign_reload_failing{source="policy"}', values: 1x10 }
      - { series: 'pqsign_reload_failing{source="issuer"}', values: 1x5 0x4 }
    alert_rule_test:
      - { alertname: PqsignReloadFailing, eval_time: 9m }
      - alertname: PqsignReloadFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, source: policy }
            exp_annotations:
              summary: The daemon cannot load its policy anew, so the old settings are in force.
