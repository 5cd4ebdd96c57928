"""The options, exported symbols and suite files of each release still work."""

import pathlib
import subprocess
import unittest

import helptext
import tool

RELEASES = sorted(path.parent for path in pathlib.Path(__file__).parent.glob("*/options.txt"))


class Interface(tool.TestCase):
    def setUp(self):
        super().setUp()
        self.assertTrue(RELEASES)

    def test_options(self):
        for release in RELEASES:
            for line in (release / "options.txt").read_text().splitlines():
                command, option = line.split()
                self.assertIn(option, helptext.options(command), f"{release.name}: {command}")

    def test_symbols(self):
        listing = subprocess.check_output(
            ["nm", "-D", "--defined-only", "-j", tool.BUILD / "lib/libgtmalloc.so"], text=True)
        exported = {name.partition("@")[0] for name in listing.split()}
        for release in RELEASES:
            self.assertEqual(set((release / "symbols.txt").read_text().split()) - exported, set())

    def test_suite(self):
        for release in RELEASES:
            run = self.race("--quick", "-r", 1, release / "suite.yaml", command="suite")
            self.assertEqual(run.variants, ["system", "tuned", "gtmalloc"])
            self.assertEqual(run.samples("tuned", "keys", "count 40"), [4000])
            self.assertEqual((run.result["margin"], run.result["controls"]), (0.03, ["nothing"]))


if __name__ == "__main__":
    unittest.main()
