"""`pqsign cert crl` and its list, judged by OpenSSL and pyca/cryptography."""

import datetime
import random

from cryptography import x509
from office import CRL

VERIFY = "openssl verify -x509_strict -crl_check -CAfile root.pem -untrusted ca.pem -CRLfile ca.crl"
LIST = "8F3A 2020-01-31T09:30:00Z keyCompromise\n01 2019-05-06\n"
ENTRIES = [(1, "2019-05-06 00:00", None), (0x8F3A, "2020-01-31 09:30", "keyCompromise")]


def sign(office, text, flags=""):
    return x509.load_pem_x509_crl(office.run(f"{CRL} - {flags}", text.encode()))


def entries(crl):
    return [
        (
            entry.serial_number,
            f"{entry.revocation_date_utc:%F %R}",
            next((e.value.reason.value for e in entry.extensions), None),
        )
        for entry in crl
    ]


def test_fields_follow_rfc_5280(office):
    ca = office.certificate("ca.pem")
    first, second, chosen = (
        sign(office, ""),
        sign(office, LIST),
        sign(office, "", "--number 7 --days 2"),
    )
    numbers = [
        c.extensions.get_extension_for_class(x509.CRLNumber).value for c in (first, second, chosen)
    ]
    assert numbers[0].crl_number < numbers[1].crl_number and numbers[2].crl_number == 7
    assert first.next_update_utc - first.last_update_utc == datetime.timedelta(days=7)
    assert chosen.next_update_utc - chosen.last_update_utc == datetime.timedelta(days=2)
    assert (first.issuer, len(first)) == (ca.subject, 0)
    ca.public_key().verify(second.signature, second.tbs_certlist_bytes)
    pointer = first.extensions.get_extension_for_class(x509.AuthorityKeyIdentifier).value
    assert (
        pointer.key_identifier == x509.SubjectKeyIdentifier.from_public_key(ca.public_key()).digest
    )


def test_random_entries_come_back(office):
    rng = random.Random(5280)
    reasons = [r.value for r in x509.ReasonFlags if r.value != "removeFromCRL"]
    serials = sorted({rng.getrandbits(rng.randint(1, 159)) + 1 for _ in range(500)})
    dates = [f"{rng.randint(1970, 2024)}-{rng.randint(1, 12):02}-28 23:59" for _ in serials]
    rows = [
        (serial, date, rng.choice(reasons)) for serial, date in zip(serials, dates, strict=True)
    ]
    text = "".join(f"{s:x} {date} {reason}\n" for s, date, reason in rng.sample(rows, len(rows)))
    wanted = [(s, date, None if reason == "unspecified" else reason) for s, date, reason in rows]
    assert entries(sign(office, text)) == wanted


def test_200_000_entries(office):
    rng = random.Random(1)
    lines = [f"{rng.getrandbits(127):X} 2020-01-01T00:00:00Z superseded" for _ in range(199_999)]
    lines.insert(1234, f"{office.certificate('leaf.pem').serial_number:X} 2020-01-01")
    office.run(f"{CRL} - -o ca.crl", "\n".join(lines).encode())
    assert len(x509.load_pem_x509_crl(office.read("ca.crl"))) == 200_000
    assert b"certificate revoked" in office.call(f"{VERIFY} leaf.pem").stderr
    ours = "pqsign cert verify --trust root.pem --crl ca.crl chain.pem"
    assert "is revoked" in office.refusal(ours, status=1)


def test_lists_read_the_same_however_they_were_saved(office):
    for text in [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n"),
        LIST.replace("\n", "\r").rstrip(),
        "# Revoked\n\n" + LIST.replace("\n", "  # Lost, 2020\n \n"),
        LIST.upper() + LIST.lower(),
        'Serial,Date,Reason\n"8f:3a","2020-01-31 09:30:00","Key Compromise"\n,,\n0x1,2019-05-06,\n',
        "serial no;date\n008F3A;2020-01-31T10:30+01:00;key-compromise\n1;2019-05-06;unspecified",
        "serial=8F3A\t2020-01-31 09:30\tKEY_COMPROMISE\nserial=01\t2019-05-06T00:00:00.000Z\n",
    ]:
        assert entries(sign(office, text)) == ENTRIES, text


def test_a_bad_list_names_its_line_and_leaves_the_old_crl(office):
    office.run(f"{CRL} - -o ca.crl")
    before = office.read("ca.crl")
    for line, cause in [
        ("Revoked certificates", 'line 3: "Revoked" is not a serial'),
        ("1.23E+10 2020-01-01", "not a serial"),
        ("00 2020-01-01", "not a serial"),
        ("-5 2020-01-01", "not a serial"),
        ("ab" * 21 + " 2020-01-01", "up to 20 bytes"),
        ("serial=AB", "a date must follow"),
        ("AB 01/02/2020", "not a date"),
        ("AB 20-01-02", "not a date"),
        ("AB 2020-02-30", "not a date"),
        ("AB infinite-past", "not a date"),
        ("AB 2999-01-01", "in the future"),
        ("AB 2020-01-01 removeFromCRL", "not one of unspecified, keyCompromise"),
        ("AB 2020-01-01 09:30 PM", 'the reason "PM"'),
        ("8f3a 2020-01-31 superseded", "lines 1 and 3"),
        ("A" * 2000, "over 1024 bytes"),
    ]:
        text = (LIST + line).replace("\n", "\r\n").encode()
        assert cause in office.refusal(f"{CRL} - -o ca.crl", text), line
    for nothing in (b"", b"serial,date,reason\n"):
        assert "no entries" in office.refusal(CRL.replace("--allow-empty", "- -o ca.crl"), nothing)
    assert "UTF-16" in office.refusal(f"{CRL} - -o ca.crl", LIST.encode("utf-16"))
    assert "over the limit of 128 MiB" in office.refusal(f"{CRL} /dev/zero -o ca.crl")
    assert "overwrite" in office.refusal(f"{CRL} ca.crl -o ca.crl")
    both = "pqsign cert crl --key ca --issuer - - -o ca.crl"
    assert "only one file" in office.refusal(both, office.read("ca.pem"))
    assert "not a CA's" in office.refusal(
        "pqsign cert crl --key leaf --issuer leaf.pem -", LIST.encode()
    )
    assert office.read("ca.crl") == before
