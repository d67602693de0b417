import json
import os
import subprocess
import uuid

import pytest


class Lockstep:
    """Runs the program in the test's folder."""

    def run(self, *arguments, **options):
        command = [os.environ["LOCKSTEP_PROGRAM"], *map(str, arguments)]
        return subprocess.run(command, capture_output=True, check=False, **options)

    def report(self, *arguments, **options):
        return json.loads(self.run("diff", *arguments, "--format=json", **options).stdout)

    def table(self, *arguments, **options):
        report = self.report(*arguments, **options)
        assert report["error"] is None
        return report["tables"][0]

    def verdict(self, *arguments, **options):
        """The verdict, or the code of the error."""
        report = self.report(*arguments, **options)
        return report["error"]["code"] if report["error"] else report["verdict"]

    def error(self, *arguments):
        error = self.report(*arguments)["error"]
        return f"{error['code']}: {error['message']}"

    def changes(self, *arguments):
        """Each changed field of a table with the key `id`."""
        return [
            (difference["key"]["id"], field["column"], field["source"], field["target"])
            for difference in self.table(*arguments, "-k", "id")["differences"]
            for field in difference["fields"]
        ]


@pytest.fixture
def lockstep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lockstep()


@pytest.fixture
def postgres():
    """Makes a database from SQL, and gives its URL."""
    server = os.environ["LOCKSTEP_TEST_POSTGRES"]
    name = f"test_{uuid.uuid4().hex}"

    def psql(database, sql):
        command = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", f"{server}/{database}"]
        subprocess.run(command, input=sql.encode(), check=True)
        return f"{server}/{database}"

    psql("postgres", f"CREATE DATABASE {name}")
    yield lambda sql: psql(name, sql)
    psql("postgres", f"DROP DATABASE {name} WITH (FORCE)")
