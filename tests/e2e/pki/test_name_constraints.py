"""`cert verify`, `cert issue` and OpenSSL hold a name to the same constraints."""

import pytest
from office import ISSUE, Office

CA = "-addext basicConstraints=critical,CA:TRUE"
LIMITS = (
    "-addext nameConstraints=critical,permitted;DNS:a.test,excluded;DNS:no.a.test,"
    "permitted;email:a.test,permitted;IP:10.0.0.0/255.0.0.0,excluded;IP:10.9.0.0/255.255.0.0"
)
BROKEN = 'breaks the name constraints of the certificate "CN=root"'
PERMITTED, EXCLUDED = b"error 47", b"error 48"


@pytest.fixture
def limited(daemon):
    office = Office(daemon)
    office.openssl_issue("root", None, f"{CA} {LIMITS}")
    office.run("pqsign key import root root.key")
    office.run("pqsign cert csr --key root --subject CN=Any -o any.csr")
    return office


def test_we_agree_with_openssl(limited):
    verify = "pqsign cert verify --trust root.pem leaf.pem"
    for subject, name, error in [
        ("/CN=www.a.test", "", None),
        ("/CN=Example Inc.", "", None),
        ("/CN=builder", "", None),
        ("/CN=b.test", "DNS:a.test", None),
        ("/CN=b.test", "", PERMITTED),
        ("/CN=b.test", "email:me@a.test", PERMITTED),
        ("/CN=a.test/CN=b.test", "", PERMITTED),
        ("/CN=NO.a.test", "", EXCLUDED),
        ("/CN=x", "DNS:b.test", PERMITTED),
        ("/CN=x", "email:me@b.test", PERMITTED),
        ("/CN=x", "IP:10.1.2.3", None),
        ("/CN=x", "IP:11.1.2.3", PERMITTED),
        ("/CN=x", "IP:a00::1", PERMITTED),
        ("/CN=x", "IP:10.9.2.3", EXCLUDED),
    ]:
        extension = f"-addext subjectAltName={name}" if name else ""
        limited.openssl_issue("leaf", "root", f"-subj '{subject}' {extension}")
        theirs = limited.call("openssl verify -CAfile root.pem leaf.pem")
        kind, _, value = name.partition(":")
        issue = "pqsign cert issue --key root --issuer root.pem --profile client any.csr"
        issue += f" --subject '{subject}'" + (f" --{kind.lower()} {value}" if name else "")
        if error is None:
            assert theirs.returncode == 0, (subject, name)
            limited.run(verify)
            limited.run("openssl verify -CAfile root.pem", limited.run(issue))
        else:
            assert error in theirs.stderr, (subject, name)
            assert BROKEN in limited.refusal(verify, status=1)
            assert BROKEN in limited.refusal(issue)

    # OpenSSL lets these by, though a TLS client may take them for hosts.
    for host in ("*.b.test", "b.test."):
        limited.openssl_issue("leaf", "root", f"-subj /CN={host}")
        assert BROKEN in limited.refusal(verify, status=1)


def test_constraints_reach_through_an_intermediate(limited):
    limited.run("pqsign key create ca")
    request = limited.run("pqsign cert csr --key ca --subject CN=ca.b.test")
    by_root = "pqsign cert issue --key root --issuer root.pem --profile intermediate -"
    assert BROKEN in limited.refusal(f"{by_root} --dns b.test", request)
    limited.write("ca.pem", limited.run(by_root, request) + limited.read("root.pem"))
    issue = f"{ISSUE} --profile server any.csr --dns"
    limited.run(f"{issue} a.test -o leaf.pem")
    limited.run("openssl verify -CAfile root.pem -untrusted ca.pem leaf.pem")
    limited.run("pqsign cert verify --trust root.pem --chain ca.pem leaf.pem")
    assert BROKEN in limited.refusal(f"{issue} b.test")
