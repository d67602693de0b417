"""usage: score.py lockstep|squawk|squawk-tuned PROGRAM SERVER CASES

Prints how many of the migrations in CASES a linter gets right, and names the others. Exits 1 if
the linter gives no verdict on one.
"""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from databases import Database
from migrations import Migration, read_migrations

SQUAWK_RULES_OFF = (
    # Matters of style.
    "ban-char-field",
    "prefer-bigint-over-int",
    "prefer-bigint-over-smallint",
    "prefer-identity",
    "prefer-robust-stmts",
    "prefer-text-field",
    "prefer-timestamp-tz",
    "require-enum-value-ordering",
    # Sound advice against risks that the judge does not measure, so it could only cost points.
    "ban-drop-constraint",
    "ban-drop-not-null",
    "require-lock-timeout",
    "require-statement-timeout",
)


class NoVerdict(Exception):
    pass


def findings_of(command: list[str], key: str) -> list[dict[str, object]]:
    """Runs a linter that prints JSON: a list of findings, or an object with that list at `key`."""
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    try:
        output = json.loads(result.stdout)
        findings = list(output[key] if key else output)
    except (ValueError, KeyError):
        findings = None
    if findings is None or result.returncode != (1 if findings else 0):
        raise NoVerdict(f"exit code {result.returncode}: {result.stderr or result.stdout}".strip())
    return findings


@dataclass(frozen=True)
class Lockstep:
    program: str
    server: str
    base: Path

    def codes(self, migration: Migration) -> set[str]:
        command = [self.program, "schema", "lint", str(migration.path), "--base", str(self.base)]
        command += ["--scratch", f"{self.server}/postgres", "--format", "json"]
        return {str(finding["code"]) for finding in findings_of(command, "findings")}


@dataclass(frozen=True)
class Squawk:
    program: str
    tuned_for_version: str | None

    def codes(self, migration: Migration) -> set[str]:
        command = [self.program, "--reporter=json", str(migration.path)]
        if self.tuned_for_version:
            command.append(f"--pg-version={self.tuned_for_version}")
            command.append(f"--exclude={','.join(SQUAWK_RULES_OFF)}")
            if migration.wrapped:
                command.append("--assume-in-transaction")
        return {str(finding["rule_name"]) for finding in findings_of(command, "")}


def server_version(server: str) -> str:
    with Database(server, "postgres").connect() as connection:
        ((version,),) = connection.run("SHOW server_version")
    return str(version).split()[0]


def print_score(linter: Lockstep | Squawk, migrations: list[Migration]) -> int:
    right, mistakes, status = [], [], 0
    for migration in migrations:
        try:
            codes = linter.codes(migration)
        except NoVerdict as error:
            mistakes.append(f"no verdict   {migration.name}: {error}")
            status = 1
            continue
        if bool(codes) == migration.filed_as_harmful:
            right.append(migration)
        elif codes:
            mistakes.append(f"false alarm  {migration.name}: {', '.join(sorted(codes))}")
        else:
            mistakes.append(f"missed       {migration.name}")
    harmful = sum(migration.filed_as_harmful for migration in migrations)
    found = sum(migration.filed_as_harmful for migration in right)
    print(
        f"harmful found {found} of {harmful}, "
        f"harmless passed {len(right) - found} of {len(migrations) - harmful}"
    )
    for mistake in mistakes:
        print(f"  {mistake}")
    return status


def main(name: str, program: str, server: str, cases: Path) -> int:
    linters: dict[str, Lockstep | Squawk] = {
        "lockstep": Lockstep(program, server, cases / "base.sql"),
        "squawk": Squawk(program, None),
        "squawk-tuned": Squawk(program, server_version(server)),
    }
    return print_score(linters[name], read_migrations(cases))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4])))
