"""What the readers' tests share."""

import json
import os
import pathlib
import subprocess
import unittest

SAMPLES = pathlib.Path(__file__).parent / "samples"
SHOW_RESULT = pathlib.Path(os.environ["GAUNTLET_BUILD"]) / "tests/read/show_result"


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


class Result:
    def __init__(self, shown):
        self.shown = shown
        self.variants = list(shown["variants"])
        self.benchmarks = list(dict.fromkeys(series["benchmark"] for series in shown["series"]))

    def __getitem__(self, key):
        return self.shown[key]

    def find(self, benchmark, variant="", metric=None):
        """The first such series, or None."""
        for series in self["series"]:
            if (series["benchmark"], series["variant"]) == (benchmark, variant) \
                    and metric in (None, series["metric"]):
                return series
        return None

    def values(self, *names):
        return [each[0] for each in self.find(*names)["samples"]]

    def steps(self, *names):
        return [float(f"{each[1]:.6g}") for each in self.find(*names)["samples"]]


class ReadTest(unittest.TestCase):
    maxDiff = None
    program = SHOW_RESULT

    def attempt(self, contents):
        data = contents.encode() if isinstance(contents, str) else contents
        return subprocess.run([self.program], input=data, capture_output=True, check=False)

    def read(self, contents):
        done = self.attempt(contents)
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        return Result(json.loads(done.stdout))

    def assertRefused(self, contents, line, cause):
        done = self.attempt(contents)
        self.assertEqual(done.returncode, 2, done.stdout[:500] + done.stderr)
        self.assertIn(f"standard input:{line}: " if line else "standard input: ",
                      done.stderr.decode())
        self.assertIn(cause, done.stderr.decode())
