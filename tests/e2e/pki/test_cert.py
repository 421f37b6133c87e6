"""`pqsign cert csr`, `self-sign` and `issue`, judged by OpenSSL and pyca/cryptography."""

import datetime
import ipaddress
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.x509.oid import ExtendedKeyUsageOID
from office import CRL, ISSUE, ML_DSA, Office, saved_differently, unpem

import vectors
from guarded import rule

SELF_SIGN = "pqsign cert self-sign --key root"
NEW_REQUEST = "openssl req -new -noenc -keyout new.key -subj /CN=New"
STRICT = "openssl verify -x509_strict -CAfile root.pem -untrusted ca.pem"


def extension(certificate, kind):
    return certificate.extensions.get_extension_for_class(kind)


def issued(office, flags, stdin=b""):
    return x509.load_pem_x509_certificate(office.run(f"{ISSUE} {flags}", stdin))


def python_request(subject, *names):
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name(subject))
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
    request = builder.sign(ed25519.Ed25519PrivateKey.generate(), None)
    return request.public_bytes(serialization.Encoding.PEM)


@pytest.mark.parametrize("algorithm", ML_DSA)
def test_openssl_takes_the_chain_and_shakes_hands(daemon, algorithm):
    office = Office(daemon).set_up(algorithm)
    office.run("openssl req -verify -noout -in leaf.csr")
    office.run(f"{NEW_REQUEST} -newkey {algorithm} -out www.csr")
    office.run(f"{ISSUE} --profile server --dns www.test www.csr -o www.pem")
    office.run(f"{CRL} - -o ca.crl")
    office.run("pqsign cert crl --key root --issuer root.pem --allow-empty - -o root.crl")
    for check in ("-crl_check", "-crl_check_all"):
        crls = f"{check} -check_ss_sig -CRLfile root.crl -CRLfile ca.crl"
        assert office.run(f"{STRICT} {crls} root.pem ca.pem www.pem leaf.pem").count(b": OK") == 4

    serve = (
        "openssl s_server -unix tls -naccept 2 -www -cert www.pem -key new.key -cert_chain ca.pem"
    )
    connect = "openssl s_client -unix tls -brief -verify_return_error -x509_strict -CAfile root.pem"
    with subprocess.Popen(serve.split(), cwd=office.home, stdout=subprocess.PIPE) as server:
        try:
            while b"ACCEPT" not in server.stdout.readline():
                assert server.poll() is None
            good = office.call(f"{connect} -verify_hostname www.test")
            bad = office.call(f"{connect} -verify_hostname other.test")
        finally:
            server.kill()
    assert good.returncode == 0, good.stderr
    assert f"Signature type: {algorithm.replace('-', '').lower()}".encode() in good.stderr
    assert b"hostname mismatch" in bad.stderr


@pytest.mark.parametrize("algorithm", ML_DSA)
def test_pyca_reads_our_keys_and_checks_our_signatures(daemon, algorithm):
    office = Office(daemon).set_up(algorithm)
    key = serialization.load_pem_public_key(office.run("pqsign key public ca"))
    assert key.public_bytes_raw() == daemon.api.GetKey(name="ca").key.public_key
    assert key == office.certificate("ca.pem").public_key()
    leaf = office.certificate("leaf.pem")
    key.verify(leaf.signature, leaf.tbs_certificate_bytes)
    request = x509.load_pem_x509_csr(office.read("ca.csr"))
    key.verify(request.signature, request.tbs_certrequest_bytes)


