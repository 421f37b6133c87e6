"""A folder in the cache is filled once, and never used half filled."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools import cache
from tools.cache import Install


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE", tmp_path / "cache")


def test_concurrent_runs_fill_once_and_all_wait():
    fills = []

    def fill(folder):
        fills.append(folder)
        time.sleep(0.1)
        (folder / "tool").write_text("ready")

    def use(_):
        return (Install("tool", "1", fill).ensure() / "tool").read_text()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(4))) == ["ready"] * 4
    assert len(fills) == 1


def test_interrupted_install_starts_again_from_nothing():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Install("tool", "1", interrupted).ensure()
    folder = Install("tool", "1", lambda folder: (folder / "whole").touch()).ensure()
    assert (folder / "whole").exists()
    assert not (folder / "half").exists()


def test_new_recipe_leaves_the_old_folder_for_other_checkouts():
    old = Install("tool", "1", lambda folder: (folder / "version").write_text("1")).ensure()
    new = Install("tool", "2", lambda folder: (folder / "version").write_text("2")).ensure()
    assert [(folder / "version").read_text() for folder in (old, new)] == ["1", "2"]
