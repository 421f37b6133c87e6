"""`pqsign cert verify`, whose rules CMS and git share, on chains that OpenSSL makes and judges."""

import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from office import CRL, Office, saved_differently, unpem

CA = "-addext basicConstraints=critical,CA:TRUE"
VERIFY = "pqsign cert verify --trust root.pem"
ONLY_A = "-addext nameConstraints=critical,permitted;DNS:a.test"
EXPIRED = "-not_before 20200101000000Z -not_after 20210101000000Z"


@pytest.fixture
def empty(new_daemon):
    """No daemon runs here."""
    return Office(new_daemon())


@pytest.mark.parametrize(
    ("root", "ca", "leaf", "cause"),
    [
        (CA, CA, "", None),
        (f"{CA},pathlen:1", f"{CA},pathlen:0", CA, None),
        (f"{CA},pathlen:0", CA, "", "path length"),
        (CA, "", "", "not a CA's"),
        (CA, "-addext basicConstraints=CA:FALSE", "", "not a CA's"),
        (CA, f"{CA} -addext keyUsage=cRLSign", "", "keyCertSign"),
        (f"{CA} {ONLY_A}", CA, "-addext subjectAltName=DNS:www.a.test", None),
        (f"{CA} {ONLY_A}", CA, "-addext subjectAltName=DNS:b.test", "name constraints"),
        (CA, f"{CA} -addext 1.2.3=critical,DER:0500", "", "critical extension"),
        (CA, CA, "-addext 1.2.3=DER:0500", None),
        (CA, CA, EXPIRED, "expired"),
        (CA, f"{CA} {EXPIRED}", "", "expired"),
        (f"{CA} {EXPIRED}", CA, "", "expired"),
        (CA, CA, "-not_before 20990101000000Z -not_after 20991231000000Z", "not valid before"),
    ],
)
def test_we_agree_with_openssl(empty, root, ca, leaf, cause):
    empty.openssl_issue("root", None, root)
    empty.openssl_issue("ca", "root", ca)
    empty.openssl_issue("leaf", "ca", leaf)
    theirs = empty.call("openssl verify -CAfile root.pem -untrusted ca.pem leaf.pem")
    assert (theirs.returncode == 0) == (cause is None)
    if cause is None:
        assert empty.run(f"{VERIFY} --chain ca.pem leaf.pem") == b"leaf.pem: OK\n"
    else:
        assert cause in empty.refusal(f"{VERIFY} --chain ca.pem leaf.pem", status=1)


@pytest.mark.parametrize("key", ["rsa:2048", "ed25519", "ec -pkeyopt ec_paramgen_curve:P-384"])
def test_a_classical_root_and_its_namesake(empty, key):
    empty.openssl_issue("root", None, CA, key)
    empty.openssl_issue("leaf", "root")
    genuine = empty.read("root.pem")
    empty.openssl_issue("root", None, CA, key)
    assert "does not verify" in empty.refusal(f"{VERIFY} leaf.pem", status=1)
    empty.run(f"{VERIFY} --trust - leaf.pem", genuine)


def test_only_a_trusted_root_counts(office):
    assert "--trust is required" in office.refusal("pqsign cert verify chain.pem")
    assert 'whose issuer is "CN=CA"' in office.refusal(f"{VERIFY} leaf.pem", status=1)
    office.run("pqsign cert self-sign --key leaf --subject CN=Root -o namesake.pem")
    with_root = "pqsign cert verify --trust namesake.pem --chain root.pem chain.pem"
    assert "does not verify" in office.refusal(with_root, status=1)
    office.run("pqsign cert verify --trust leaf.pem leaf.pem")
    assert "expired" in office.refusal(f"{VERIFY} --at 2999-01-01 chain.pem", status=1)


def test_a_maze_of_certificates_is_given_up(office):
    maze = [office.run("pqsign cert self-sign --key ca --subject CN=CA") for _ in range(8)]
    assert "gave up" in office.refusal(f"{VERIFY} --chain - leaf.pem", b"".join(maze), status=1)


def test_revocation(office):
    by_root = "pqsign cert crl --key root --issuer root.pem"
    office.run(f"{CRL} - --days 1 -o clean.crl")
    office.revoke("leaf.pem", "leaf.crl")
    office.revoke("ca.pem", "ca.crl", by_root)
    office.revoke("leaf.pem", "unrelated.crl", by_root)
    office.run("pqsign cert self-sign --key leaf --subject CN=CA -o namesake.pem")
    office.run("pqsign cert crl --key leaf --issuer namesake.pem --allow-empty - -o forged.crl")
    office.run(f"{VERIFY} --crl clean.crl --crl forged.crl --crl unrelated.crl chain.pem")
    later = office.certificate("leaf.pem").not_valid_after_utc.isoformat()
    for flags, cause in [
        ("--crl leaf.crl", '"CN=Leaf" is revoked'),
        ("--crl clean.crl --crl leaf.crl", '"CN=Leaf" is revoked'),
        ("--crl clean.crl --crl ca.crl", '"CN=CA" is revoked'),
        ("--crl unrelated.crl", 'CRL from "CN=CA": none was given'),
        ("--crl clean.crl", 'CRL from "CN=Root": none was given'),
        ("--crl forged.crl", "does not verify"),
        (f"--crl clean.crl --at {later}", "due to be replaced"),
    ]:
        assert cause in office.refusal(f"{VERIFY} {flags} chain.pem", status=1), flags
    for crl in [*saved_differently(office.read("leaf.crl")), unpem(office.read("leaf.crl"))]:
        assert "is revoked" in office.refusal(f"{VERIFY} --crl - chain.pem", crl, status=1)
    assert "must not be empty" in office.refusal(f"{VERIFY} --crl '' chain.pem")


