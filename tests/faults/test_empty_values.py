"""`--flag=` gives the flag an empty value, as `--flag="$UNSET"` does in a script."""

from custody import ok
from harness import Daemon


def test_an_empty_context_does_not_take_the_next_argument(daemon: Daemon) -> None:
    ok(daemon, "key", "create", "k", "--context=", "--verify-after-sign")
    key = daemon.api.GetKey(name="k").key
    assert (key.HasField("context"), key.context, key.verify_after_sign) == (True, b"", True)

    daemon.api.KeyGen(name="free")
    names = ["a", "b", "--c="]
    for name in names:
        (daemon.home / name).write_text(name)
    ok(daemon, "sign", "--key=free", "--context=", "a", "b")
    ok(daemon, "sign", "--key=free", "--", "--c=")
    for name in names:
        signature = (daemon.home / f"{name}.sig").read_bytes()
        assert daemon.api.Verify(key="free", message=name.encode(), signature=signature).valid


def test_an_empty_setting_does_not_take_the_next_flag(daemon: Daemon) -> None:
    assert "--allow-experimental" not in daemon.refusal("--backend=", "--allow-experimental")
