"""Flags, the configuration file and the defaults, on a running daemon."""

import subprocess

from harness import NewDaemon


def test_the_default_file_is_read_and_flags_win(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    file = daemon.seal_key_file.with_name("pqsignd.yaml")
    file.parent.mkdir(parents=True)
    file.write_text(f"backend: portable\nworkers: 3\ndata-dir: {daemon.home}/elsewhere\n")
    daemon.start("--workers", "1", "--allow-experimental")
    assert daemon.metric("pqsign_build_info", backend="portable") == 1
    assert daemon.metric("pqsign_workers") == 1
    assert (daemon.home / "elsewhere/keys.db").exists()


def test_bad_settings_create_nothing(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    assert "--wrokers" in daemon.refusal("--wrokers", "1")
    assert "portable, avx2" in daemon.refusal("--backend", "neon")
    (daemon.home / "comma.yaml").write_text(",")
    assert "not valid YAML" in daemon.refusal("--config", daemon.home / "comma.yaml")
    (daemon.home / "comma.yaml").unlink()
    assert "absent.yaml" in daemon.refusal("--config", daemon.home / "absent.yaml")
    assert "pqsign tls init" in daemon.refusal("--listen", "127.0.0.1:0")
    assert not list(daemon.home.iterdir())


def test_the_cli_finds_the_daemon_with_no_xdg_variables(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    daemon.env = {name: value for name, value in daemon.env.items() if "XDG" not in name}
    daemon.start()
    assert daemon.cli("key", "create", "a").returncode == 0
    assert (daemon.home / ".local/share/pqsign/keys.db").exists()
    assert (daemon.home / ".config/pqsign/seal.key").exists()


def test_version() -> None:
    assert subprocess.check_output(["pqsignd", "--version"], text=True).startswith("pqsignd 0.")
