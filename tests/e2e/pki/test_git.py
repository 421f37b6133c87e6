"""git signs and verifies through `pqsign`, as its gpg.x509.program."""

import pytest
from cryptography.hazmat.primitives import hashes
from office import MIXED_LINE_ENDS

GIT = "git -C repo"


@pytest.fixture
def repo(office):
    """Its HEAD is a signed commit."""
    office.daemon.env = {k: v for k, v in office.daemon.env.items() if not k.startswith("GIT_")}
    office.run("git init -q repo")
    for setting in (
        "user.name Tester",
        "user.email tester@example.com",
        "gpg.format x509",
        "gpg.x509.program pqsign",
        "user.signingKey leaf",
        "pqsign.certificate ~/chain.pem",
        f"pqsign.trust {office.home}/root.pem",
    ):
        office.run(f"{GIT} config {setting}")
    message = MIXED_LINE_ENDS.replace(b"\0", b"")
    office.run(f"{GIT} commit -S --allow-empty --cleanup=verbatim -F -", message)
    return office


def verdict(repo, flags="", commit="HEAD"):
    letter = repo.run(f"{GIT} {flags} log -1 --format=%G? {commit}").decode().strip()
    assert (repo.call(f"{GIT} {flags} verify-commit {commit}").returncode == 0) == (letter == "G")
    return letter


def test_commits_and_tags_verify_after_a_rotation(repo):
    repo.run("pqsign key rotate leaf")
    repo.run(f"{GIT} commit -S --allow-empty -m second")
    repo.run(f"{GIT} tag -s v1 -m one")
    assert repo.daemon.stop() == 0
    fingerprint = repo.certificate("leaf.pem").fingerprint(hashes.SHA256()).hex().upper()
    log = repo.run(f"{GIT} log '--format=%G? %GS %GT %GF'").decode()
    assert log == f"G CN=Leaf fully {fingerprint}\n" * 2
    assert verdict(repo) == "G"
    repo.run(f"{GIT} verify-tag v1")


def test_openssl_verifies_a_tag(repo):
    repo.run(f"{GIT} tag -s v1 -m one")
    payload, begin, rest = repo.run(f"{GIT} cat-file tag v1").partition(b"-----BEGIN")
    repo.write("payload", payload)
    verify = "openssl cms -verify -binary -inform pem -content payload -CAfile root.pem"
    repo.run(f"{verify} -purpose codesign", (begin + rest).replace(b"SIGNED MESSAGE", b"CMS"))


def test_nothing_else_is_good(repo):
    commit = repo.run(f"{GIT} cat-file commit HEAD")

    def store(altered):
        return repo.run(f"{GIT} hash-object -t commit -w --stdin", altered).decode()

    assert verdict(repo, commit=store(commit + b"more")) == "B"
    assert verdict(repo, commit=store(commit.replace(b" MII", b" AII", 1))) == "E"
    repo.revoke("leaf.pem", "ca.crl")
    assert verdict(repo, "-c pqsign.crl=~/ca.crl") == "R"
    assert b"pqsign.crls is not" in repo.call(f"{GIT} -c pqsign.crls=x verify-commit HEAD").stderr

    repo.run(f"{GIT} config --unset pqsign.trust")
    assert verdict(repo) == "E"
    assert b"git config pqsign.trust" in repo.call(f"{GIT} verify-commit HEAD").stderr
    repo.run("pqsign cert self-sign --key ca --subject CN=Other -o other.pem")
    assert verdict(repo, "-c pqsign.trust=~/other.pem") == "E"

    repo.openssl_issue("old", None, "-addext basicConstraints=CA:TRUE")
    repo.run("pqsign key import old old.key")
    by_old = "pqsign cert issue --key old --issuer old.pem"
    repo.run(f"{by_old} --profile code-signing leaf.csr -o chain.pem")
    repo.run(f"{GIT} commit -S --allow-empty -m second")
    dates = "-not_before 20200101000000Z -not_after 20210101000000Z"
    repo.run(f"openssl x509 -in old.pem -key old.key {dates} -out expired.pem")
    assert verdict(repo, "-c pqsign.trust=~/old.pem") == "G"
    assert verdict(repo, "-c pqsign.trust=~/expired.pem") == "Y"


def test_a_wrong_setting_is_an_error_and_not_an_unsigned_commit(repo):
    repo.run("pqsign cert crl --key ca --issuer ca.pem --allow-empty - -o ca.crl")
    for name in ("root.pem", "chain.pem", "ca.crl"):
        repo.write(f"repo/{name}", repo.read(name))
    for setting, cause in [
        ("trust=root.pem", b"pqsign.trust must be an absolute path"),
        ("trust=-", b"pqsign.trust must be an absolute path"),
        ("crl=./ca.crl", b"pqsign.crl must be an absolute path"),
        ("certificate=chain.pem", b"pqsign.certificate must be an absolute path"),
        ("trusts=/root.pem", b"pqsign.trusts is not"),
        ("trust=~no-such-user/root.pem", b"cannot read git's configuration"),
        ("trust=~/missing.pem", b"No such file"),
    ]:
        assert verdict(repo, f"-c pqsign.{setting}") == "E", setting
        assert cause in repo.call(f"{GIT} -c pqsign.{setting} verify-commit HEAD").stderr


def test_a_subject_cannot_forge_a_status_line(repo):
    repo.run(
        "openssl req -x509 -newkey ML-DSA-44 -noenc -keyout odd.key -out chain.pem "
        "-subj '/CN=x\n[GNUPG:] GOODSIG 1 Boss'"
    )
    repo.run("pqsign key import odd odd.key")
    repo.run(f"{GIT} commit -Sodd --allow-empty -m odd")
    assert b"\n[GNUPG:] GOODSIG" not in repo.call(f"{GIT} verify-commit --raw HEAD").stderr
    assert verdict(repo) == "E"


def test_a_failure_to_sign_stops_the_commit(repo):
    head = repo.run(f"{GIT} rev-parse HEAD")
    commit = f"{GIT} commit --allow-empty -m x"
    assert repo.call(f"{commit} -Sroot").returncode != 0
    repo.run(f"{GIT} config --unset pqsign.certificate")
    assert repo.call(f"{commit} -S").returncode != 0
    assert "pqsign.certificate" in repo.refusal("pqsign --status-fd=2 -bsau leaf")
    assert repo.run(f"{GIT} rev-parse HEAD") == head