def test_a_trusted_certificate_can_be_revoked(office):
    by_root = "pqsign cert crl --key root --issuer root.pem --allow-empty"
    office.run(f"{CRL} - -o clean.crl")
    office.run(f"{by_root} - -o root.crl")
    office.revoke("leaf.pem", "leaf.crl")
    office.revoke("ca.pem", "ca.crl", by_root)
    office.run("pqsign cert self-sign --key leaf --subject CN=CA -o namesake.pem")
    office.run("pqsign cert crl --key leaf --issuer namesake.pem --allow-empty - -o forged.crl")
    for trusted, others, crls, cause in [
        ("leaf", "ca root", "clean root", None),
        ("leaf ca root", "", "clean root", None),
        ("leaf", "ca", "leaf", '"CN=Leaf" is revoked'),
        ("leaf root", "namesake ca", "forged leaf root", '"CN=Leaf" is revoked'),
        ("ca root", "", "clean ca", '"CN=CA" is revoked'),
        ("ca", "root", "clean ca", '"CN=CA" is revoked'),
        ("leaf root", "ca", "clean ca", '"CN=CA" is revoked'),
        ("ca", "", "clean ca", "certificate is needed"),
        ("leaf", "", "leaf", "certificate is needed"),
        ("leaf", "namesake", "forged", "certificate is needed"),
        ("leaf", "ca", "forged", "does not verify"),
        ("leaf", "ca", "root", "none was given"),
        ("root", "ca", "clean", '"CN=Root": none was given'),
        ("ca root", "", "clean", '"CN=Root": none was given'),
        ("leaf root", "ca", "clean", '"CN=Root": none was given'),
    ]:
        for name, parts, kind in [
            ("trusted", trusted, "pem"),
            ("others", f"leaf {others}", "pem"),
            ("crls", crls, "crl"),
        ]:
            office.write(name, b"".join(office.read(f"{part}.{kind}") for part in parts.split()))
        ours = "pqsign cert verify --trust trusted --chain others --crl crls leaf.pem"
        if cause is None:
            office.run(ours)
        else:
            assert cause in office.refusal(ours, status=1), (trusted, others, crls)
        if "root" in trusted:
            theirs = "openssl verify -crl_check_all -CAfile trusted -untrusted others -CRLfile crls"
            assert (office.call(f"{theirs} leaf.pem").returncode == 0) == (cause is None)

    office.run("pqsign cert verify --trust ca.pem --crl clean.crl leaf.pem")
    office.run(f"{VERIFY} --crl root.crl root.pem")
    assert "none was given" in office.refusal(f"{VERIFY} --crl clean.crl root.pem", status=1)
    office.write("file", b"x")
    office.run("pqsign cms sign --key leaf --cert chain.pem file")
    pinned = "pqsign cms verify --trust leaf.pem file --crl"
    office.run(f"{pinned} clean.crl")
    by_chain = "pqsign cms verify --trust root.pem file --crl clean.crl"
    assert '"CN=Root": none was given' in office.refusal(by_chain, status=1)
    office.run(f"{by_chain} --crl root.crl")
    assert "is revoked" in office.refusal(f"{pinned} leaf.crl", status=1)


def test_only_a_full_and_current_crl_counts(empty):
    empty.openssl_issue("root", None, CA, "ed25519")
    empty.openssl_issue("leaf", "root", "-not_before 20200101000000Z")
    empty.run("openssl x509 -in root.pem -key root.key -not_before 20200101000000Z -out root.pem")
    key = serialization.load_pem_private_key(empty.read("root.key"), None)
    now = datetime.datetime.now(datetime.UTC)

    def write_crl(on_list=None, on_entry=None, minutes_ahead=-1):
        entry = x509.RevokedCertificateBuilder(1, now)
        crl = x509.CertificateRevocationListBuilder(
            empty.certificate("root.pem").subject,
            now + datetime.timedelta(minutes=minutes_ahead),
            now + datetime.timedelta(days=7),
        )
        crl = crl.add_extension(x509.CRLNumber(2), False)
        crl = crl.add_extension(*on_list) if on_list else crl
        entry = entry.add_extension(*on_entry) if on_entry else entry
        signed = crl.add_revoked_certificate(entry.build()).sign(key, None)
        empty.write("root.crl", signed.public_bytes(serialization.Encoding.PEM))

    ours = f"{VERIFY} --crl root.crl leaf.pem"
    theirs = "openssl verify -crl_check -CAfile root.pem -CRLfile root.crl leaf.pem"
    unknown = x509.UnrecognizedExtension(x509.ObjectIdentifier("1.2.3"), b"\5\0")
    only_cas = x509.IssuingDistributionPoint(None, None, False, True, None, False, False)
    write_crl((unknown, False), (unknown, False))
    empty.run(theirs)
    empty.run(ours)
    for flaw, cause, status in [
        ({"on_list": (only_cas, False)}, "partial", 2),
        ({"on_list": (x509.DeltaCRLIndicator(1), False)}, "delta", 2),
        ({"on_list": (unknown, True)}, "critical extension", 2),
        ({"on_entry": (unknown, True)}, "entry of the CRL has a critical", 2),
        ({"minutes_ahead": 70}, "in the future", 1),
    ]:
        write_crl(**flaw)
        assert empty.call(theirs).returncode != 0, cause
        assert cause in empty.refusal(ours, status=status)
    write_crl(on_entry=(x509.CertificateIssuer([x509.DNSName("a.test")]), False))
    assert "indirect" in empty.refusal(ours)
    write_crl(minutes_ahead=50)
    empty.run(ours)
    empty.run(f"{ours} --at 2021-01-01")
