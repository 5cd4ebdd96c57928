"""What takes too long for every run of the tests."""

import unittest

import guest
import kernels
import suites
import tool

tool.PATIENCE = 1800


class Soak(suites.TestCase):
    def test_with_six_boots_a_side_the_boots_are_the_samples(self):
        files = [kernels.boot(kernel, self.folder / f"{kernel}-{boot}.json",
                              "--runs 2 --set scale=0.1")
                 for boot in range(6) for kernel in guest.KERNELS]
        enough = self.race(*files, command="report")
        self.assertNotIn("few-boots", enough.warnings)
        self.assertEqual(len(enough.result["comparisons"]), 10)
        for row in enough.result["comparisons"]:
            self.assertLessEqual(row["low"], row["high"])
        self.assertIn("few-boots", self.race(*files[:10], command="report").warnings)

    def test_every_benchmark_of_every_suite_runs(self):
        for name in ("heap", "pool", "process", "programs", "x11"):
            with self.subTest(name):
                run = self.suite(name, "--full", "--runs", 1, "--warmup", 0, "-a", "gtmalloc")
                left_out = [warning["text"] for warning in run.result["warnings"]
                            if warning["code"] == "left-out"]
                self.assertEqual(len(suites.benchmarks(run)) + len(left_out),
                                 len(self.listed(name, "--full")))
                # Fonts may be missing, and x11perf itself crashes in four tests on Xvfb.
                self.assertEqual([text for text in left_out if not text.startswith("Char")
                                  and "with 4 bit alpha" not in text], [])


if __name__ == "__main__":
    unittest.main()
