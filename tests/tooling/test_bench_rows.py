"""The core benchmark's arithmetic, on made-up times."""

from bench.core.cases import CASES
from bench.core.measure import Entry
from bench.core.rows import Target, summarise


def peers(operation, aws_lc, circl, openssl):
    rounds = {"aws-lc-rs": aws_lc, "CIRCL": circl, "OpenSSL": openssl}
    return {Entry(name, operation): times for name, times in rounds.items()}


def test_speedup_is_paired_by_round_and_over_the_fastest_peer():
    # The machine halves its speed in the second round, and stalls our turn in the third.
    times = peers("sign", [40, 80, 40], [30, 60, 30], [90, 180, 90])
    times[Entry("avx2", "sign")] = [10, 20, 500]
    row = summarise(CASES["sign"], "ML-DSA-65", "avx2", times)
    assert (row.speedup, row.against, row.speedup_over_openssl) == (3, "CIRCL", 9)
    assert row.targets == [Target("fastest peer", 2.3, True), Target("OpenSSL", 10, False)]


def test_cold_verification_is_over_aws_lc_even_when_another_peer_is_faster():
    times = peers("verify-cold", [20], [15], [90]) | {Entry("avx512", "verify-cold"): [10]}
    row = summarise(CASES["verify-cold"], "ML-DSA-44", "avx512", times)
    assert (row.speedup, row.targets) == (2, [Target("aws-lc-rs", 2.2, False)])


def test_many_keys_are_compared_with_one_key_on_the_same_back_end():
    times = {Entry("avx2", "sign"): [10], Entry("avx2", "sign-1000-keys"): [25]}
    row = summarise(CASES["sign-1000-keys"], "ML-DSA-65", "avx2", times)
    assert (row.speedup, row.targets) == (0.4, [Target("one key", 0.5, False)])
