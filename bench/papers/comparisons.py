"""Our results beside the papers' tables."""

from __future__ import annotations

import statistics

from bench.papers import estimates, published, table
from bench.papers.probe import Probe
from bench.papers.published import (
    GAUSSIAN_2017,
    KEM_OPERATIONS,
    PAPER_2017,
    ROUND_3,
    SIGNATURE_OPERATIONS,
    SURVEY,
    TURBOSHAKE_STUDY,
    UNIFORM_2017,
)

SIGNATURES = ROUND_3 | UNIFORM_2017 | GAUSSIAN_2017
SECONDS_PER_SAVING = 0.15


def sizes(probe: Probe) -> None:
    stated = {
        name: {"public key": row.public_key, "signature": row.signature}
        for name, row in SIGNATURES.items()
    } | published.KYBER_SIZES
    kinds = ("public key", "signature", "private key", "ciphertext")
    table.show(
        f"Sizes in bytes, ours / paper's: {SURVEY} and {PAPER_2017}",
        ("scheme", *kinds),
        (
            (name, *(f"{probe.sizes[name][k]} / {row[k]}" if k in row else "" for k in kinds))
            for name, row in stated.items()
        ),
    )


def repetitions_and_lengths(probe: Probe) -> None:
    samples = {
        name: probe.ask("sample", name, 20_000 if name in ROUND_3 else 1_000) for name in SIGNATURES
    }

    def repetitions(name: str) -> tuple[object, ...]:
        attempts = samples[name]["attempts"]
        mean, margin = estimates.mean(attempts)
        stated = SIGNATURES[name].repetitions
        inside = "yes" if abs(stated - mean) <= margin else "no"
        return name, len(attempts), f"{mean:.2f} ± {margin:.2f}", stated, inside

    def lengths(name: str) -> tuple[object, ...]:
        sample = samples[name]["lengths"]
        stated = SIGNATURES[name].signature
        return (
            name,
            f"{statistics.fmean(sample):.1f}",
            f"{statistics.stdev(sample):.1f}",
            stated,
            f"{sum(length > stated for length in sample) / len(sample):.1%}",
        )

    table.show(
        "Mean repetitions: the same two papers",
        ("scheme", "signatures", "ours", "paper", "in our interval"),
        map(repetitions, SIGNATURES),
    )
    table.show(
        "Lengths of those Dilithium-G signatures. The paper has under 1% above its bound",
        ("scheme", "mean", "standard deviation", "paper's bound", "above it"),
        map(lengths, GAUSSIAN_2017),
    )


def memory(probe: Probe) -> None:
    backend = probe.backends[-1]

    def cell(name: str, operation: str, stated: int | None) -> str:
        stack, key = probe.ask("memory", backend, name, operation)
        return f"{stack} + {key} = {stack + key}" + (f" / {stated}" if stated else "")

    dilithium = {
        name + suffix: figures
        for name, figures in published.DILITHIUM_MEMORY.items()
        for suffix in ("", "-TurboSHAKE")
    }
    unstated = dict.fromkeys(UNIFORM_2017 | GAUSSIAN_2017, (None, None, None))
    for source, operations, stated in (
        (TURBOSHAKE_STUDY, SIGNATURE_OPERATIONS, dilithium | unstated),
        (SURVEY, KEM_OPERATIONS, published.KYBER_MEMORY),
    ):
        table.show(
            f"Peak bytes on {backend}, stack + key = ours / paper's: {source}",
            ("scheme", *operations),
            ((name, *map(cell, [name] * 3, operations, row)) for name, row in stated.items()),
        )


def _savings(
    probe: Probe,
    title: str,
    cycles: published.Figures,
    operations: tuple[str, ...],
    backends: list[str],
) -> None:
    rows = []
    for name, figures in cycles.items():
        if not (baseline := name.rpartition("-")[0]):
            continue
        for operation, after, before in zip(operations, figures, cycles[baseline], strict=True):
            ratios = (
                probe.ratio(backend, operation, name, baseline, SECONDS_PER_SAVING)
                for backend in backends
            )
            ours = (f"{1 - ratio:.0%} ± {100 * margin:.0f}" for ratio, margin in ratios)
            rows.append((name, operation, f"{1 - after / before:.0%}", *ours))
    table.show(title, ("scheme", "operation", "paper", *backends), rows)


def savings(probe: Probe) -> None:
    vector = probe.vector_backends
    title = f"Time saved by AES: {SURVEY}"
    _savings(probe, title, published.DILITHIUM_AES_CYCLES, SIGNATURE_OPERATIONS, vector)
    _savings(probe, title, published.KYBER_90S_CYCLES, KEM_OPERATIONS, vector)
    title = f"Time saved by TurboSHAKE: {TURBOSHAKE_STUDY}"
    _savings(probe, title, published.TURBOSHAKE_CYCLES, SIGNATURE_OPERATIONS, probe.backends)
