"""Detached CMS passes between `pqsign` and OpenSSL, in both directions."""

import base64
import random
import subprocess

import pytest
from office import ISSUE, MIXED_LINE_ENDS, ML_DSA, Office, saved_differently, unpem

import vectors
from harness import MIB

SIGN = "pqsign cms sign --key leaf --cert chain.pem"
VERIFY = "pqsign cms verify --trust root.pem"
OPENSSL_VERIFY = "openssl cms -verify -binary -CAfile root.pem -content file"
OPENSSL_SIGN = "openssl cms -sign -signer other.pem -inkey other.key -in file -out file.cms"


def parse(der):
    """DER as nested [tag, contents] lists."""
    elements = []
    while der:
        start = 2 + (der[1] - 0x80 if der[1] > 0x80 else 0)
        end = start + (int.from_bytes(der[2:start]) if start > 2 else der[1])
        elements.append([der[0], parse(der[start:end]) if der[0] & 0x20 else der[start:end]])
        der = der[end:]
    return elements


def build(elements):
    der = b""
    for tag, contents in elements:
        body = build(contents) if tag & 0x20 else contents
        size = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1)
        der += bytes([tag]) + (bytes([0x80 + len(size)]) if len(body) > 127 else b"") + size + body
    return der


def signed_data(tree):
    return tree[0][1][1][1][0][1]


def with_openssl_signer(office, algorithm="ML-DSA-44"):
    office.write("file", MIXED_LINE_ENDS)
    office.run(
        f"openssl req -new -newkey {algorithm} -noenc -keyout other.key -subj /CN=Other -out o.csr"
    )
    office.run(f"{ISSUE} --profile email --email a@b.test o.csr -o other.pem")


@pytest.mark.parametrize("algorithm", ML_DSA)
def test_openssl_verifies_ours(daemon, algorithm):
    office = Office(daemon).set_up(algorithm)
    office.run("pqsign key rotate leaf")
    for content in (MIXED_LINE_ENDS, b"", random.Random(1).randbytes(MIB + 1)):
        office.write("file", content)
        office.run(f"{SIGN} file")
        verify = f"{OPENSSL_VERIFY} -x509_strict -purpose codesign"
        assert office.run(f"{verify} -inform pem -in file.cms") == content
        piped = office.run(f"{SIGN} --der -", content)
        assert office.run(f"{verify} -inform der", piped) == content
        assert b'OK, signed under the certificate "CN=Leaf"' in office.run(f"{VERIFY} file")
        office.write("file", content + b"\n")
        assert office.call(f"{verify} -inform der", piped).returncode != 0
        assert "other contents" in office.refusal(f"{VERIFY} file", status=1)
    printed = office.run("openssl cms -cmsout -print -inform pem -in file.cms")
    assert b"sha512" in printed and b"1.2.840.113549.1.9.52" in printed


@pytest.mark.parametrize("algorithm", ML_DSA)
def test_we_verify_openssls(office, algorithm):
    with_openssl_signer(office, algorithm)
    for flags in (
        "-md sha512 -outform pem",
        "-md sha384 -outform der -keyid",
        "-md sha256 -outform der -cades",
        "-md shake256 -outform der",
        "-md shake128 -outform der",
    ):
        office.run(f"{OPENSSL_SIGN} -binary -certfile ca.pem {flags}")
        office.run(f"{VERIFY} file")
        office.run(f"{VERIFY} --signature file.cms -", MIXED_LINE_ENDS)
        changed = MIXED_LINE_ENDS.replace(b"\r\n", b"\n")
        office.refusal(f"{VERIFY} --signature file.cms -", changed, status=1)


