"""Runs the README's quick start, as it is written."""

import base64
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from api import TIMEOUT_SECONDS

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text()


def shell(script: str, folder: Path, env: dict[str, str]) -> str:
    return subprocess.check_output(
        ["sh", "-ec", script], cwd=folder, env=env, text=True, timeout=TIMEOUT_SECONDS
    )


@pytest.mark.parametrize("socket_variable", ["XDG_RUNTIME_DIR", "XDG_STATE_HOME"])
def test_quick_start(socket_variable: str) -> None:
    section = README.split("## Quick start")[1].split("\n## ")[0]
    serve, with_grpcurl, with_cli = re.findall(r"```sh\n(.*?)\n```", section, re.DOTALL)

    with tempfile.TemporaryDirectory(prefix="pqsign-") as name:
        folder = Path(name)
        (folder / "run").symlink_to(ROOT / "run")
        # HOME and XDG_CACHE_HOME stay, so that ./run finds its toolchain.
        env = {
            k: v for k, v in os.environ.items() if k not in ("PQSIGN_ADDRESS", "XDG_RUNTIME_DIR")
        }
        env |= {k: f"{name}/{k}" for k in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", socket_variable)}
        # The one change: the reader's own daemon may be running, on the default metrics port.
        command = [*serve.split(), "--metrics-address", "127.0.0.1:0"]
        with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE) as daemon:
            try:
                assert daemon.stderr is not None
                log = b""
                while b"is ready" not in log:
                    line = daemon.stderr.readline()
                    assert line, log.decode()
                    log += line
                replies = shell(with_grpcurl, folder, env)
                assert shell(with_cli, folder, env) == "Signature Verified Successfully\n"
            finally:
                daemon.terminate()

        _, signed = json.loads("[" + replies.replace("}\n{", "},{") + "]")
        (folder / "grpcurl.sig").write_bytes(base64.b64decode(signed["signature"]))
        verify = "openssl pkeyutl -verify -pubin -inkey demo.pem -sigfile grpcurl.sig -in message"
        assert "Successfully" in shell(f"printf hello > message; {verify}", folder, env)


def test_every_page_is_linked_and_every_link_leads_somewhere() -> None:
    links = set(re.findall(r"\]\((?!https:)([^)#]+)", README))
    assert [link for link in links if not (ROOT / link).exists()] == []
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= links
