"""The five built-in suites, on their real workloads."""

import shutil
import subprocess
import unittest

import suites
import tool

PARTS = tool.BUILD / "lib" / "gauntlet"
ONCE = ("--quick", "--runs", 1)
COLUMNS = ["null call", "null I/O", "stat", "open clos", "slct TCP", "sig inst", "sig hndl",
           "fork proc", "exec proc", "sh proc"]


def first_words(*command):
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [line.split()[0] for line in listing.splitlines()]


class BuiltIn(suites.TestCase):
    def test_with_no_name_they_are_listed(self):
        lines = self.gauntlet("suite").stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines[:5]],
                         ["heap", "pool", "process", "programs", "x11"])
        self.assertLessEqual(max(map(len, lines[:5])), 80)

    def test_x11_on_a_real_server(self):
        run = self.suite("x11", *ONCE, "-a", "system,gtmalloc", "--only", "map|popup",
                         "--export-x11perfcomp", "table")
        self.assertEqual(suites.benchmarks(run),
                         ["Map window via parent (25 kids)", "Unmap window via parent (25 kids)",
                          "Hide/expose window via popup (25 kids)", "500x500 rectangle"])
        for benchmark in suites.benchmarks(run):
            self.assertGreater(run.samples("gtmalloc", "rate", benchmark)[0], 100)
            self.assertGreater(run.samples("gtmalloc", "server-peak-rss", benchmark)[0], 4e6)
        self.assertTrue(self.lines("table")[-1].endswith("500x500 rectangle"))

    def test_x11_has_every_test_of_x11perf(self):
        labels = subprocess.run(["x11perf", "-labels", "-all"], capture_output=True, text=True,
                                check=True).stdout.splitlines()
        self.assertCountEqual(self.listed("x11", "--full"), labels)

    def test_a_copy_of_programs_runs_anywhere(self):
        shutil.copy(tool.BUILD / "share/gauntlet/suites/programs.yaml", self.folder / "mine.yaml")
        self.assertEqual(list(self.listed("mine.yaml")),
                         ["ngspice", "lua", "python", "sqlite", "jq", "clang", "yosys", "ruby",
                          "pandas", "xsltproc", "node"])
        run = self.suite("mine.yaml", *ONCE, "-a", "gtmalloc", "--only", "ngspice")
        self.assertGreater(run.samples("gtmalloc", "peak-rss")[0], 10e6)

    def test_heap(self):
        run = self.suite("heap", *ONCE, "-a", "glibc", "--set", "scale=0.01")
        for series in run.result["series"]:
            self.assertGreater(series["samples"][0], 0, series)
        # glibc puts 8 bytes on a block, rounds to 16, and gives no less than 32.
        self.assertAlmostEqual(run.samples("glibc", "growth", "powers")[0], 1232 / 1023, delta=0.02)
        self.assertAlmostEqual(run.samples("glibc", "growth", "rising")[0], 1.03, delta=0.02)
        # The gt_heap rows do not go through glibc.
        self.assertLess(run.samples("glibc", "growth", "powers (gt_heap)")[0], 1.18)

    def test_heap_has_every_probe_and_pattern(self):
        commands = [command.split()[-3:] for command in self.listed("heap", "--full").values()]
        for name in first_words(PARTS / "probe") + first_words(PARTS / "threads"):
            self.assertTrue(any(name in words for words in commands), name)

    def test_latency_and_creep(self):
        run = self.suite("heap", *ONCE, "-a", "glibc", "--set", "scale=0.02",
                         "--only", "latency|creep")
        for call in ("malloc", "free"):
            self.assertLessEqual(run.samples("glibc", f"{call}-p99.99"),
                                 run.samples("glibc", f"{call}-longest"))
            self.assertGreater(run.samples("glibc", f"{call}-p99.99")[0], 1e-9)
        self.assertGreater(run.samples("glibc", "resident", "creep")[0], 4e6)

    def test_pool_compares_all_with_the_pool_that_you_have(self):
        run = self.suite("pool", *ONCE, "-a", "system,gtmalloc", "--only", "mine",
                         "--set", "my-size=100")
        self.assertEqual(suites.benchmarks(run), ["mine: 100 B, 4 at a time"])
        self.assertEqual(run.variants, [f"{source}/{allocator}"
                                        for source in ("pool", "malloc", "gt_pool")
                                        for allocator in ("system", "gtmalloc")])

    def test_process_prints_lmbenchs_layout(self):
        run = self.suite("process", *ONCE, "--set", "scale=0.05", "--label", "mine",
                         "--export-lmbench", "-")
        self.assertEqual(suites.benchmarks(run)[:10], COLUMNS)
        self.assertIn("fork, 64 MiB heap", suites.benchmarks(run))
        self.assertRegex(run.stdout, r"call +I/O +stat +clos +TCP +inst +hndl +proc +proc +proc")
        self.assertLess(run.samples("mine", "time", "null call"),
                        run.samples("mine", "time", "exec proc"))

    def test_process_checks_its_childrens_status(self):
        shutil.copy(PARTS / "process", self.folder)
        self.script("tiny", "exit 3")
        for column in ("exec", "shell"):
            run = self.gauntlet(column, tool=self.folder / "process", status=1)
            self.assertEqual((run.stdout, run.stderr),
                             ("", "process: a child exited with status 3\n"))


if __name__ == "__main__":
    unittest.main()
