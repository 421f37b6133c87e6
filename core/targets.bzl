"""The instruction sets that core/kernels is compiled for."""

_AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]

# core/backend.cc checks for the same features at run time.
_TARGETS = {
    "portable": struct(vector_size = 16, copts = []),
    "avx2": struct(vector_size = 32, copts = _AVX2),
    "avx512": struct(
        vector_size = 64,
        copts = _AVX2 + ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl"],
    ),
}

TARGETS = _TARGETS.keys()

def target_copts(target):
    """The compiler flags for code that includes core/kernels.

    Always optimised: otherwise the standard library's inline functions would be emitted with
    this target's instructions, and the linker could give them to any caller.
    """
    return _TARGETS[target].copts + [
        "-O2",
        "-DPQSIGN_TARGET=" + target,
        "-DPQSIGN_VECTOR_SIZE=%d" % _TARGETS[target].vector_size,
    ]
