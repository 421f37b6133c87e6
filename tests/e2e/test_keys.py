"""KeyService."""

import os
from typing import Any

import pytest

import oracle
from harness import Daemon, NewDaemon, all_keys, fails
from wrapping import import_key, wrapped

pytestmark = pytest.mark.each_store

SEED = bytes(range(32))


def test_key_gen_defaults(daemon: Daemon) -> None:
    key = daemon.api.KeyGen(name="team/release-1.0_a").key
    assert (key.name, key.algorithm, key.version) == ("team/release-1.0_a", "ML-DSA-65", 1)
    assert len(key.public_key) == 1952
    assert not key.allow_deterministic
    assert not key.imported
    assert daemon.api.GetKey(name=key.name).key == key
    assert daemon.api.GetKey(name=key.name, version=1).key == key
    assert daemon.api.KeyGen(name="other", algorithm="ml-dsa-65").key.public_key != key.public_key


def test_a_name_in_use_keeps_its_key(daemon: Daemon) -> None:
    key = daemon.api.KeyGen(name="a").key
    with fails("ALREADY_EXISTS", '"a" already exists'):
        daemon.api.KeyGen(name="a", algorithm="ML-DSA-44")
    with fails("ALREADY_EXISTS", '"a" already exists'):
        import_key(daemon.api, name="a", algorithm="ML-DSA-65", seed=SEED)
    assert daemon.api.GetKey(name="a").key == key
    assert daemon.api.KeyGen(name="A").key.public_key != key.public_key


def test_one_of_many_racing_creations_wins(daemon: Daemon) -> None:
    calls = [daemon.api.begin("KeyGen", name=f"k{i % 3}") for i in range(90)]
    winners = [call.result().key for call in calls if call.code().name == "OK"]
    assert sorted(winners, key=lambda key: key.name) == list(all_keys(daemon.api))
    assert [call.code().name for call in calls].count("ALREADY_EXISTS") == 87


def test_bad_names(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="n" * 128)
    for name, cause in [
        ("", "empty"),
        ("n" * 129, "129 bytes; the limit is 128"),
        ("n" * 100_000, "the limit is 128"),
        ("../a", "must start with"),
        ("-a", "must start with"),
        ("a b", "must start with"),
        ("a'; DROP TABLE keys; --", "must start with"),
        ("a\nb\0", r'"a\\nb\\x00"'),
        ("clé", r'"cl\\xc3\\xa9"'),
    ]:
        for method in ("KeyGen", "GetKey"):
            with fails("INVALID_ARGUMENT", cause):
                getattr(daemon.api, method)(name=name)
    assert len(daemon.api.ListKeys().keys) == 1


def test_unknown_algorithms_keys_and_versions(daemon: Daemon) -> None:
    for algorithm in ("ML-DSA-66", "é" * 100_000):
        with fails("INVALID_ARGUMENT", "unknown algorithm .* ML-DSA-44, ML-DSA-65"):
            daemon.api.KeyGen(name="a", algorithm=algorithm)
    with fails("NOT_FOUND", 'no key named "a"'):
        daemon.api.GetKey(name="a")
    daemon.api.KeyGen(name="a")
    with fails("NOT_FOUND", "no version 2"):
        daemon.api.GetKey(name="a", version=2)


@pytest.mark.parametrize("algorithm", oracle.ALGORITHMS)
def test_both_forms_of_import_give_one_key(daemon: Daemon, algorithm: str) -> None:
    long_form = oracle.long_form(algorithm, SEED)
    pem = oracle.public_key_pem(algorithm, SEED)
    forms: dict[str, dict[str, bytes]] = {
        "seed": {"seed": SEED},
        "long": {"private_key": long_form},
    }
    for name, form in forms.items():
        key = import_key(
            daemon.api, name=name, algorithm=algorithm, allow_deterministic=True, **form
        )
        assert (key.public_key_pem, key.imported) == (pem, True)

    daemon.stop()
    daemon.start()
    [signature] = {
        daemon.api.Sign(key=n, message=b"m", deterministic=True).signature for n in forms
    }
    assert oracle.verifies(pem, b"m", signature)


def test_bad_imports_store_nothing(daemon: Daemon) -> None:
    long_form = oracle.long_form("ML-DSA-65", SEED)
    cases: list[tuple[dict[str, Any], str]] = [
        ({"seed": SEED, "algorithm": ""}, "must name its algorithm"),
        ({"seed": SEED[:31]}, "seed.*32"),
        ({"seed": os.urandom(20_000)}, "seed.*32"),
        ({"private_key": long_form, "algorithm": "ML-DSA-44"}, "2560"),
        ({"private_key": long_form[:-1] + bytes([long_form[-1] ^ 1])}, "t0"),
        ({"private_key": SEED, "algorithm": "X-Wing"}, "other than its seed"),
    ]
    for fields, cause in cases:
        with fails("INVALID_ARGUMENT", cause):
            import_key(daemon.api, **{"name": "a", "algorithm": "ML-DSA-65"} | fields)
    with fails("INVALID_ARGUMENT", "nothing to import"):
        daemon.api.ImportKey(name="a", algorithm="ML-DSA-65")
    assert not daemon.api.ListKeys().keys


def test_a_wrapped_key_opens_only_on_its_terms(daemon: Daemon, new_daemon: NewDaemon) -> None:
    terms = {"name": "a", "algorithm": "ML-DSA-65", "verify_after_sign": True, "context": b"c"}
    request = wrapped(daemon.api, seed=SEED, **terms)
    changes: list[dict[str, Any]] = [
        {"name": "b"},
        {"algorithm": "Dilithium3", "context": None},
        {"algorithm": "ML-DSA-44"},
        {"allow_deterministic": True},
        {"verify_after_sign": False},
        {"context": b""},
        {"context": None},
        {"wrapped_seed": request["wrapped_seed"][::-1]},
    ]
    for change in changes:
        with fails("INVALID_ARGUMENT", "does not unwrap"):
            daemon.api.ImportKey(**request | change)
    with fails("INVALID_ARGUMENT", "does not unwrap"):
        new_daemon().start().api.ImportKey(**request)
    daemon.stop()
    key = daemon.start().api.ImportKey(**request).key
    assert key.public_key_pem == oracle.public_key_pem("ML-DSA-65", SEED)


def test_paging(daemon: Daemon) -> None:
    assert not daemon.api.ListKeys().next_page_token
    names = sorted(f"k{i}" for i in range(504))
    for call in [daemon.api.begin("KeyGen", name=n, algorithm="ML-DSA-87") for n in names]:
        call.result()

    assert [key.name for key in daemon.api.ListKeys().keys] == names[:100]
    first = daemon.api.ListKeys(page_size=2**31 - 1)
    assert [key.name for key in first.keys] == names[:500]
    daemon.api.KeyGen(name="a-key-before-the-token")
    last = daemon.api.ListKeys(page_size=4, page_token=first.next_page_token)
    assert ([key.name for key in last.keys], last.next_page_token) == (names[500:], "")

    with fails("INVALID_ARGUMENT", "page_size is negative"):
        daemon.api.ListKeys(page_size=-1)
    for token in ("k1", "!!!", "YWZ0ZXI6"):
        with fails("INVALID_ARGUMENT", "page_token"):
            daemon.api.ListKeys(page_token=token)