def test_fields_follow_rfc_5280(office):
    root, ca, leaf = (office.certificate(f"{name}.pem") for name in ("root", "ca", "leaf"))
    assert len({c.serial_number for c in (root, ca, leaf)}) == 3
    for made, issuer, days, constraints in [
        (root, root, 3650, x509.BasicConstraints(True, None)),
        (ca, root, 1825, x509.BasicConstraints(True, 0)),
        (leaf, ca, 365, x509.BasicConstraints(False, None)),
    ]:
        assert 2**126 <= made.serial_number < 2**127
        assert (made.not_valid_after_utc - made.not_valid_before_utc).days == days
        assert made.not_valid_before_utc >= issuer.not_valid_before_utc
        assert extension(made, x509.BasicConstraints).value == constraints
        assert extension(made, x509.BasicConstraints).critical
        usage = extension(made, x509.KeyUsage)
        assert usage.critical and usage.value.digital_signature
        assert usage.value.key_cert_sign == usage.value.crl_sign == constraints.ca
        own, above = (
            x509.SubjectKeyIdentifier.from_public_key(c.public_key()) for c in (made, issuer)
        )
        assert extension(made, x509.SubjectKeyIdentifier).value == own
        assert extension(made, x509.AuthorityKeyIdentifier).value.key_identifier == above.digest

    late = office.run(f"{SELF_SIGN} --subject CN=Late --days 20000 --der")
    dates = office.run("openssl asn1parse -inform der", late)
    assert dates.count(b"UTCTIME") == dates.count(b"GENERALIZEDTIME") == 1


def test_profiles_names_and_urls(office):
    for profile, purpose in [
        ("server", ExtendedKeyUsageOID.SERVER_AUTH),
        ("Client", ExtendedKeyUsageOID.CLIENT_AUTH),
        ("code-signing", ExtendedKeyUsageOID.CODE_SIGNING),
        ("email", ExtendedKeyUsageOID.EMAIL_PROTECTION),
    ]:
        made = issued(
            office,
            f"--profile {profile} --dns *.a.test leaf.csr --dns b.test --ip ::1 --ip 192.0.2.1 "
            "--email a@b.test --uri spiffe://b.test/a,DNS:c --days 030 "
            "--crl-url http://b.test/crl --issuer-url http://b.test/ca",
        )
        assert list(extension(made, x509.ExtendedKeyUsage).value) == [purpose]
    assert (made.not_valid_after_utc - made.not_valid_before_utc).days == 30
    assert list(extension(made, x509.SubjectAlternativeName).value) == [
        x509.DNSName("*.a.test"),
        x509.DNSName("b.test"),
        x509.IPAddress(ipaddress.ip_address("::1")),
        x509.IPAddress(ipaddress.ip_address("192.0.2.1")),
        x509.RFC822Name("a@b.test"),
        x509.UniformResourceIdentifier("spiffe://b.test/a,DNS:c"),
    ]
    (point,) = extension(made, x509.CRLDistributionPoints).value
    assert point.full_name[0].value == "http://b.test/crl"
    (access,) = extension(made, x509.AuthorityInformationAccess).value
    assert access.access_location.value == "http://b.test/ca"


def test_subjects_stay_text(office):
    def subject(text):
        return x509.load_pem_x509_certificate(office.run(f"{SELF_SIGN} --subject '{text}'")).subject

    wanted = r"CN=Zoë \"Z\" a/b\+c=d,O=Example\, Inc.,C=DE"
    for text in (
        r"CN=Zoë \"Z\" a/b+c\=d,O=Example\, Inc.,C=DE",
        r" cn = Zo\C3\AB \"Z\" a/b\+c\=d , o=Example\2C Inc., c=DE ",
        r"/C=DE/O=Example, Inc./CN=Zoë \"Z\" a\/b+c\=d",
    ):
        assert subject(text).rfc4514_string() == wanted
    for text, cause in [
        ("Root", "NAME=VALUE"),
        ("CN=a/O=b", "NAME=VALUE"),
        ("CN=a+O=b", "NAME=VALUE"),
        ("O=Example, Inc.", "NAME=VALUE"),
        ("CN=", "empty"),
        ("", "empty"),
        ("XY=a", "one of CN, O"),
        ("C=Germany", "two letters"),
        ("CN=" + "a" * 65, "at most 64"),
        (r"CN=\ff", "UTF-8"),
        (r"CN=a\00b", "control"),
        ('CN="a"', "quote"),
        ("CN=a\\", "backslash"),
    ]:
        assert cause in office.refusal(f"{SELF_SIGN} --subject '{text}'"), text


