"""Runs docs/recipes.md, and with it the Python example."""

import manual
import oracle
from guarded import rule
from tools import clients
from tools.cache import ROOT


def test_the_recipes(guarded):
    rules = rule("client", "demo", "sign"), guarded.job_rule("sign") | {"keys": "demo"}
    daemon = guarded.start(*rules).await_keys().daemon
    key, certificate = guarded.authority.issue("client")
    (daemon.tls_dir / "client-key.pem").write_bytes(key)
    (daemon.tls_dir / "client.pem").write_bytes(certificate)
    for folder in ("proto", "examples"):
        (daemon.home / folder).symlink_to(ROOT / folder)
    env = daemon.env | {
        "PQSIGN_ADDRESS": daemon.tls_address,
        "PQSIGN_TOKEN": guarded.issuer.token(),
        "PYTHONPATH": str(clients.GRPC_TOOLS.ensure()),
    }
    script = "echo ---\n".join(manual.blocks("recipes.md"))
    said = manual.run(script, daemon.home, env).split("---\n")
    _, explored, keys, verified, uploaded, batch, rotated, remote, _ = said

    assert all(word in explored for word in ("SERVING", "BatchSign", "oneof input"))
    assert keys == "demo\nrelease/a\nroot\n"
    assert verified == "true\n"
    assert uploaded == "Signature Verified Successfully\n"
    assert batch.startswith("signed\n") and "gone" in batch
    assert rotated == "2\nSTATE_DISABLED\n"
    assert remote.count('"signature"') == 2
    for name, version in [("hello.txt.sig", 1), ("python.sig", 2)]:
        pem = daemon.api.GetKey(name="demo", version=version).key.public_key_pem
        assert oracle.verifies(pem, b"hello\n", (daemon.home / name).read_bytes())
