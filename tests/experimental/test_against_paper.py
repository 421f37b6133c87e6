"""The core's 2017 Dilithium and Dilithium-G, beside the transcription in paper.py."""

import itertools
import random
import subprocess
from collections import Counter

import pytest

import paper
from paper import GAUSSIAN, UNIFORM
from tools import bazel
from tools.cache import ROOT

REJECTIONS = ("r0", "z", "ct0", "hint")
SEED = bytes(range(32))
RND = bytes(32)
MESSAGE = b"message"


def each(schemes):
    return pytest.mark.parametrize("scheme", schemes, ids=lambda scheme: scheme.name)


class Core:
    def __init__(self, driver):
        self.driver = driver

    def ask(self, command, scheme, *arguments):
        words = (f"x{argument.hex()}" for argument in arguments)
        print(command, scheme.name, *words, file=self.driver.stdin, flush=True)
        return self.driver.stdout.readline().split()

    def sign(self, scheme, seed=SEED, message=MESSAGE, rnd=RND):
        """The public key, the signature and the rejections."""
        public, signature, attempts, *counts = self.ask("sign", scheme, seed, message, rnd)
        rejections = Counter(dict(zip(REJECTIONS, map(int, counts), strict=True)))
        assert rejections.total() == int(attempts) - 1
        return bytes.fromhex(public[1:]), bytes.fromhex(signature[1:]), rejections

    def verify(self, scheme, public, signature, message=MESSAGE):
        (answer,) = self.ask("verify", scheme, public, message, signature)
        return answer == "1"


@pytest.fixture(scope="module")
def core():
    bazel.output("build", "//tests/experimental:driver")
    program = ROOT / "bazel-bin/tests/experimental/driver"
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield Core(run)


def flip(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def assert_agrees(core, scheme, seed, message, rnd):
    key = scheme.keygen(seed)
    signature, rejections = scheme.sign(key, message, rnd)
    assert core.sign(scheme, seed, message, rnd) == (key.public, signature, rejections)
    assert core.verify(scheme, key.public, signature, message)


def test_the_transcription_multiplies_as_the_schoolbook_does():
    generator = random.Random(1)
    a, b = ([generator.randrange(paper.Q) for _ in range(256)] for _ in range(2))
    product = [0] * 256
    for i, j in itertools.product(range(256), repeat=2):
        product[(i + j) % 256] += a[i] * b[j] * (-1 if i + j >= 256 else 1)
    assert paper.multiply(a, b) == [paper.centred(x, paper.Q) for x in product]


def test_equation_6_gives_table_2():
    assert [round(scheme.b_squared**0.5 / 1000) for scheme in GAUSSIAN] == pytest.approx(
        [750, 904, 990, 870], abs=1
    )


@each(UNIFORM + GAUSSIAN)
def test_keys_signatures_and_reports_agree(core, scheme):
    generator = random.Random(scheme.name)
    for size in (0, 1, 71, 72, 1000):  # At 72, tr and the message fill a block.
        seed, message, rnd = map(generator.randbytes, (32, size, 32))
        assert_agrees(core, scheme, seed, message, rnd)


def test_a_hint_with_too_many_ones_is_rejected_alike(core):
    scheme = UNIFORM[2]
    messages = (str(number).encode() for number in range(10_000))
    message = next(m for m in messages if core.sign(scheme, message=m)[2]["hint"])
    assert_agrees(core, scheme, SEED, message, RND)


@each(UNIFORM + GAUSSIAN)
def test_tampering_fails(core, scheme):
    public, signature, _ = core.sign(scheme)
    assert core.verify(scheme, public, signature)
    assert not core.verify(scheme, public, signature, MESSAGE + b"\0")
    generator = random.Random(scheme.name)
    for bit in generator.sample(range(8 * len(public)), 20):
        assert not core.verify(scheme, flip(public, bit), signature)
    # The last bits are the spare signs of c, or the padding of the code.
    bits = range(8 * len(signature))
    for bit in [*generator.sample(bits, 200), *bits[-64:]]:
        assert not core.verify(scheme, public, flip(signature, bit)), bit


@each(UNIFORM + GAUSSIAN)
def test_another_length_fails(core, scheme):
    public, signature, _ = core.sign(scheme)
    size = len(signature)
    for shorter in (0, 1, 32, size // 2, *range(size - 8, size)):
        assert not core.verify(scheme, public, signature[:shorter])
    for extra in (b"\0", b"\1", b"\xff", bytes(8), bytes(5000)):
        assert not core.verify(scheme, public, signature + extra)


@each(UNIFORM)
def test_another_encoding_of_the_same_hint_fails(core, scheme):
    public, signature, _ = core.sign(scheme)
    start = 640 * scheme.ell
    ends = signature[start + scheme.omega :][: scheme.k]
    assert ends[0] >= 2 and ends[-1] < scheme.omega
    before, ones, after = signature[:start], signature[start:][: scheme.omega], signature[-40:]
    assert before + ones + ends + after == signature

    swapped = ones[1::-1] + ones[2:] + ends
    padded = ones[:-1] + b"\1" + ends
    repeated = ones[:1] + ones[:-1] + bytes(end + 1 for end in ends)
    for hint in (swapped, padded, repeated):
        assert not core.verify(scheme, public, before + hint + after)


@each(UNIFORM)
def test_a_signature_whose_only_fault_is_a_large_z_fails(core, scheme):
    key = scheme.keygen(SEED)
    attempts = scheme.attempts(key, MESSAGE, RND)
    signature = next(signature for failed, signature in attempts if failed == ["z"] and signature)
    assert not core.verify(scheme, key.public, signature)


@each(GAUSSIAN)
@pytest.mark.parametrize("where", [0, -1], ids=["z1", "z2"])
def test_a_signature_whose_only_fault_is_its_norm_fails(core, scheme, where):
    key = scheme.keygen(SEED)
    sam = paper.Sam(paper.MASK, SEED)
    for share_of_bound, valid in ((0.93, True), (1.07, False)):
        y = [0] * (paper.N * (scheme.k + scheme.ell))
        # c t0 and w0 add about this much to the squared norm.
        rounding = paper.N * scheme.k * (60 * 4**scheme.d + scheme.alpha**2) / 12
        y[where] = round((share_of_bound * scheme.b_squared - rounding) ** 0.5)
        failed, signature = scheme.respond(key, key.mu(MESSAGE), y, sam)
        assert "hint" not in failed and ("ct0" not in failed) == valid
        assert core.verify(scheme, key.public, signature) == valid


@each(GAUSSIAN)
def test_a_signature_whose_only_fault_is_its_length_fails(core, scheme):
    key = scheme.keygen(SEED)
    sam = paper.Sam(paper.MASK, SEED)
    # Each of these costs two bits more than a zero, for the least norm.
    step = -(3 * 2**scheme.delta // 2 + 400)
    count = int(0.85 * scheme.b_squared / step**2)
    y = [step] * count + [0] * (paper.N * (scheme.k + scheme.ell) - count)
    failed, signature = scheme.respond(key, key.mu(MESSAGE), y, sam)
    assert "hint" in failed and "ct0" not in failed
    assert not core.verify(scheme, key.public, signature)
