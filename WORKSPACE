workspace(name = "pqsign")

load("//third_party:repositories.bzl", "boringssl_repository", "conda_repository")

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

register_toolchains("//third_party/toolchain")
