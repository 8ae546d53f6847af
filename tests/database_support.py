"""Real databases for tests: a throwaway PostgreSQL server, and a way to fill any database."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pytest

USER, PASSWORD = "ann", "Zq7@Xv9/Kw3?Jy5#Hb2:Nf8&Ld4=Rt6 密码Gm1%"


@dataclass(frozen=True)
class Server:
    port: int

    def url(self, database="postgres", password=None):
        password = password or quote(PASSWORD, safe="")
        return f"postgresql://{USER}:{password}@127.0.0.1:{self.port}/{database}"


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if initdb := shutil.which("initdb") or (debian and debian[-1]):
        return Path(initdb).resolve().parent
    assert not os.environ.get("CHALKLEARN_NEEDS_POSTGRESQL"), "PostgreSQL is not installed"
    pytest.skip("needs PostgreSQL")


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def postgresql_server():
    """It listens on loopback only, and asks for a password."""
    programs = _programs()
    with tempfile.TemporaryDirectory(prefix="chalklearn-pg-") as name:
        folder, manner = Path(name), {"cwd": name}
        (folder / "password").write_text(PASSWORD, encoding="utf-8")
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # PostgreSQL refuses to run as root
            import pwd

            nobody = pwd.getpwnam("nobody")
            manner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        setup = ["-U", USER, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C"]
        initdb = [programs / "initdb", "-D", "data", "--no-sync", *setup]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **manner)
        server = Server(_free_port())
        settings = ["fsync=off", "unix_socket_directories=", "timezone=Asia/Shanghai"]
        command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(server.port)]
        with (folder / "log").open("wb") as log:
            command += [f"--{setting}" for setting in settings]
            process = subprocess.Popen(command, stdout=log, stderr=log, **manner)
        try:
            _wait(process, folder)
            yield server
        finally:
            process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()


def _wait(process, folder):
    status, deadline = folder / "data" / "postmaster.pid", time.monotonic() + 60
    while not (status.exists() and b"ready" in status.read_bytes()):
        is_starting = process.poll() is None and time.monotonic() < deadline
        assert is_starting, (folder / "log").read_text(errors="replace")
        time.sleep(0.02)


class Database:
    """Writes through SQLAlchemy, which quotes names and values by itself."""

    def __init__(self, system, url):
        from sqlalchemy import create_engine, make_url

        self.system, self.url = system, url
        driver = {"postgresql": "psycopg", "mysql": "pymysql", "sqlite": "pysqlite"}[system]
        self.engine = create_engine(make_url(url).set(drivername=f"{system}+{driver}"))

    def run(self, *statements):
        """The rows of the last."""
        with self.engine.begin() as connection:
            for sql in statements:
                result = connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
            return result.all() if result.returns_rows else None

    def put(self, frame, name="data", **types):
        """A Polars frame as a table, in place of any with that name."""
        import sqlalchemy as sa
        from sqlalchemy.dialects.mysql import DATETIME

        text = sa.Text(collation="NOCASE" if self.system == "sqlite" else None)
        usual = {"String": text, "Float64": sa.Double, "Int64": sa.BigInteger, "Date": sa.Date}
        moment = sa.DateTime().with_variant(DATETIME(fsp=6), "mysql")
        usual |= {"Boolean": sa.Boolean, "Datetime": moment}
        columns = [
            sa.Column(
                column.name,
                types.get(column.name, usual.get(type(column.dtype).__name__, text)),
                key=f"c{j}",
                quote=True,
            )
            for j, column in enumerate(frame)
        ]
        table = sa.Table(name, sa.MetaData(), *columns, quote=True)
        rows = [{f"c{j}": cell for j, cell in enumerate(row)} for row in frame.rows()]
        with self.engine.begin() as connection:
            table.drop(connection, checkfirst=True)
            table.create(connection)
            connection.execute(table.insert(), rows)
