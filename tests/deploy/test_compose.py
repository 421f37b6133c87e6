"""What compose.yaml promises, as far as that shows without a container engine."""

import re
from pathlib import Path

import pytest

import compose_model
from tools.cache import ROOT


@pytest.fixture(scope="module")
def services():
    return compose_model.services("--profile=load")


def test_load_is_optional(services):
    assert set(compose_model.services()) == {"certificates", "pqsignd", "prometheus", "grafana"}
    assert "load" in services


def test_every_service_is_confined(services):
    for service in services.values():
        assert service["read_only"]
        assert service["cap_drop"] == ["ALL"]
        assert service["security_opt"] == ["no-new-privileges:true"]
        assert not {"cap_add", "privileged", "user", "ipc", "pid"} & set(service)


def test_ports_are_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert "host" not in [service.get("network_mode") for service in services.values()]


def test_each_secret_reaches_only_those_who_need_it(services):
    def holders(volume: str) -> set[str]:
        return {n for n, s in services.items() if volume in [v["source"] for v in s["volumes"]]}

    assert holders("seal") == holders("data") == {"pqsignd"}
    assert holders("server-tls") == {"certificates", "pqsignd"}
    assert holders("client-tls") == {"certificates", "load"}


def test_seal_key_and_data_are_in_their_own_volumes(services):
    mounts = {volume["source"]: volume["target"] for volume in services["pqsignd"]["volumes"]}
    settings = (ROOT / "deploy/docker/pqsignd.yaml").read_text()
    assert f"data-dir: {mounts['data']}\n" in settings
    assert f"seal-key-file: {mounts['seal']}/seal.key\n" in settings


def test_grafana_has_no_password_and_only_viewers(services):
    settings = services["grafana"]["environment"]
    assert settings["GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION"] == "true"
    assert settings["GF_AUTH_ANONYMOUS_ORG_ROLE"] == "Viewer"
    assert not [name for name in settings if "PASSWORD" in name]


def test_what_it_names_exists(services):
    for service in services.values():
        for volume in service["volumes"]:
            assert volume["type"] == "volume" or Path(volume["source"]).is_dir()
        if build := service.get("build"):
            dockerfile = Path(build["context"], build["dockerfile"]).read_text()
            assert build["target"] in re.findall(r"(?m)^FROM \S+ AS (\S+)$", dockerfile)
