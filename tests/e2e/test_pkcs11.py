"""The PKCS #11 module as an application sees it: python-pkcs11, pkcs11-tool and raw calls."""

import base64
import ctypes
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
from ctypes import byref, c_ulong

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

import manual
import oracle
from api import TIMEOUT_SECONDS
from cryptoki import CK, Cryptoki, ml_dsa, words
from harness import MIB
from test_cli import ok
from tools import clients
from tools.cache import CACHE, ROOT
from tools.toolchain import PKCS11_MODULE

sys.path.append(str(clients.PYTHON_PKCS11.ensure()))

import pkcs11
from pkcs11 import Attribute, KeyType, ObjectClass

PIECE = 64 << 10
HEDGE_REQUIRED, DETERMINISTIC_REQUIRED = 1, 2


@pytest.fixture
def environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PQSIGN_")]:
        monkeypatch.delenv(name)
    return monkeypatch


@pytest.fixture
def session(daemon, environment):
    environment.setenv("PQSIGN_ADDRESS", daemon.address)
    with pkcs11.lib(str(PKCS11_MODULE)).get_token(token_label="pqsign").open(rw=True) as opened:
        yield opened
    pkcs11.unload(str(PKCS11_MODULE))


@pytest.fixture
def module(environment):
    """Not yet initialized."""
    loaded = Cryptoki()
    yield loaded
    loaded.Finalize(None)


@pytest.fixture
def raw(daemon, environment, module):
    """The module, a session, and the private and public halves of `k`."""
    environment.setenv("PQSIGN_ADDRESS", daemon.address)
    daemon.api.KeyGen(name="k")
    assert module.Initialize(None) == "CKR_OK"
    opened = module.open()
    return module, opened, module.find(opened, b"k"), module.find(opened, b"k", "CKO_PUBLIC_KEY")


def pair(session, label):
    kinds = ObjectClass.PUBLIC_KEY, ObjectClass.PRIVATE_KEY
    return [session.get_key(kind, label=label) for kind in kinds]


def generate(session, label, parameter_set=2, store=True, **options):
    wanted = {Attribute.PARAMETER_SET: parameter_set}
    return session.generate_keypair(
        KeyType.ML_DSA, label=label, store=store, public_template=wanted, **options
    )


def pem(daemon, name, version=0):
    return daemon.api.GetKey(name=name, version=version).key.public_key_pem


def labels(session, wanted=None):
    return [key.label for key in session.get_objects(wanted)]


@pytest.mark.parametrize(("number", "algorithm"), list(enumerate(oracle.ALGORITHMS, 1)))
def test_generates_reads_signs_and_verifies(daemon, session, number, algorithm):
    public, private = generate(session, "ca/root", number)
    stored = daemon.api.GetKey(name="ca/root").key
    assert (stored.algorithm, stored.public_key) == (algorithm, public[Attribute.VALUE])
    assert [public.handle, private.handle] == [key.handle for key in pair(session, "ca/root")]
    assert (private.id, private[Attribute.PARAMETER_SET]) == (b"ca/root", number)
    assert private[Attribute.NEVER_EXTRACTABLE]
    with pytest.raises(pkcs11.AttributeSensitive):
        private[Attribute.VALUE]

    signature = private.sign(b"message")
    assert oracle.verifies(stored.public_key_pem, b"message", signature)
    assert public.verify(b"message", signature)
    assert not public.verify(b"massage", signature)


