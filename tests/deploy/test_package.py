"""The tarball, unpacked somewhere else."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import oracle
from harness import Daemon
from issuer import Issuer
from tools.cache import CACHE, ROOT
from tools.toolchain import PROGRAMS

GLIBC = re.compile(r"lib(c|m|dl|rt|pthread|resolv)\.so\.\d")


@pytest.fixture(scope="module")
def tree(archive, tmp_path_factory) -> Path:
    elsewhere = tmp_path_factory.mktemp("else where")
    subprocess.run(["tar", "-xf", archive, "-C", elsewhere], check=True)
    (folder,) = elsewhere.iterdir()
    return folder


def test_holds_the_programs_protos_and_licences(tree):
    assert {file.name for file in (tree / "bin").iterdir()} == {path.name for path in PROGRAMS}
    protos = sorted(tree.glob("proto/pqsign/v1/*.proto"))
    subprocess.run(["protoc", f"-I{tree / 'proto'}", "-o/dev/null", *protos], check=True)
    assert (tree / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert (tree / "systemd/pqsignd.service").is_file()
    licensed = {folder.name for folder in (tree / "licenses").iterdir() if any(folder.glob("*"))}
    assert {"boringssl", "civetweb", "cli11", "libgrpc", "libstdcxx", "openssl"} <= licensed
    assert {"jwt-cpp", "libcurl", "libseccomp", "nlohmann_json"} <= licensed
    assert {"cyrus-sasl", "keyutils", "krb5", "libpq", "openldap"} <= licensed


def test_no_file_names_a_build_path(tree):
    # The checkout's path may be as short as /src, which other paths end with.
    paths = re.compile(b"%b|\0%b/" % (re.escape(bytes(CACHE)), re.escape(bytes(ROOT))))
    assert paths.search(PROGRAMS[0].read_bytes())
    assert [f for f in tree.rglob("*") if f.is_file() and paths.search(f.read_bytes())] == []


def test_loads_only_its_own_libraries_and_glibc(tree):
    listing = subprocess.check_output(["ldd", *(tree / "bin").iterdir()], text=True)
    assert "not found" not in listing
    loaded = {Path(path).resolve() for path in re.findall(r"=> (.*) \(0x", listing)}
    assert {path for path in loaded if not GLIBC.fullmatch(path.name)} == set(tree.glob("lib/*"))


def test_openssl_looks_nowhere_for_settings_modules_or_roots(tree):
    script = """if True:
        import ctypes, sys
        crypto = ctypes.CDLL(sys.argv[1])
        for name, *arguments in (
            ["CONF_get1_default_config_file"],
            ["OPENSSL_info", 1002],  # Engines.
            ["OPENSSL_info", 1003],  # Providers.
            ["X509_get_default_cert_file"],
            ["X509_get_default_cert_dir"],
        ):
            function = getattr(crypto, name)
            function.restype = ctypes.c_char_p
            print(function(*arguments).decode())
    """
    command = [sys.executable, "-c", script, tree / "lib/libcrypto.so.3"]
    paths = subprocess.check_output(command, env={}, text=True).split()
    assert [Path(path).parts[1] for path in paths] == ["nonexistent"] * 5


def test_signs_over_mutual_tls_with_its_keys_in_postgresql(tree, postgres):
    with contextlib.closing(Daemon(postgres=postgres)) as daemon:
        daemon.env["PATH"] = str(tree / "bin")
        daemon.start_with_tls()
        daemon.env["PQSIGN_ADDRESS"] = daemon.tls_address
        assert daemon.cli("key", "create", "k").returncode == 0
        signature = daemon.cli("sign", "--key", "k", "-", stdin=b"hello").stdout
        assert oracle.verifies(
            daemon.cli("key", "public", "k").stdout.decode(), b"hello", signature
        )


def test_the_cli_fetches_a_jobs_token_with_its_own_libcurl(tree, tmp_path):
    with contextlib.closing(Issuer(tmp_path / "issuer")) as issuer:
        command = [tree / "bin/pqsign", "health", "--audience=a", f"--address=unix:{tmp_path}/none"]
        env = issuer.job_environment() | {"HOME": str(tmp_path), "LD_DEBUG": "libs"}
        said = subprocess.run(command, env=env, capture_output=True, text=True).stderr
        assert issuer.audiences == ["a"]
    assert f"calling init: {tree}/bin/../lib/libcurl.so.4" in said


def test_the_pkcs11_module_signs_through_its_own_helper(tree):
    with contextlib.closing(Daemon()) as daemon:
        daemon.start().api.KeyGen(name="k")
        host = [sys.executable, ROOT / "tests/e2e/pkcs11_host.py", "brings_nothing"]
        env = daemon.env | {"PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(CACHE.parent)}
        subprocess.run([*host, tree / "pkcs11/libpqsign-pkcs11.so"], env=env, check=True)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_version_names_the_commit(tree):
    head = subprocess.check_output(["git", "rev-parse", "--short=12", "HEAD"], cwd=ROOT, text=True)
    commit = re.escape(os.environ.get("PQSIGN_COMMIT") or head.strip())
    for program in (tree / "bin").iterdir():
        answer = subprocess.check_output([program, "--version"], text=True)
        assert re.fullmatch(rf"{program.name} \d+\.\d+\.\d+\+{commit}(\.dirty)?\n", answer)
