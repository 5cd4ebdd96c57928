"""The layouts of x11perfcomp and lmbench."""

import random
import subprocess
import unittest

from reporting import ReportCase, series

TESTS = ["Dot", "1x1 rectangle", "Map window via parent (4 kids)", "QueryPointer", "(xor) Dot",
         "Char in 20/40/20 line (6x13, TR 10)", "500x500 rectangle", "X protocol NoOperation"]


class X11perfcomp(ReportCase):
    def x11perf(self, name, tests, repeats=3):
        source = random.Random(name)
        lines = ["x11perf - X11 performance program, version 1.2",
                 "The X.Org Foundation server version 12101007 on :1", "from host",
                 "Mon Jan  1 00:00:00 2024", "", "Sync time adjustment is 0.0200 msecs.", ""]
        for test in tests:
            scale = 10 ** source.randrange(6)
            for word in ["reps"] * repeats + ["trep"] * (repeats > 1):
                rate = source.randrange(100, 999) * scale / 10
                lines.append(f"{1000:7} {word} @ {1000 / rate:8.4f} msec ({rate:8.1f}/sec): {test}")
            lines.append("")
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return name

    def assert_as_the_script(self, *files):
        for form in ("", "-r", "-ro"):
            script = subprocess.run(["x11perfcomp", *filter(None, [form]), *files], cwd=self.folder,
                                    capture_output=True, text=True, check=True)
            self.assertEqual(self.text(f"--export-x11perfcomp{form}", "-", *files), script.stdout)

    def test_one_file(self):
        self.assert_as_the_script(self.x11perf("only.txt", TESTS))

    def test_many_files(self):
        self.assert_as_the_script(*(self.x11perf(f"run{i}.txt", TESTS, 1 + i % 3) for i in range(10)))

    def test_files_with_different_tests(self):
        self.assert_as_the_script(self.x11perf("a", TESTS[1:3] + TESTS[5:]),
                                  self.x11perf("b", TESTS[:2] + TESTS[3:6]),
                                  self.x11perf("c", [TESTS[4], TESTS[7]]))

    def test_sizes_are_no_rates(self):
        sizes = self.pair([1], [2], unit="B")
        self.assertIn("neither a rate nor a time", self.refusal("--export-x11perfcomp", "-", sizes))


class Lmbench(ReportCase):
    def test_cells_are_cut_and_read_back(self):
        cells = {"null call": 0.259, "stat": 27.89, "fork proc": 405, "exec proc": 1287.6,
                 "sh proc": 12900}
        name = self.save("process.json", *(series("Linux 6.1", [value * 1e-6] * 2, row)
                                           for row, value in cells.items()),
                         environment={"host": "ant", "cpu-mhz": "2450.1"})
        self.text("--export-lmbench", "summary", name)
        self.assertEqual((self.folder / "summary").read_text().splitlines()[-2:], [
            "ant       Linux 6.1     2450 0.25      27.8                     405. 1287 12.K"] * 2)
        self.assertEqual([each["benchmark"] for each in self.result("summary")["series"]], [*cells])

    def test_other_benchmarks_are_refused(self):
        self.assertIn("suite process", self.refusal("--export-lmbench", "-", self.pair([1], [1])))


if __name__ == "__main__":
    unittest.main()