@pytest.mark.parametrize("bound", [False, True])
def test_any_division_of_a_message_gives_the_same_signature(daemon, session, bound):
    settings = {"context": b"\0c"} if bound else {}
    daemon.api.KeyGen(name="k", allow_deterministic=True, **settings)
    public, private = pair(session, "k")
    parameter = words(DETERMINISTIC_REQUIRED, b"\0c", 2)
    openssl = load_pem_public_key(pem(daemon, "k").encode())
    rng = random.Random(1)
    for size in (
        0,
        1,
        PIECE,
        PIECE + 1,
        rng.randrange(3 * PIECE),
        3 * PIECE,
        3 * PIECE + 1,
        17 * MIB,
    ):
        message = rng.randbytes(size)
        cuts = [0, *sorted(rng.randint(0, size) for _ in range(4)), size]
        parts = [message[start:end] for start, end in itertools.pairwise(cuts)]
        signature = private.sign(message, mechanism_param=bytes(parameter))
        openssl.verify(signature, message, b"\0c")
        assert private.sign(iter(parts), mechanism_param=bytes(parameter)) == signature
        assert public.verify(iter(parts), signature, mechanism_param=bytes(parameter))
        assert not public.verify(message + b"!", signature, mechanism_param=bytes(parameter))
    assert daemon.metric("pqsign_requests_total", method="SignChunked") == (4 if bound else 0)


def test_an_object_is_one_version(daemon, session):
    daemon.api.KeyGen(name="k")
    for other in ("ML-KEM-768", "MLDSA44-Ed25519-SHA512", "Dilithium2"):
        daemon.api.KeyGen(name=other, algorithm=other)
    _, first = pair(session, "k")
    daemon.api.RotateKey(name="k")
    assert labels(session) == ["k@2", "k@2", "k", "k"]
    assert pair(session, "k")[1].handle == first.handle
    assert oracle.verifies(pem(daemon, "k", 1), b"m", first.sign(b"m"))
    second = session.get_key(ObjectClass.PRIVATE_KEY, id=b"k@2")
    assert oracle.verifies(pem(daemon, "k", 2), b"m", second.sign(b"m"))
    for label in ("k@", "k@0", "k@1", "k@02", "k@3", "k@2@2", "", "é", "k" * 300, "ML-KEM-768"):
        assert labels(session, {Attribute.LABEL: label}) == [], label
    assert labels(session, {Attribute.CLASS: ObjectClass.CERTIFICATE}) == []

    daemon.api.DisableKey(name="k", version=1)
    assert labels(session, {Attribute.SIGN: True}) == ["k@2"]
    with pytest.raises(pkcs11.FunctionRejected):
        first.sign(b"m")


def test_an_imported_key_does_not_claim_to_be_local(daemon, session):
    ok(daemon, "key", "import", "k", "-", "--raw", "--algorithm", "ML-DSA-44", stdin=bytes(32))
    _, private = pair(session, "k")
    assert not private[Attribute.LOCAL]
    assert not private[Attribute.NEVER_EXTRACTABLE]


def test_a_template_is_honoured_or_refused(daemon, session):
    generate(session, "taken", id=b"taken")
    for label, options in [
        ("taken", {}),
        ("a@2", {}),
        ("é", {}),
        ("a", {"store": False}),
        ("a", {"id": b"\1"}),
        ("a", {"private_template": {Attribute.EXTRACTABLE: True}}),
        ("a", {"private_template": {Attribute.SIGN: False}}),
        ("a", {"private_template": {Attribute.LABEL: "b"}}),
        ("a", {"private_template": {Attribute.PARAMETER_SET: 1}}),
    ]:
        with pytest.raises(pkcs11.AttributeValueInvalid):
            generate(session, label, **options)
    with pytest.raises(pkcs11.TemplateIncomplete):
        generate(session, None)
    with pytest.raises(pkcs11.PKCS11Error, match=r"209|521"):
        generate(session, "a", 4)
    with session.token.open() as reader, pytest.raises(pkcs11.SessionReadOnly):
        generate(reader, "a")
    assert [key.name for key in daemon.api.ListKeys().keys] == ["taken"]


