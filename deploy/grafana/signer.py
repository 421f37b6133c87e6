"""The dashboard that holds the signer's rejection sampling against theory."""

from __future__ import annotations

from grafana_foundation_sdk.builders.common import GraphThresholdsStyleConfig
from grafana_foundation_sdk.builders.dashboard import ThresholdsConfig
from grafana_foundation_sdk.models.common import GraphThresholdsStyleMode
from grafana_foundation_sdk.models.dashboard import Dashboard, Threshold, ThresholdsMode

from deploy.grafana.panels import board, graph, heat_map
from deploy.grafana.queries import active, rate, ratio, series, total

ALERT_DRIFT = 0.05


def _hedged_in_an_hour(what: str) -> str:
    return f"increase({series(f'hedged_{what}_total')}[1h])"


def dashboard() -> Dashboard:
    theory = series("sign_expected_attempts")
    signatures = _hedged_in_an_hour("signatures")
    in_use = active(total(series("hedged_signatures_total"), "algorithm"))
    allowed = [
        Threshold(color="red"),
        Threshold(value=-ALERT_DRIFT, color="green"),
        Threshold(value=ALERT_DRIFT, color="red"),
    ]
    return board(
        "signer",
        {
            "Attempts": [
                graph(
                    "Attempts per signature",
                    "Hedged signatures only, since a caller can choose a deterministic one's "
                    "attempts. Theory is by NIST's errata to FIPS 204.",
                    "short",
                    {
                        "{{algorithm}}": ratio(
                            rate("hedged_attempts_total", by="algorithm"),
                            rate("hedged_signatures_total", by="algorithm"),
                        ),
                        "{{algorithm}} in theory": f"max by (algorithm) ({theory}) and {in_use}",
                    },
                ).decimals(2),
                graph(
                    "Drift from theory, over an hour",
                    "Outside the lines, over 10,000 signatures or more, the signer is faulty. "
                    "Fewer can stray that far by chance.",
                    "percentunit",
                    {
                        "{{instance}} {{algorithm}}": (
                            f"{ratio(_hedged_in_an_hour('attempts'), signatures)} / {theory} - 1"
                        )
                    },
                )
                .axis_soft_min(-2 * ALERT_DRIFT)
                .axis_soft_max(2 * ALERT_DRIFT)
                .thresholds(ThresholdsConfig().mode(ThresholdsMode.ABSOLUTE).steps(allowed))
                .thresholds_style(
                    GraphThresholdsStyleConfig().mode(GraphThresholdsStyleMode.DASHED)
                ),
                graph(
                    "Hedged signatures, over an hour",
                    "The sample behind the drift.",
                    "short",
                    {"{{instance}} {{algorithm}}": active(signatures)},
                ),
            ],
            "Outcomes": [
                heat_map("Signatures by attempts", "Of all algorithms.", "short", "sign_attempts"),
                graph(
                    "Rejected attempts",
                    "By the first check that failed.",
                    "ops",
                    {
                        "{{algorithm}} {{reason}}": active(
                            rate("sign_rejections_total", by="algorithm, reason")
                        )
                    },
                ),
                graph(
                    "Verifications",
                    "An invalid signature is an answer, not an error.",
                    "ops",
                    {
                        "{{algorithm}} {{result}}": active(
                            rate("verifications_total", by="algorithm, result")
                        )
                    },
                ),
            ],
        },
    )
