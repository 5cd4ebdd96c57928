"""Drives the gauntlet command from a test.

    class Example(tool.TestCase):
        def test_it(self):
            run = self.race("-r", 3, "--", "true")      # compare, with the JSON export read back
            run.samples("system", "wall"), run.warnings, run.stdout
"""

import dataclasses
import json
import os
import pathlib
import subprocess
import tempfile
import time
import unittest

BUILD = pathlib.Path(os.environ["GAUNTLET_BUILD"])
SOURCE = pathlib.Path(__file__).resolve().parents[2]
GAUNTLET = BUILD / "bin" / "gauntlet"
PATIENCE = 120  # seconds, for what takes a moment on an idle machine


@dataclasses.dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    result: dict = None  # the JSON export, if one was written

    def samples(self, variant, metric, benchmark=None):
        """The samples of one series; none if there is no such series."""
        found = [series["samples"] for series in self.result["series"]
                 if (series["variant"], series["metric"]) == (variant, metric)
                 and benchmark in (None, series["benchmark"])]
        assert len(found) <= 1, "several benchmarks have that series"
        return found[0] if found else []

    @property
    def variants(self):
        """Those that have samples, in order."""
        return list(dict.fromkeys(series["variant"] for series in self.result["series"]))

    @property
    def warnings(self):
        """From each warning's code to its text."""
        return {warning["code"]: warning["text"] for warning in self.result["warnings"]}

    @property
    def said(self):
        """All that was printed, as one line, so that wrapping does not matter."""
        return " ".join((self.stdout + self.stderr).split())


def environment(**changes):
    """Ours, with changes; None removes a variable."""
    variables = {**os.environ, "NO_COLOR": None, "COLUMNS": None, **changes}
    return {name: str(value) for name, value in variables.items() if value is not None}


def is_running(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class TestCase(unittest.TestCase):
    """Each test gets an empty self.folder, in which the tool runs, and must leave TMPDIR clean."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gauntlet-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name).resolve() / "work"
        self.temporary = self.folder.with_name("tmp")
        self.state = self.folder.with_name("state")
        self.folder.mkdir()
        self.temporary.mkdir()

    def start(self, *arguments, env=None, tool=GAUNTLET, **options):
        """Starts the tool, and returns its Popen for finish()."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(
            [tool, *map(str, arguments)], cwd=self.folder, text=True, errors="replace",
            env=environment(**{"TMPDIR": self.temporary, "XDG_STATE_HOME": self.state,
                               **(env or {})}), **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, stdin=None):
        """Waits for it and checks its status. Reads result.json, if it was exported."""
        stdout, stderr = process.communicate(stdin, timeout=PATIENCE)
        run = Run(process.returncode, stdout or "", stderr or "")
        self.assertNotIn("Sanitizer", run.stderr)
        self.assertNotIn("runtime error", run.stderr)
        if status is not None:
            self.assertEqual(run.status, status, run.stdout + run.stderr)
        self.assertEqual(list(self.temporary.iterdir()), [])
        if (self.folder / "result.json").exists():
            run.result = json.loads((self.folder / "result.json").read_text())
        return run

    def gauntlet(self, *arguments, status=0, stdin=None, **options):
        """Runs the tool to its end. status=None accepts any."""
        if stdin is not None:
            options["stdin"] = subprocess.PIPE
        return self.finish(self.start(*arguments, **options), status, stdin)

    def race(self, *arguments, command="compare", **options):
        """Runs a command that gives a result, and reads that back."""
        (self.folder / "result.json").unlink(missing_ok=True)
        return self.gauntlet(command, "--export-json", "result.json", *arguments, **options)

    def script(self, name, body):
        """Writes a shell script in self.folder, and returns its path."""
        path = self.folder / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def lines(self, name):
        """The lines of a file in self.folder; none if it is missing."""
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def assert_ended(self, name):
        """Checks that the file lists process ids, and that none of them runs."""
        self.assertTrue(self.lines(name))
        self.assertEqual([pid for pid in self.lines(name) if is_running(pid)], [])
