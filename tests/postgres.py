"""A throw-away PostgreSQL cluster on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

PASSWORD = "s3cret-Passw0rd"


def find_programs():
    """The folder of the server's programs. Debian keeps it off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    found = next(iter(debian), None) or shutil.which("initdb")
    return found and Path(found).resolve().parent


class Cluster:
    def __init__(self, durable=False):
        """`durable` waits for the disk at each commit, as a real one does."""
        self._programs = find_programs()
        self._durable = durable
        self._names = count()
        # The server refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="moot-pg-"))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        flags = ["--no-sync", "-U", "moot", "-A", "password", "--pwfile", "password"]
        self.run("initdb", "-D", "data", "-E", "UTF8", "--locale=C", *flags)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write(f"unix_socket_directories = ''\nfsync = {self._durable}\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    @property
    def pid(self):
        return int((self._folder / "data" / "postmaster.pid").read_text().split()[0])

    def start(self):
        self.run("pg_ctl", "start", "-D", "data", "-l", "log")

    def stop(self):
        """As in a crash: nobody is told, and the next start recovers from the log."""
        self.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    def url(self, name="postgres"):
        return f"postgresql://moot:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self, options=""):
        name = f"moot{next(self._names)}"
        sql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)


def sql(url, query, *parameters):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, parameters or None)
        return cursor.fetchall() if cursor.description else None


def drop_connections(url):
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    return len(sql(url, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}"))
