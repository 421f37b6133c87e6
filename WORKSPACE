workspace(name = "pqsign")

load("//third_party:repositories.bzl", "boringssl_repository", "conda_repository")
load("//third_party/toolchain:sanitizers.bzl", "sanitizer_toolchain")

conda_repository(name = "conda")

conda_repository(
    name = "p11_kit",
    variable = "PQSIGN_P11_KIT",
)

boringssl_repository(name = "boringssl")

local_repository(
    name = "rules_cc",
    path = "third_party/stand_ins/rules_cc",
)

local_repository(
    name = "rules_license",
    path = "third_party/stand_ins/rules_license",
)

sanitizer_toolchain(
    name = "asan",
    sanitize = "address,undefined,fuzzer-no-link",
)

sanitizer_toolchain(
    name = "tsan",
    sanitize = "thread",
)

register_toolchains("//third_party/toolchain")
