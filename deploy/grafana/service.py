"""The dashboard of traffic, latency and saturation."""

from __future__ import annotations

from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.panels import board, figure, graph, heat_map, percentiles
from deploy.grafana.queries import active, mean, rate, ratio, series, total


def dashboard() -> Dashboard:
    failed = 'code!="OK"'
    return board(
        "service",
        {
            "Now": [
                figure("Signatures", "Made each second.", "ops", rate("sign_attempts_count")),
                figure(
                    "Failed calls",
                    "The share of calls with any code but OK, callers' mistakes included.",
                    "percentunit",
                    ratio(rate("requests_total", failed), rate("requests_total")),
                ),
                figure(
                    "Locked memory",
                    "The arena and the stacks, of the daemon that locks most.",
                    "bytes",
                    f"max({series('locked_bytes')})",
                ),
                figure(
                    "Build",
                    "Each version and back end that is running.",
                    "none",
                    total(series("build_info"), "version, backend"),
                    "{{version}} {{backend}}",
                ),
            ],
            "Traffic": [
                graph(
                    "Calls",
                    "By method and gRPC code. A batch is one call.",
                    "reqps",
                    {"{{method}} {{code}}": active(rate("requests_total", by="method, code"))},
                ),
                graph(
                    "Batch items",
                    "By outcome. A batch is OK even if its items fail.",
                    "ops",
                    {"{{method}} {{code}}": active(rate("batch_items_total", by="method, code"))},
                ),
                graph(
                    "Mean batch and turn size",
                    "A turn is what a worker takes at once. Larger ones fill more vector lanes.",
                    "short",
                    {"{{method}}": mean("batch_size", "method"), "turn": mean("turn_size")},
                ),
            ],
            "Latency": [
                percentiles(
                    "Whole call",
                    "From a call's arrival until its reply is handed to gRPC.",
                    "request_duration_seconds",
                    "method",
                ),
                percentiles(
                    "In the queue", "How long each operation waited.", "queue_duration_seconds"
                ),
                percentiles("Computing", "How long each turn took.", "compute_duration_seconds"),
                heat_map("Calls by latency", "Of all methods.", "s", "request_duration_seconds"),
                heat_map(
                    "Signatures by latency",
                    "From joining the queue to a finished signature.",
                    "s",
                    "sign_duration_seconds",
                ),
                percentiles(
                    "Signature",
                    "From joining the queue to a finished signature.",
                    "sign_duration_seconds",
                    "algorithm",
                ),
            ],
            "Saturation": [
                graph(
                    "Busy workers",
                    "Threads that load keys count as busy too, so this can pass the number.",
                    "short",
                    {
                        "busy": rate("compute_duration_seconds_sum"),
                        "workers": total(series("workers")),
                    },
                ),
                graph(
                    "Queue depth",
                    "Operations waiting at the moment of the scrape.",
                    "short",
                    {"{{queue}}": total(series("queue_depth"), "queue")},
                ),
                graph(
                    "Lane budget in use",
                    "On the fullest daemon. One connection is refused at about half.",
                    "percentunit",
                    {
                        "{{lane}}": "max by (lane) "
                        f"({series('pending_bytes')} / {series('pending_limit_bytes')})"
                    },
                ),
                graph(
                    "Work shed",
                    "Calls refused, and operations whose call had expired or been cancelled.",
                    "ops",
                    {
                        "refused": rate("requests_total", 'code="RESOURCE_EXHAUSTED"'),
                        "dropped": rate("dropped_operations_total"),
                    },
                ),
                graph(
                    "Cache hits",
                    "A miss expands the key again. If many miss, raise the cache's size.",
                    "percentunit",
                    {
                        "{{cache}}": ratio(
                            rate("cache_lookups_total", 'result="hit"', by="cache"),
                            rate("cache_lookups_total", by="cache"),
                        )
                    },
                ),
                graph(
                    "Cached keys",
                    "Expanded keys in each cache.",
                    "short",
                    {"{{cache}}": total(series("cache_entries"), "cache")},
                ),
            ],
            "Replicas": [
                graph(
                    "Signatures by daemon",
                    "Callers that balance their calls make these even.",
                    "ops",
                    {"{{instance}}": rate("sign_attempts_count", by="instance")},
                ).span(12),
                graph(
                    "Lease",
                    "It falls while a replica cannot reach the database, and at zero the replica "
                    "stops signing. A daemon on SQLite has none.",
                    "s",
                    {"{{instance}}": series("lease_remaining_seconds")},
                ).span(12),
            ],
            "Audit log": [
                graph(
                    "Free space",
                    "On the log's disk. When it runs out, nothing is signed.",
                    "bytes",
                    {"{{instance}}": series("audit_free_bytes")},
                ),
                percentiles(
                    "Commit",
                    "Chaining, writing and syncing. Every signature waits for one.",
                    "audit_commit_duration_seconds",
                ),
                graph(
                    "Records per sync",
                    "Calls that arrive during one sync share the next.",
                    "short",
                    {"mean": mean("audit_commit_size")},
                ),
            ],
        },
    )