def test_context_and_hedging_are_honoured_or_refused(daemon, raw):
    module, session, private, _ = raw
    context = bytes(range(255))
    first, second = (
        module.sign(session, private, b"m", ml_dsa(HEDGE_REQUIRED, context)) for _ in range(2)
    )
    assert first != second
    assert oracle.verifies(pem(daemon, "k"), b"m", first, context)
    daemon.api.KeyGen(name="bound", context=b"c")
    bound = module.find(session, b"bound")
    for key, mechanism in [
        (private, ml_dsa(DETERMINISTIC_REQUIRED)),
        (private, ml_dsa(3)),
        (private, ml_dsa(0, bytes(256))),
        (private, words(CK["CKM_ML_DSA"], words(0, 0, 5), 24)),
        (private, words(CK["CKM_ML_DSA"], words(0, 0, 0, CK["CKM_SHA512"]), 32)),
        (private, words(CK["CKM_ML_DSA"], 0, 24)),
        (bound, words(CK["CKM_ML_DSA"], 0, 0)),
        (bound, ml_dsa(0, b"d")),
    ]:
        assert module.SignInit(session, mechanism, key) == "CKR_MECHANISM_PARAM_INVALID"
    prehash = words(CK["CKM_HASH_ML_DSA"], 0, 0)
    assert module.SignInit(session, prehash, private) == "CKR_MECHANISM_INVALID"


def test_asking_for_the_length_signs_nothing(daemon, raw):
    module, session, private, _ = raw
    size, short = c_ulong(), ctypes.create_string_buffer(3308)
    assert module.SignInit(session, ml_dsa(), private) == "CKR_OK"
    assert (module.Sign(session, b"m", 1, None, byref(size)), size.value) == ("CKR_OK", 3309)
    size.value = len(short)
    assert module.Sign(session, b"m", 1, short, byref(size)) == "CKR_BUFFER_TOO_SMALL"
    assert (size.value, any(short.raw)) == (3309, False)
    assert oracle.verifies(pem(daemon, "k"), b"m", module.finish(session, b"m"))
    assert daemon.metric("pqsign_requests_total", method="Sign") == 1


def test_an_abandoned_upload_signs_nothing(daemon, raw):
    module, session, _, _ = raw
    daemon.api.KeyGen(name="bound", context=b"")
    key, part = module.find(session, b"bound"), bytes(2 * MIB)
    for abandon, result in [
        (lambda: module.SignInit(session, None, 0), "CKR_OK"),
        (lambda: module.SessionCancel(session, 0x800), "CKR_OK"),
        (lambda: module.SignUpdate(session, None, 1), "CKR_ARGUMENTS_BAD"),
        (lambda: module.finish(session, b"m"), "CKR_OPERATION_ACTIVE"),
    ]:
        assert module.SignInit(session, ml_dsa(), key) == "CKR_OK"
        assert module.SignUpdate(session, part, len(part)) == "CKR_OK"
        assert abandon() == result
        assert module.finish(session) == "CKR_OPERATION_NOT_INITIALIZED"
    assert oracle.verifies(pem(daemon, "bound"), part, module.sign(session, key, part))
    assert daemon.metric("pqsign_sign_attempts_count") == 1


def test_verifying_with_the_signature_first(raw):
    module, session, private, public = raw
    signature = module.sign(session, private, b"ab")
    for message, result in [(b"ab", "CKR_OK"), (b"ba", "CKR_SIGNATURE_INVALID")]:
        begin = session, ml_dsa(), public, signature, len(signature)
        assert module.VerifySignatureInit(*begin) == "CKR_OK"
        assert module.VerifySignature(session, message, 2) == result
        assert module.VerifySignatureInit(*begin) == "CKR_OK"
        for part in (message[:1], message[1:]):
            assert module.VerifySignatureUpdate(session, part, 1) == "CKR_OK"
        assert module.VerifySignatureFinal(session) == result
    assert module.verify(session, public, b"ab", signature[1:]) == "CKR_SIGNATURE_LEN_RANGE"


def test_each_attribute_is_answered_alone(daemon, raw):
    module, session, private, _ = raw
    asked = [("CKA_SEED", 99), ("CKA_MODULUS", 99), ("CKA_LABEL", 0), ("CKA_PUBLIC_KEY_INFO", 3000)]
    template = words(*(x for name, size in asked for x in (CK[name], bytes(size), size)))
    assert module.GetAttributeValue(session, private, template, 4) == "CKR_BUFFER_TOO_SMALL"
    der = base64.b64decode("".join(pem(daemon, "k").splitlines()[1:-1]))
    assert template[2::3] == [2**64 - 1] * 3 + [len(der)]
    assert template.kept[10].raw.startswith(der)


