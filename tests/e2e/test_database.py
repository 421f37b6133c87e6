"""How a replica reaches PostgreSQL, and when it refuses to."""

import pytest

from authority import Authority
from harness import Daemon, NewDaemon, all_keys, fails
from stored_format import assert_refused_untouched, sql
from tools.postgres import Postgres


def flags(postgres: Postgres, more: str = "") -> list[str]:
    """For a new database. Of two values of an option, libpq takes the last."""
    database, password = postgres.flags(postgres.new_database())
    return [f"{database} {more}", password]


def test_tls_is_always_verified(new_daemon: NewDaemon, postgres: Postgres) -> None:
    daemon = new_daemon()
    daemon.env |= {"PGSSLMODE": "disable", "PGGSSENCMODE": "require"}
    (daemon.home / "other.pem").write_bytes(Authority().pem)
    for more, cause in [
        ("sslmode=require", "it is always verify-full"),
        ("sslmode=disable", "it is always verify-full"),
        ("requiressl=0", "it is always verify-full"),
        (f"sslrootcert={daemon.home}/other.pem", "certificate verify failed"),
        (f"sslrootcert={daemon.home}/none.pem", "none.pem"),
        ("hostaddr=127.0.0.1 host=db.example.com", 'does not match host name "db.example.com"'),
    ]:
        assert cause in daemon.refusal(*flags(postgres, more))
    assert not daemon.seal_key_file.exists()

    daemon.start(*flags(postgres, "application_name=tls")).api.KeyGen(name="a")
    sessions = "pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'tls'"
    assert postgres.sql(f"SELECT DISTINCT version FROM {sessions}") == "TLSv1.3"


def test_a_socket_needs_no_tls(new_daemon: NewDaemon, postgres: Postgres) -> None:
    daemon = new_daemon().start("--database", postgres.superuser(postgres.new_database()))
    assert daemon.api.KeyGen(name="a").key.version == 1


def test_a_uri_in_the_file_and_a_password_as_windows_saves_it(
    new_daemon: NewDaemon, postgres: Postgres
) -> None:
    daemon = new_daemon()
    password, config = daemon.home / "password", daemon.home / "pqsignd.yaml"
    server = f"pqsign@{postgres.host}:{postgres.port}"
    config.write_text(
        f"database: postgresql://{server}/{postgres.new_database()}?sslrootcert={postgres.ca}\n"
        f"database-password-file: {password}\nmetrics-address: 'off'\n"
    )
    assert str(password) in daemon.refusal("--config", config)
    password.write_text("wrong")
    assert "password authentication failed" in daemon.refusal("--config", config)
    password.write_bytes(b"\xef\xbb\xbf" + postgres.password_file.read_bytes() + b"\r\n\r\n")
    assert daemon.start("--config", config).api.KeyGen(name="a").key.version == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--database", " "], "cannot be empty"),
        (["--database", "keys"], "not a connection string"),
        (["--database", "postgresql://u:hunter2@[::1/keys"], "not a connection string"),
        (["--database", "host=/nonexistent password=hunter2"], "No such file or directory"),
        (["--database-password-file", "password"], "needs --database"),
    ],
)
def test_bad_settings(new_daemon: NewDaemon, arguments: list[str], cause: str) -> None:
    refusal = new_daemon().refusal(*arguments)
    assert cause in refusal
    assert "hunter2" not in refusal


def test_a_data_folder_stays_with_its_store(
    daemon: Daemon, new_daemon: NewDaemon, postgres: Postgres
) -> None:
    daemon.stop()
    assert "holds the key store" in daemon.refusal(*flags(postgres))

    replica, other = (new_daemon(postgres=postgres).start() for _ in range(2))
    replica.stop()
    replica.database = other.database
    assert_refused_untouched(replica, "it is the wrong key")
    replica.database = postgres.new_database()
    assert_refused_untouched(replica, "a key store that is not in that database")
    assert sql(replica, "SELECT * FROM pg_tables WHERE schemaname = 'public'") == []
    replica.postgres = None
    assert_refused_untouched(replica, "a key store that is not in it")


@pytest.mark.parametrize("table", ["store", "keys", "replication"])
def test_a_missing_table_is_damage(new_daemon: NewDaemon, postgres: Postgres, table: str) -> None:
    daemon = new_daemon(postgres=postgres).start()
    daemon.stop()
    sql(daemon, f"DROP TABLE {table}")
    assert_refused_untouched(daemon, "is damaged")


def test_a_closed_connection_costs_no_call(new_daemon: NewDaemon, postgres: Postgres) -> None:
    daemon = new_daemon(postgres=postgres).start()
    for name in "abc":
        daemon.api.KeyGen(name=name)
        assert daemon.api.GetKey(name=name).key.name == name
        ours = f"pg_stat_activity WHERE datname = '{daemon.database}'"
        assert "t" in postgres.sql(f"SELECT pg_terminate_backend(pid, 5000) FROM {ours}")


def test_a_write_that_fails_leaves_the_connection_usable(
    new_daemon: NewDaemon, postgres: Postgres
) -> None:
    daemon = new_daemon(postgres=postgres).start()
    sql(daemon, "ALTER TABLE keys ADD CHECK (name != 'k7')")
    with fails("UNAVAILABLE", "violates check constraint"):
        daemon.api.KeyGen(name="k7")
    calls = [daemon.api.begin("KeyGen", name=f"k{i}") for i in range(40)]
    made = {call.result().key.name for call in calls if call.code().name == "OK"}
    daemon.api.KeyGen(name="z")
    assert {key.name for key in all_keys(daemon.api)} == made | {"z"}