def test_what_we_do_not_take_from_openssl_is_explained(office):
    with_openssl_signer(office)
    sign = f"{OPENSSL_SIGN} -certfile ca.pem -md sha512"
    for flags, cause in [
        ("-outform pem", "-binary"),
        ("-binary", "S/MIME"),
        ("-binary -outform der -nodetach", "not detached"),
        ("-binary -outform der -nodetach -stream", "not detached"),
        ("-binary -outform der -md sha1", "the digest is sha1"),
        ("-binary -outform der -econtent_type 1.2.3", "not plain data"),
        ("-binary -outform der -signer other.pem -inkey other.key -nocerts", "exactly one signer"),
        ("-binary -outform der -nocerts", "signer's certificate"),
    ]:
        office.run(f"{sign} {flags}")
        assert cause in office.refusal(f"{VERIFY} file", status=1), flags
    office.run(f"{VERIFY} --chain other.pem file")


def test_a_foreign_file_at_the_default_name_is_kept(office):
    office.write("file", b"x")
    office.openssl_issue("other", None, key="rsa:2048")
    for foreign in (
        office.run("openssl cms -encrypt -in file -outform PEM other.pem"),
        office.run("openssl cms -sign -signer other.pem -inkey other.key -in file -outform DER"),
        bytes(2 * MIB),
    ):
        office.write("file.cms", foreign)
        assert "it was kept" in office.refusal(f"{SIGN} file")
        assert office.read("file.cms") == foreign
    office.run(f"{SIGN} file --output file.cms")
    office.write("file.cms", b"")
    for flags in ("--der", "", ""):
        office.run(f"{SIGN} {flags} file")
    office.run(f"{VERIFY} file")


def test_trust_and_purpose(office):
    office.write("file", b"x")
    office.run(f"{SIGN} file")
    assert "--trust is required" in office.refusal("pqsign cms verify file")
    office.run("pqsign cert self-sign --key ca --subject CN=Other -o other.pem")
    office.run(f"{SIGN} --cert root.pem file")
    assert "no trusted root" in office.refusal("pqsign cms verify --trust other.pem file", status=1)
    assert "expired" in office.refusal(f"{VERIFY} --at 2999-01-01 file", status=1)
    office.revoke("leaf.pem", "ca.crl")
    assert "revoked" in office.refusal(f"{VERIFY} --crl ca.crl file", status=1)
    assert "overwrite" in office.refusal(f"{SIGN} file -o file")
    assert "No such file" in office.refusal(f"{VERIFY} --signature missing file")

    # A root's own certificate passes OpenSSL's default purpose.
    own = office.run("pqsign cms sign --key root --cert root.pem --der -", b"x")
    office.run(f"{OPENSSL_VERIFY} -inform der", own)

    with_openssl_signer(office)
    office.run("pqsign key import other other.key")
    office.run(f"{ISSUE} --profile server --dns a.test o.csr -o other.pem")
    assert "not for signing" in office.refusal("pqsign cms sign --key other --cert other.pem file")
    office.run(f"{OPENSSL_SIGN} -binary -md sha512 -outform der -certfile ca.pem")
    assert "not for signing" in office.refusal(f"{VERIFY} file", status=1)


def test_attributes_cannot_be_passed_off_as_content(office):
    tree = parse(office.run(f"{SIGN} --der -", b"x"))
    signer = signed_data(tree)[-1][1][0][1]
    _, attributes = signer.pop(3)
    office.write("file", build([[0x31, attributes]]))
    office.write("file.cms", build(tree))
    assert "signed attributes of another" in office.refusal(f"{VERIFY} file", status=1)

    office.write("file", MIXED_LINE_ENDS)
    assert "not a signature of this" in office.refusal(f"{VERIFY} file", status=1)
    signer[-1][1] = office.run("pqsign sign --key leaf -", MIXED_LINE_ENDS)
    office.run(f"{VERIFY} --signature - file", build(tree))