def test_mistakes_get_the_standard_errors(raw):
    module, session, private, public = raw
    out = byref(c_ulong())
    assert module.Initialize(None) == "CKR_CRYPTOKI_ALREADY_INITIALIZED"
    assert module.OpenSession(1, 4, None, None, out) == "CKR_SLOT_ID_INVALID"
    assert module.OpenSession(0, 0, None, None, out) == "CKR_SESSION_PARALLEL_NOT_SUPPORTED"
    assert module.sign(session + 1, private, b"") == "CKR_SESSION_HANDLE_INVALID"
    assert module.sign(session, 99, b"") == "CKR_KEY_HANDLE_INVALID"
    assert module.sign(session, public, b"") == "CKR_KEY_FUNCTION_NOT_PERMITTED"
    assert module.GetAttributeValue(session, 0, None, 0) == "CKR_OBJECT_HANDLE_INVALID"
    assert module.FindObjectsInit(session, words(CK["CKA_ID"], 0, 4), 1) == "CKR_ARGUMENTS_BAD"
    assert module.FindObjects(session, out, 1, out) == "CKR_OPERATION_NOT_INITIALIZED"
    assert module.DestroyObject(session, private) == "CKR_FUNCTION_NOT_SUPPORTED"
    assert module.UnwrapKeyAuthenticated() == "CKR_FUNCTION_NOT_SUPPORTED"  # The last entry.
    assert module.Logout(session) == "CKR_USER_NOT_LOGGED_IN"
    assert module.Login(session, CK["CKU_USER"], b"any", 3) == "CKR_OK"
    assert module.SignInit(session, ml_dsa(), private) == "CKR_OK"
    assert module.SignInit(session, ml_dsa(), private) == "CKR_OPERATION_ACTIVE"
    assert module.Finalize(None) == "CKR_OK"
    assert module.finish(session) == "CKR_CRYPTOKI_NOT_INITIALIZED"
    assert module.Initialize(words(1, 1, 1, 1, 0, 0)) == "CKR_CANT_LOCK"
    assert module.Initialize(words(1, 0, 0, 0, 2, 0)) == "CKR_ARGUMENTS_BAD"


def test_handles_outlast_the_daemon(daemon, raw):
    module, session, private, public = raw
    part = bytes(2 * PIECE)
    assert module.SignInit(session, ml_dsa(), private) == "CKR_OK"
    assert module.SignUpdate(session, part, len(part)) == "CKR_OK"
    daemon.stop()
    daemon.start()
    assert oracle.verifies(pem(daemon, "k"), part, module.finish(session))

    daemon.stop(signal.SIGKILL)
    assert module.sign(session, private, b"m") == "CKR_DEVICE_ERROR"
    daemon.start()
    assert module.verify(session, public, b"m", module.sign(session, private, b"m")) == "CKR_OK"
    assert module.find(session, b"k") == private


@pytest.mark.parametrize("size", [1, PIECE, MIB])
@pytest.mark.parametrize("settings", [{}, {"context": b""}], ids=str)
def test_a_handle_never_comes_to_mean_another_key(daemon, raw, size, settings):
    module, session, _, _ = raw
    message, names = bytes(size), ("signs", "verifies", "unused")
    for name in names:
        daemon.api.KeyGen(name=name, **settings)
    signs, verifies, unused = (module.find(session, name.encode()) for name in names)
    public = module.find(session, b"verifies", "CKO_PUBLIC_KEY")
    signature = module.sign(session, verifies, message)
    module.sign(session, signs, message)
    asked = daemon.metric("pqsign_requests_total", method="GetKey")
    assert isinstance(module.sign(session, signs, message), bytes)
    assert daemon.metric("pqsign_requests_total", method="GetKey") == asked

    daemon.stop()
    shutil.rmtree(daemon.data_dir)
    daemon.seal_key_file.unlink()
    daemon.start()
    for name in names:
        daemon.api.KeyGen(name=name, **settings)
    for handle in (signs, signs, unused):
        assert module.sign(session, handle, message) == "CKR_KEY_HANDLE_INVALID"
    assert module.verify(session, public, message, signature) == "CKR_KEY_HANDLE_INVALID"
    fresh = module.sign(session, module.find(session, b"signs"), message)
    assert oracle.verifies(pem(daemon, "signs"), message, fresh)