@pytest.mark.parametrize(
    "key",
    [
        "ML-DSA-44",
        "ed25519",
        "rsa:2048",
        "rsa:2048 -sigopt rsa_padding_mode:pss -sha384",
        "ec -pkeyopt ec_paramgen_curve:P-256",
        "ec -pkeyopt ec_paramgen_curve:P-521 -sha512",
        "composite",
    ],
)
def test_possession_is_proved(office, key):
    if key == "composite":
        office.daemon.api.KeyGen(name="new", algorithm="MLDSA65-ECDSA-P256-SHA512")
        request = office.run("pqsign cert csr --key new --subject CN=New --der")
    else:
        request = office.run(f"{NEW_REQUEST} -newkey {key} -outform der")
    office.run(f"{ISSUE} --profile client - -o new.pem", request)
    office.run("pqsign cert verify --trust root.pem --chain ca.pem new.pem")
    if key != "composite":
        office.run(f"{STRICT} -purpose sslclient new.pem")
        public_key = office.run("openssl pkey -in new.key -pubout")
        assert office.run("openssl x509 -in new.pem -noout -pubkey") == public_key
    for forged in (request.replace(b"New", b"Old", 1), request[:-1] + bytes([request[-1] ^ 1])):
        assert "does not prove possession" in office.refusal(f"{ISSUE} --profile client -", forged)


def test_weak_and_odd_requests_are_refused(office):
    for key, cause in [
        ("rsa:1024", "1024 bits"),
        ("rsa:2048 -sha1", "sha1WithRSAEncryption"),
        ("rsa:2048 -sha1 -sigopt rsa_padding_mode:pss", "need SHA-256"),
        ("ec -pkeyopt ec_paramgen_curve:P-224", "224 bits"),
        ("ec -pkeyopt ec_paramgen_curve:secp256k1", "NIST curve"),
        ("ed448", "1.3.101.113"),
    ]:
        request = office.run(f"{NEW_REQUEST} -newkey {key}")
        assert cause in office.refusal(f"{ISSUE} --profile client -", request), key
    hidden = python_request([x509.NameAttribute(x509.NameOID.COMMON_NAME, "bank.test\0.evil.test")])
    for request, cause in [
        (hidden, "not plain text"),
        (python_request([]), "needs a subject"),
        (office.read("leaf.pem"), '"CERTIFICATE", not a "CERTIFICATE REQUEST"'),
        (unpem(office.read("leaf.pem")), "not a well-formed certificate request"),
        (unpem(office.read("leaf.csr"))[:-1], "not a well-formed certificate request"),
        (office.read("leaf.csr") + office.read("ca.csr"), "2 blocks"),
        (b"", "empty"),
    ]:
        assert cause in office.refusal(f"{ISSUE} --profile client -", request)


def test_a_requests_extensions_are_not_copied(office):
    office.run(
        f"{NEW_REQUEST} -newkey ed25519 -out greedy.csr -addext basicConstraints=critical,CA:TRUE "
        "-addext keyUsage=keyCertSign -addext extendedKeyUsage=codeSigning "
        "-addext 1.2.3.4=DER:0500 -addext subjectAltName=DNS:bank.test,IP:::1"
    )
    plain = issued(office, "--profile client leaf.csr")
    for flags, names in [("", []), ("--copy-names --dns a.test", ["a.test", "bank.test", "::1"])]:
        made = issued(office, f"--profile client greedy.csr {flags}")
        rest = [e for e in made.extensions if e.oid != x509.SubjectAlternativeName.oid]
        assert [e.oid for e in rest] == [e.oid for e in plain.extensions]
        assert rest[:3] == list(plain.extensions)[:3]
        granted = [e.value for e in made.extensions if e not in rest]
        assert [str(name.value) for value in granted for name in value] == names
    assert "DNS:bank.test, IP:::1" in office.refusal(f"{ISSUE} --profile server greedy.csr")

    nameless = python_request([], x509.DNSName("a.test"))
    made = issued(office, "--profile server --copy-names -", nameless)
    assert extension(made, x509.SubjectAlternativeName).critical
    for name in (x509.DNSName("a.test\0.b.test"), x509.RegisteredID(x509.NameOID.TITLE)):
        request = python_request([], name)
        assert "DNS name" in office.refusal(f"{ISSUE} --profile client --copy-names -", request)

    ours = office.run("pqsign cert csr --key leaf --subject CN=x --dns x.test")
    assert b"DNS:x.test" in office.run("openssl req -verify -noout -text", ours)


