"""`pqsign cert verify`, whose rules CMS and git share, on chains that OpenSSL makes and judges."""

import pytest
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
        ("--crl unrelated.crl", "none was given"),
        ("--crl forged.crl", "does not verify"),
        (f"--crl clean.crl --at {later}", "due to be replaced"),
    ]:
        assert cause in office.refusal(f"{VERIFY} {flags} chain.pem", status=1), flags
    for crl in [*saved_differently(office.read("leaf.crl")), unpem(office.read("leaf.crl"))]:
        assert "is revoked" in office.refusal(f"{VERIFY} --crl - chain.pem", crl, status=1)
    assert "must not be empty" in office.refusal(f"{VERIFY} --crl '' chain.pem")
