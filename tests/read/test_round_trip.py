"""What `gauntlet report` saves of a file reads back as that file did."""

import json
import os
import pathlib
import subprocess
import unittest

from reading import SAMPLES, ReadTest, sample

GAUNTLET = pathlib.Path(os.environ["GAUNTLET_BUILD"]) / "bin/gauntlet"


def save(text):
    done = subprocess.run([GAUNTLET, "report", "--export-json", "-", "-"], input=text,
                          capture_output=True, encoding="utf-8", check=False)
    if not done.stdout:
        raise AssertionError(done.stderr)
    return done.stdout


def without_variants(result):
    """A file that names no variant gets one when it is reported."""
    return sorted(json.dumps({**series, "variant": None}) for series in result["series"])


class RoundTrip(ReadTest):
    def test_every_sample(self):
        for path in sorted(SAMPLES.iterdir()):
            with self.subTest(path.name):
                text = sample(path.name)
                saved = save(text)
                self.assertEqual(without_variants(self.read(saved)),
                                 without_variants(self.read(text)))
                self.assertEqual(json.loads(save(saved)), json.loads(saved))

    def test_all_that_a_race_records(self):
        original = json.loads(sample("gauntlet.json"))
        saved = json.loads(save(sample("gauntlet.json")))
        for key in ("seed", "environment", "variants", "commands", "margin", "failures", "proofs",
                    "notes", "blame", "from_a_later_release"):
            self.assertEqual(saved[key], original[key], key)
        self.assertIn(original["warnings"][0], saved["warnings"])
        self.assertTrue(saved["comparisons"][0]["paired"])


if __name__ == "__main__":
    unittest.main()