def test_an_issuer_grants_no_more_than_it_has(office):
    for flags, cause in [
        ("--profile intermediate", "path length of 0"),
        ("--profile root", "self-signed"),
        ("--profile web", "not one of root, intermediate"),
        ("--profile client --days 1826", "at most 1824 days"),
        ("--profile client --days 0", "from 1 to"),
        ("--profile client --path-length 0", "only a CA"),
        ("--profile client --subject CN=CA", "issuer's subject"),
        ("--profile server", "needs a DNS name"),
        ("--profile email", "needs an email address"),
        ("--profile server --dns a.test,DNS:b.test", "one ASCII DNS name"),
        ("--profile server --dns 192.0.2.1", "one ASCII DNS name"),
        ("--profile server --ip 192.0.2", "an IP address"),
        ("--profile email --email 'A <a@b.test>'", "email address"),
        ("--profile client --crl-url b.test/crl", "URI"),
        ("--profile client -o ca.pem", "overwrite"),
    ]:
        assert cause in office.refusal(f"{ISSUE} leaf.csr {flags}"), flags
    by_leaf = "pqsign cert issue --key leaf --issuer leaf.pem --profile client ca.csr"
    assert "not a CA's" in office.refusal(by_leaf)

    office.run(f"{SELF_SIGN} --subject CN=Short --days 2 --path-length 2 -o short.pem")
    by_short = "pqsign cert issue --key root --issuer short.pem --profile intermediate ca.csr"
    assert "less than the issuer's" in office.refusal(f"{by_short} --path-length 2")
    summary = office.run(f"{by_short} --path-length 1 -o sub.pem").decode()
    sub = office.certificate("sub.pem")
    assert f"serial {sub.serial_number:X} " in summary
    assert sub.not_valid_after_utc == office.certificate("short.pem").not_valid_after_utc
    assert extension(sub, x509.BasicConstraints).value.path_length == 1

    dates = "-not_before 20200101000000Z -not_after 20210101000000Z"
    for name, flags, cause in [
        ("old", dates, "expired at 2021-01-01"),
        ("limited", "-addext keyUsage=cRLSign", "keyCertSign"),
    ]:
        office.openssl_issue(name, None, f"-addext basicConstraints=CA:TRUE {flags}")
        office.run(f"pqsign key import {name} {name}.key")
        by_it = f"pqsign cert issue --key {name} --issuer {name}.pem --profile client leaf.csr"
        assert cause in office.refusal(by_it)


def test_the_certificate_fixes_the_keys_version(office):
    for _ in range(2):
        office.run("pqsign key rotate ca")
    office.run("pqsign key disable ca --key-version 3")
    office.run(f"{ISSUE} --profile client leaf.csr -o later.pem")
    office.run(f"{CRL} - -o ca.crl")
    office.run(f"{STRICT} -crl_check -CRLfile ca.crl later.pem")
    second = office.run("pqsign cert csr --key ca --key-version 2 --subject CN=x")
    public_key = office.run("pqsign key public ca --key-version 2")
    assert office.run("openssl req -noout -pubkey", second) == public_key

    office.run("pqsign key disable ca --key-version 1")
    assert "disabled" in office.refusal(f"{ISSUE} --profile client leaf.csr")
    assert "no version of the key leaf" in office.refusal(
        "pqsign cert crl --key leaf --issuer ca.pem --allow-empty -"
    )


