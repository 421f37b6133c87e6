"""The 2017 paper, transcribed plainly, with the choices of docs/experimental.md.

It shares nothing with the core. There is no transform, the singular values are floating-point,
and encodings are strings of "0" and "1". A vector is the list of all its coefficients.
"""

import cmath
import hashlib
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

N = 256
Q = 8380417
KEY_SEEDS, MATRIX, SECRET, MASK, CHALLENGE = range(5)


def centred(r, a):
    return r % a - a if r % a > a // 2 else r % a


def rows(v):
    return [v[i : i + N] for i in range(0, len(v), N)]


def add(*vectors):
    return [sum(column) for column in zip(*vectors, strict=True)]


def scale(factor, v):
    return [factor * x for x in v]


def dot(u, v):
    return sum(x * y for x, y in zip(u, v, strict=True))


def infinity_norm(v):
    return max(abs(centred(x, Q)) for x in v)


def squared_norm(v):
    return sum(centred(x, Q) ** 2 for x in v)


def multiply(a, b):
    """Long multiplication in base 2^64, where no digit carries, and then X^256 = -1."""
    x, y = (sum(c % Q << 64 * i for i, c in enumerate(p)) for p in (a, b))
    product = (x * y).to_bytes(2 * N * 8, "little")
    digits = [int.from_bytes(product[i : i + 8], "little") for i in range(0, len(product), 8)]
    return [centred(digits[i] - digits[i + N], Q) for i in range(N)]


def times(c, v):
    return [x for row in rows(v) for x in multiply(c, row)]


def apply(matrix, v):
    return [x for row in matrix for x in add(*map(multiply, row, rows(v)))]


def fields(values, width):
    assert all(0 <= value < 2**width for value in values)
    return "".join(f"{value:0{width}b}"[::-1] for value in values)


def to_bytes(bits):
    return bytes(int(bits[i : i + 8][::-1], 2) for i in range(0, len(bits), 8))


def shake256(data):
    return hashlib.shake_256(data).digest(64)


