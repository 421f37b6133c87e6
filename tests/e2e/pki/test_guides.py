"""Runs the commands of the CA guide and of the page on signature formats, as they are written."""

import re
import shlex

from office import Office

from tools.cache import ROOT


def follow(daemon, page):
    daemon.env = {k: v for k, v in daemon.env.items() if not k.startswith("GIT_")}
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    script = "exec 2>&1\n" + "".join(blocks)
    result = Office(daemon).call(f"bash -e -o pipefail -c {shlex.quote(script)}")
    assert result.returncode == 0, result.stdout.decode()
    return result.stdout.decode()


def test_the_ca_guide(daemon):
    said = follow(daemon, "certificate-authority.md")
    assert "www.pem: OK" in said
    assert '"CN=www.example.com" is revoked\nrefused\n' in said
    assert said.endswith("verify OK\n")


def test_the_signature_formats(daemon):
    said = follow(daemon, "signature-formats.md")
    assert "CMS Verification successful" in said
    assert said.count("OK, signed under") == 3
    assert said.count("good signature under") == 2
    assert said.endswith('{"sub":"build-42"}')