def test_the_rules_apply(guarded, environment, module, capfd):
    daemon = guarded.start(guarded.job_rule("sign-mu")).daemon
    environment.setenv("PQSIGN_ADDRESS", daemon.tls_address)
    environment.setenv("PQSIGN_TLS_CA", str(daemon.tls_dir / "ca.pem"))
    environment.setenv("PQSIGN_TOKEN", guarded.issuer.token())
    with pkcs11.lib(str(PKCS11_MODULE)).get_token().open(rw=True, user_pin="any") as session:
        assert labels(session) == ["release/a"] * 2
        assert labels(session, {Attribute.LABEL: "root"}) == []
        _, private = pair(session, "release/a")
        private.sign(bytes(MIB))
        guarded.reload(guarded.job_rule("sign"))
        with pytest.raises(pkcs11.FunctionRejected):
            private.sign(bytes(MIB))
        assert oracle.verifies(
            pem(daemon, "release/a"), bytes(2 * MIB), private.sign(bytes(2 * MIB))
        )
        with pytest.raises(pkcs11.FunctionRejected):
            generate(session, "release/b")
    pkcs11.unload(str(PKCS11_MODULE))
    assert "no rule grants create" in capfd.readouterr().err


def host(daemon, *arguments):
    command = [sys.executable, "-W", "ignore", ROOT / "tests/e2e/pkcs11_host.py", *arguments]
    env = daemon.env | {"PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(CACHE.parent)}
    return subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=3 * TIMEOUT_SECONDS
    )


@pytest.mark.parametrize(
    "program",
    [
        "brings_nothing",
        "load_cycles",
        "many_threads",
        "forks",
        "helper_dies",
        "has_no_standard_streams",
    ],
)
def test_in_a_host_that(daemon, program):
    daemon.api.KeyGen(name="k")
    result = host(daemon, program)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_helper_is_beside_the_real_file(daemon):
    daemon.api.KeyGen(name="k")
    (daemon.home / "link.so").symlink_to(PKCS11_MODULE)
    assert host(daemon, "brings_nothing", daemon.home / "link.so").returncode == 0
    result = host(daemon, "brings_nothing", shutil.copy(PKCS11_MODULE, daemon.home))
    assert f"cannot run {daemon.home}/pqsign-pkcs11-helper: No such file" in result.stderr


def test_it_exports_only_its_entry_points_and_needs_only_glibc():
    exported = subprocess.check_output(["nm", "-Dj", "--defined-only", PKCS11_MODULE], text=True)
    assert exported.split() == ["C_GetFunctionList", "C_GetInterface", "C_GetInterfaceList"]
    dynamic = subprocess.check_output(["readelf", "--dynamic", PKCS11_MODULE], text=True)
    needed = {line.split()[-1] for line in dynamic.splitlines() if "(NEEDED)" in line}
    assert needed - {"[ld-linux-x86-64.so.2]"} == {"[libc.so.6]"}


def test_the_manual(daemon):
    daemon.api.KeyGen(name="old")
    daemon.api.RotateKey(name="old")
    (daemon.home / "bazel-bin").symlink_to(ROOT / "bazel-bin")
    (daemon.home / "example.py").write_text(manual.blocks("pkcs11.md", "python")[0])
    env = daemon.env | {
        "PATH": f"{clients.OPENSC.ensure()}:{daemon.env['PATH']}",
        "PYTHONPATH": str(clients.PYTHON_PKCS11.path),
    }
    listing = manual.blocks("pkcs11.md")[0]
    said = manual.run(f"{listing}\npython example.py\n{listing}", daemon.home, env)
    shown = [line.split()[1] for line in said.splitlines() if "label:" in line]
    assert shown == 2 * ["old@2"] + 2 * ["old"] + 2 * ["ca/root"] + 2 * ["old@2"] + 2 * ["old"]
    assert said.count("Private Key Object") == said.count("Public Key Object") == 5