def test_x509_signatures_cannot_be_passed_off_as_cms(office):
    office.run("pqsign cert crl --key ca --issuer ca.pem --allow-empty - -o ca.crl")
    office.run("pqsign cert self-sign --key leaf --subject CN=Own --profile client -o own.pem")
    for key, source, cause in [
        ("ca", "leaf.pem", "must have signed attributes"),
        ("ca", "ca.crl", "must have signed attributes"),
        ("root", "ca.pem", "must have signed attributes"),
        ("leaf", "leaf.csr", "signed part of a request"),
        ("leaf", "own.pem", "signed part of a request"),
    ]:
        [(_, (body, _, (_, bits)))] = parse(unpem(office.read(source)))
        tree = parse(office.run(f"pqsign cms sign --key {key} --cert {key}.pem --der -"))
        signer = signed_data(tree)[-1][1][0][1]
        del signer[3]
        signer[-1][1] = bits[1:]
        office.write("file", build([body]))
        office.write("file.cms", build(tree))
        assert cause in office.refusal(f"{VERIFY} --chain ca.pem file", status=1), source


@pytest.mark.parametrize("size", [7, 100_000])
def test_a_jws_cannot_be_passed_off_as_cms(office, size):
    tree = parse(office.run(f"{SIGN} --der -"))
    signer = signed_data(tree)[-1][1][0][1]
    del signer[3]
    jws = office.run("pqsign jws sign --key leaf -", bytes(size)).strip()
    body, _, signature = jws.rpartition(b".")
    signer[-1][1] = base64.urlsafe_b64decode(signature + b"==")
    office.write("file.cms", build(tree))
    assert "signed part of a JWS" in office.refusal(f"{VERIFY} --signature file.cms -", body, 1)

    # A whole JWS is a file like any other.
    signer[-1][1] = office.run("pqsign sign --key leaf -", jws)
    office.write("file.cms", build(tree))
    office.run(f"{VERIFY} --signature file.cms -", jws)


def test_files_read_the_same_however_they_were_saved(office):
    office.write("file", b"x")
    signatures = saved_differently(office.run(f"{SIGN} -", b"x"))
    for signature, root in zip(signatures, saved_differently(office.read("root.pem")), strict=True):
        office.write("root.pem", root)
        office.run(f"{VERIFY} --signature - file", signature)
    for junk in (b"", b"junk", unpem(signatures[0])[:-1], b"\x30\x80" * 100_000, bytes(2 * MIB)):
        office.refusal(f"{VERIFY} --signature - file", junk, status=1)


def test_a_link_is_followed_only_if_it_is_named(office):
    office.write("file", b"file")
    office.write("target", b"precious")
    (office.home / "file.cms").symlink_to("target")
    assert "it is a link" in office.refusal(f"{SIGN} file")
    assert office.read("target") == b"precious"
    office.run(f"{SIGN} file -o file.cms")
    office.run(f"{VERIFY} --signature target file")


def test_a_pipe_takes_constant_memory(office):
    for line in (f"{SIGN} - -o big.cms", f"{VERIFY} --signature big.cms -"):
        with subprocess.Popen(
            line.split(), cwd=office.home, env=office.daemon.env, stdin=subprocess.PIPE
        ) as process:
            for _ in range(128):
                process.stdin.write(bytes(MIB))
            with open(f"/proc/{process.pid}/status") as status:
                peak = next(int(row.split()[1]) for row in status if row.startswith("VmHWM"))
        assert process.returncode == 0
        assert peak * 1024 < 64 * MIB


@vectors.needs_vectors
@pytest.mark.parametrize("level", [44, 65, 87])
def test_rfc_9882s_examples(new_daemon, level):
    office = Office(new_daemon())
    tree = parse(unpem((vectors.FOLDER / f"rfc9882/mldsa{level}-signed-attrs.pem").read_bytes()))
    _, [(_, content)] = signed_data(tree)[2][1].pop()
    office.write("example.cms", build(tree))
    root = vectors.FOLDER / f"rfc9881/ML-DSA-{level}.crt.pem"
    verify = f"pqsign cms verify --trust {root} --at 2026-01-01 --signature example.cms -"
    office.run(verify, content)
    office.refusal(verify, content + b"!", status=1)