def test_keys_that_cannot_sign_certificates(daemon):
    office = Office(daemon)
    for name, flags, cause in [
        ("old", "--algorithm Dilithium3", "no standard"),
        ("kem", "--algorithm ML-KEM-768", "ML-KEM-768"),
        ("bound", "--context ci", "bound to a context"),
    ]:
        office.run(f"pqsign key create {name} {flags}")
        assert cause in office.refusal(f"pqsign cert self-sign --key {name} --subject CN=x")
    office.run("pqsign key create none --context ''")
    office.run("pqsign cert self-sign --key none --subject CN=x -o x.pem")
    office.run("openssl verify -check_ss_sig -CAfile x.pem x.pem")


@pytest.mark.parametrize("permission", ["sign", "sign-mu"])
def test_either_permission_to_sign_will_do(guarded, permission):
    guarded.start(rule("ca", "root", permission, socket="ca"))
    office = Office(guarded.daemon)
    as_ca = f"pqsign --address unix:{guarded.group_socket} cert self-sign --subject CN=x"
    office.run(f"{as_ca} --key root -o x.pem")
    office.run("openssl verify -check_ss_sig -CAfile x.pem x.pem")
    office.refusal(f"{as_ca} --key release/a")


def test_files_read_the_same_however_they_were_saved(office):
    request, issuer = office.read("leaf.csr"), office.read("ca.pem")
    requests = [*saved_differently(request), unpem(request), request.replace(b"CERT", b"NEW CERT")]
    issuers = [*saved_differently(issuer), unpem(issuer), issuer + office.read("root.pem")]
    leaf = office.certificate("leaf.pem")
    for request, issuer in zip(requests, issuers, strict=True):
        office.write("ca.pem", issuer)
        made = issued(office, "--profile client -", request)
        assert (made.subject, made.issuer) == (leaf.subject, leaf.issuer)
        assert made.public_key() == leaf.public_key()


@vectors.needs_vectors
def test_other_implementations_keys_and_certificates(daemon):
    office = Office(daemon)
    office.run(f"{NEW_REQUEST} -newkey ed25519 -out new.csr")
    keys = sorted((vectors.FOLDER / "interop").glob("*/*_priv.der"))
    anchors = set()
    for number, key in enumerate(keys):
        anchor = key.with_name(key.name.split("_")[0] + "_ta.der")
        office.run(f"pqsign key import k{number} {key}")
        # `issue` finds the key only if it is the one in the certificate.
        ca = f"--key k{number} --issuer {anchor}"
        result = office.call(f"pqsign cert issue {ca} --profile client new.csr -o new.pem")
        theirs = x509.load_der_x509_certificate(anchor.read_bytes())
        if theirs.not_valid_after_utc < datetime.datetime.now(datetime.UTC):
            assert b"expired at" in result.stderr, key
        else:
            assert result.returncode == 0, (key, result.stderr)
            if anchor not in anchors:
                office.run(f"openssl x509 -in {anchor} -out anchor.pem")
                office.run("openssl verify -CAfile anchor.pem new.pem")
                office.run(f"pqsign cert verify --trust {anchor} new.pem")
        anchors.add(anchor)
    assert (len(keys), len(anchors)) == (51, 21)


def test_a_leaf_cannot_respell_its_issuers_subject(office):
    office.write("printable.cnf", b"[req]\nstring_mask=default\n")
    request = "openssl req -new -newkey ed25519 -noenc -keyout same.key -out same.csr"
    for flags in ("-subj /CN=ca", "-subj '/CN= CA '", "-subj /CN=CA -config printable.cnf"):
        office.run(f"{request} {flags}")
        assert "issuer's subject" in office.refusal(f"{ISSUE} --profile client same.csr"), flags
