"""The figures that the papers print. docs/papers.md has the full references."""

from __future__ import annotations

from typing import NamedTuple

PAPER_2017 = '"CRYSTALS-Dilithium: Digital Signatures from Module Lattices"'
SURVEY = '"Application of the MLWE in the Cryptosystem CRYSTALS"'
TURBOSHAKE_STUDY = '"Impacto da otimização de funções hash no desempenho do [...] Dilithium"'


class Signature(NamedTuple):
    public_key: int
    signature: int
    repetitions: float


# The survey's Tables 04 and 05.
ROUND_3 = {
    "Dilithium2": Signature(1312, 2420, 4.25),
    "Dilithium3": Signature(1952, 3293, 5.1),
    "Dilithium5": Signature(2592, 4595, 3.85),
}

# The 2017 paper's Table 1.
UNIFORM_2017 = {
    "Dilithium2017-weak": Signature(896, 1386, 3.65),
    "Dilithium2017-medium": Signature(1184, 2043, 4.65),
    "Dilithium2017-recommended": Signature(1472, 2700, 5),
    "Dilithium2017-very-high": Signature(1760, 3365, 3.35),
}

# Its Table 2. Fewer than 1% of signatures are said to be longer.
GAUSSIAN_2017 = {
    "DilithiumG-weak": Signature(800, 1250, 3),
    "DilithiumG-medium": Signature(1184, 1850, 3),
    "DilithiumG-recommended": Signature(1568, 2435, 3),
    "DilithiumG-very-high": Signature(1952, 2950, 3),
}

# The survey's Table 01.
KYBER_SIZES = {
    "Kyber512": {"public key": 800, "private key": 1632, "ciphertext": 768},
    "Kyber768": {"public key": 1184, "private key": 2400, "ciphertext": 1088},
    "Kyber1024": {"public key": 1568, "private key": 3168, "ciphertext": 1568},
}

# Below, each scheme has one figure for each of these operations.
SIGNATURE_OPERATIONS = ("keygen", "sign-cold", "verify-cold")
KEM_OPERATIONS = ("keygen", "encapsulate-cold", "decapsulate-cold")
Figures = dict[str, tuple[int, int, int]]

# Peak bytes: the TurboSHAKE study's Table 1, which is the same with either function.
DILITHIUM_MEMORY: Figures = {
    "Dilithium2": (42_488, 59_648, 43_936),
    "Dilithium3": (67_128, 90_272, 68_344),
    "Dilithium5": (105_496, 134_960, 106_448),
}

# Peak bytes: the survey's Table 02, for the plain C code on a Cortex-M4.
KYBER_MEMORY: Figures = {
    "Kyber512": (6_020, 8_668, 9_444),
    "Kyber768": (10_052, 13_212, 14_308),
    "Kyber1024": (15_180, 18_844, 20_420),
}

# Cycles with AVX2: the survey's Table 04. Those of signing are means.
DILITHIUM_AES_CYCLES: Figures = {
    "Dilithium2": (124_031, 333_013, 118_412),
    "Dilithium3": (256_403, 529_106, 179_424),
    "Dilithium5": (298_050, 642_192, 279_936),
    "Dilithium2-AES": (70_548, 251_144, 72_633),
    "Dilithium3-AES": (153_856, 366_470, 102_396),
    "Dilithium5-AES": (153_936, 418_157, 151_066),
}

# Cycles with AVX2: the survey's Table 01. Those of decapsulation start from the seed.
KYBER_90S_CYCLES: Figures = {
    "Kyber512": (33_856, 45_200, 59_088),
    "Kyber768": (52_732, 67_624, 82_220),
    "Kyber1024": (73_544, 97_324, 115_332),
    "Kyber512-90s": (21_880, 28_592, 38_752),
    "Kyber768-90s": (30_460, 40_140, 52_512),
    "Kyber1024-90s": (43_212, 56_566, 71_180),
}

# Mean cycles: the TurboSHAKE study's Table 2.
TURBOSHAKE_CYCLES: Figures = {
    "Dilithium2": (418_522, 1_844_839, 447_904),
    "Dilithium3": (740_820, 2_781_223, 705_726),
    "Dilithium5": (1_144_005, 3_523_184, 1_173_812),
    "Dilithium2-TurboSHAKE": (325_304, 1_674_893, 362_306),
    "Dilithium3-TurboSHAKE": (566_839, 2_525_570, 556_641),
    "Dilithium5-TurboSHAKE": (842_012, 3_255_138, 899_562),
}
