"""Two kernels, one boot each."""

import unittest

import guest
import kernels
import suites


class Kernels(suites.TestCase):
    def test_with_few_boots_the_runs_are_the_samples(self):
        files = [kernels.boot(kernel, self.folder / f"{kernel}.json", "--runs 2 --set scale=0.01",
                              "--only 'null-call|select-tcp|fork proc'")
                 for kernel in guest.KERNELS]
        run = self.race(*files, command="report")
        self.assertEqual([(row["benchmark"], row["baseline"], row["variant"])
                          for row in run.result["comparisons"]],
                         [(name, "6.1", "6.12") for name in ("null call", "slct TCP", "fork proc")])
        self.assertEqual(len(run.samples("6.12", "time", "fork proc")), 2)
        self.assertIn("few-boots", run.warnings)
        self.assertRegex(run.said, r"6\.1\.0-.* 6\.12\.")


if __name__ == "__main__":
    unittest.main()
