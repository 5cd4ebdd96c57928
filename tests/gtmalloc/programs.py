"""Real programs print the same with gtmalloc as without it."""

import re
import unittest

from support import LIBRARY, SOURCE, run

PROGRAMS = SOURCE / "suites/programs"
# ngspice reports its own time and memory.
VARYING = re.compile(
    r"(?im)^.*(time|memory|DRAM|size|pages|stack|Reference value|\d\d:\d\d:\d\d).*\n")


class Programs(unittest.TestCase):
    def check_same(self, *command, ignore=None, **options):
        plain = run(*command, cwd=PROGRAMS, **options)
        # The summary at exit is the proof that gtmalloc served the program.
        ours = run(*command, cwd=PROGRAMS, preload=[LIBRARY], **options,
                   settings={"GTMALLOC_STATS": "1"})
        self.assertRegex(ours.stderr, r"in use +\d+ +[1-9]")
        expected, got = (ignore.sub("", done.stdout) if ignore else done.stdout
                         for done in (plain, ours))
        self.assertTrue(expected.strip())
        self.assertEqual(got, expected)

    def test_ngspice(self):
        self.check_same("ngspice", "-b", "chain.cir", ignore=VARYING)

    def test_lua(self):
        self.check_same("lua5.4", "trees.lua")

    def test_python(self):
        self.check_same("env", "PYTHONMALLOC=malloc", "/usr/bin/python3", "records.py")

    def test_sqlite(self):
        self.check_same("sqlite3", ":memory:", ".read orders.sql")

    def test_jq(self):
        self.check_same("jq", "-n", "-f", "groups.jq")

    def test_clang(self):
        self.check_same("clang++", "-fsyntax-only", "-Xclang", "-ast-list", "containers.cpp")

    def test_a_threaded_sort(self):
        lines = "".join(f"{n * 7919 % 100003}\n" for n in range(150000))
        self.check_same("sort", "-n", "--parallel=4", input=lines)

    def test_perl(self):
        self.check_same("perl", "-e", "$h{$_ % 977} .= $_ for 1..200000; print $h{5}")

    def test_a_shell_that_forks(self):
        self.check_same("bash", "-c", "for f in *; do echo $(wc -c <$f | tr 0-9 a-j); done")


if __name__ == "__main__":
    unittest.main()