class Sam:
    def __init__(self, use, seed, nonce=0):
        self.xof = hashlib.shake_128(bytes([use]) + nonce.to_bytes(4, "little") + seed)
        self.stream = b""
        self.used = 0

    def read(self, count):
        self.used += count
        if self.used > len(self.stream):
            self.stream = self.xof.digest(2 * self.used)
        return self.stream[self.used - count : self.used]

    def below(self, bound):
        bits = (bound - 1).bit_length()
        while (x := int.from_bytes(self.read((bits + 7) // 8), "little") % 2**bits) >= bound:
            pass
        return x

    def within(self, bound, polynomials):
        return [self.below(2 * bound + 1) - bound for _ in range(polynomials * N)]

    def bernoulli_exp(self, n, d):
        """True with probability min(1, exp(-n / d))."""
        if n > d:
            return self.bernoulli_exp(d, d) and self.bernoulli_exp(n - d, d)
        return next(j for j in itertools.count(1) if self.below(d * j) >= n) % 2 == 1

    def gaussian(self, sigma):
        while True:
            k = next((k for k in range(32) if not self.bernoulli_exp(1, 1)), None)
            if k is None:
                continue
            x = k * sigma + self.below(sigma)
            if self.bernoulli_exp(x**2 + sigma**2 - 2 * k * sigma**2, 2 * sigma**2):
                negative = self.below(2)
                if x or not negative:
                    return -x if negative else x


def sample_in_ball(seed):
    """Algorithm 1."""
    sam = Sam(CHALLENGE, seed)
    c = [0] * N
    for i in range(196, 256):
        j = sam.below(i + 1)
        s = sam.below(2)
        c[i] = c[j]
        c[j] = (-1) ** s
    return c


def power2round(r, d):
    """Algorithm 2."""
    r %= Q
    return (r - centred(r, 2**d)) // 2**d


def decompose(r, alpha):
    """Algorithm 3."""
    r %= Q
    r0 = centred(r, alpha)
    return (0, r0 - 1) if r - r0 == Q - 1 else ((r - r0) // alpha, r0)


def high_bits(v, alpha):
    return [decompose(r, alpha)[0] for r in v]


def low_bits(v, alpha):
    return [decompose(r, alpha)[1] for r in v]


def max_singular_value(s):
    powers = [cmath.exp(1j * math.pi * j / N) for j in range(2 * N)]
    return max(
        math.hypot(*(abs(dot(row, at_root)) for row in rows(s)))
        for at_root in ([powers[m * j % (2 * N)] for j in range(N)] for m in range(1, 2 * N, 2))
    )


def prefix_code(n):
    """Table 3."""
    if abs(n) < 2:
        return {0: "00", 1: "01", -1: "10"}[n]
    return "11" + "0" * (2 * n - 4 if n > 0 else -2 * n - 3) + "1"


@dataclass(frozen=True)
class Key:
    public: bytes
    k: bytes
    a: list
    s1: list
    s2: list
    t0: list

    def mu(self, message):
        return shake256(shake256(self.public) + message)


@dataclass(frozen=True)
class Scheme:
    """What the two schemes share.

    `respond` gives the checks that an attempt fails, in order, and its signature even so.
    """

    name: str
    k: int
    ell: int
    eta: int

    def keygen(self, seed):
        """Algorithms 8 and 13."""
        seeds = Sam(KEY_SEEDS, seed, self.k + 256 * self.ell)
        rho, rho_prime, k = seeds.read(32), seeds.read(32), seeds.read(32)
        sam = Sam(MATRIX, rho)
        a = [rows([sam.below(Q) for _ in range(self.ell * N)]) for _ in range(self.k)]
        sam = Sam(SECRET, rho_prime)
        while not self.accepts_secret(s := sam.within(self.eta, self.ell + self.k)):
            pass
        s1, s2 = s[: self.ell * N], s[self.ell * N :]
        t = [x % Q for x in add(apply(a, s1), s2)]
        t1 = [power2round(x, self.d) for x in t]
        t0 = add(t, scale(-(2**self.d), t1))
        return Key(rho + to_bytes(fields(t1, 23 - self.d)), k, a, s1, s2, t0)

    def challenge_seed(self, mu, w1):
        width = ((Q - 1) // self.alpha - 1).bit_length()
        return shake256(mu + to_bytes(fields(w1, width)))[:32]

    def attempts(self, key, message, rnd):
        mu = key.mu(message)
        mask_seed = shake256(key.k + rnd + mu)
        for number in itertools.count():
            sam = Sam(MASK, mask_seed, number)
            yield self.respond(key, mu, self.mask(sam), sam)

    def sign(self, key, message, rnd):
        """The signature, and the count of attempts that each check was first to reject."""
        rejections = Counter()
        for failed, signature in self.attempts(key, message, rnd):
            if not failed:
                return signature, rejections
            rejections[failed[0]] += 1
        raise AssertionError("attempts never end")


def failures(**checks):
    return [name for name, failed in checks.items() if failed]


@dataclass(frozen=True)
class Dilithium(Scheme):
    beta: int
    omega: int
    d = 14
    gamma1 = 523776
    gamma2 = 261888
    alpha = 2 * gamma2

    def accepts_secret(self, _):
        return True

    def mask(self, sam):
        return sam.within(self.gamma1 - 1, self.ell)

    def respond(self, key, mu, y, _):
        """Algorithm 9, from line 6."""
        w = apply(key.a, y)
        w1 = high_bits(w, self.alpha)
        c = sample_in_ball(self.challenge_seed(mu, w1))
        z = add(y, times(c, key.s1))
        r = add(w, scale(-1, times(c, key.s2)))
        r1, r0 = high_bits(r, self.alpha), low_bits(r, self.alpha)
        ct0 = times(c, key.t0)
        h = [int(x != y) for x, y in zip(high_bits(add(r, ct0), self.alpha), r1, strict=True)]
        failed = failures(
            r0=infinity_norm(r0) >= self.gamma2 - self.beta or r1 != w1,
            z=infinity_norm(z) >= self.gamma1 - self.beta,
            ct0=infinity_norm(ct0) >= self.gamma2,
            hint=sum(h) > self.omega,
        )
        fits = max(z) <= self.gamma1 and sum(h) <= self.omega
        return failed, self.encode(z, h, c) if fits else None

    def encode(self, z, h, c):
        ones = bytes(i % N for i, bit in enumerate(h) if bit)
        return (
            to_bytes(fields([self.gamma1 - x for x in z], 20))
            + ones.ljust(self.omega, b"\0")
            + bytes(itertools.accumulate(map(sum, rows(h))))
            + to_bytes(fields([abs(x) for x in c] + [int(x < 0) for x in c if x] + [0] * 4, 1))
        )


@dataclass(frozen=True)
class DilithiumG(Scheme):
    s: int
    sigma: int
    limit: int
    d = 11
    alpha = 16368
    delta = 14

    @property
    def b_squared(self):
        """Equation 6."""
        gaussian = (Fraction("1.05") * self.sigma) ** 2 * N * (self.k + self.ell)
        return gaussian + 2 ** (2 * self.d) * 60 * N * self.k

    def accepts_secret(self, s):
        return max_singular_value(s) <= self.s

    def mask(self, sam):
        return [sam.gaussian(self.sigma) for _ in range((self.ell + self.k) * N)]

    def respond(self, key, mu, y, sam):
        """Algorithm 14, from line 5."""
        split = self.ell * N
        w = add(apply(key.a, y[:split]), y[split:])
        w1, w0 = high_bits(w, self.alpha), low_bits(w, self.alpha)
        c_seed = self.challenge_seed(mu, w1)
        c = sample_in_ball(c_seed)
        cs = times(c, key.s1 + key.s2)
        z = add(y, cs)
        d = 2 * self.sigma**2
        ln_m = math.floor(d * Fraction(f"{math.log(3):.9f}"))
        kept = sam.bernoulli_exp(ln_m - (-2 * dot(z, cs) + dot(cs, cs)), d)
        z1 = z[:split]
        z2 = add(z[split:], scale(-1, times(c, key.t0)), scale(-1, w0))
        r = add(scale(self.alpha, w1), scale(-1, z2))
        carries = add(high_bits(add(r, z2), self.alpha), scale(-1, high_bits(r, self.alpha)))
        signature = self.encode(z1, [centred(x, (Q - 1) // self.alpha) for x in carries], c_seed)
        failed = failures(
            z=not kept,
            ct0=squared_norm(z1 + z2) >= self.b_squared,
            hint=len(signature) > self.limit,
        )
        return failed, signature

    def encode(self, z1, h, c_seed):
        low = [centred(x, 2**self.delta) for x in z1]
        high = [x // 2**self.delta for x in add(z1, scale(-1, low))]
        return c_seed + to_bytes(
            fields([2 ** (self.delta - 1) - x for x in low], self.delta)
            + "".join(map(prefix_code, high + h))
        )


UNIFORM = [
    Dilithium("Dilithium2017-weak", 3, 2, eta=7, beta=330, omega=64),
    Dilithium("Dilithium2017-medium", 4, 3, eta=6, beta=285, omega=80),
    Dilithium("Dilithium2017-recommended", 5, 4, eta=5, beta=235, omega=96),
    Dilithium("Dilithium2017-very-high", 6, 5, eta=3, beta=145, omega=120),
]
GAUSSIAN = [
    DilithiumG("DilithiumG-weak", 2, 2, eta=7, s=230, sigma=19600, limit=1300),
    DilithiumG("DilithiumG-medium", 3, 3, eta=6, s=225, sigma=19200, limit=1900),
    DilithiumG("DilithiumG-recommended", 4, 4, eta=5, s=210, sigma=17900, limit=2485),
    DilithiumG("DilithiumG-very-high", 5, 5, eta=3, s=145, sigma=12400, limit=3000),
]
