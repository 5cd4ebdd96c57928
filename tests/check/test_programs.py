"""Real programs get no report but of leaks that valgrind finds too."""

import unittest

import checked
import tool

PROGRAMS = tool.SOURCE / "suites" / "programs"


class Programs(checked.TestCase):
    def kinds(self, *command, **variables):
        run = self.gauntlet("run", "--check", "--", *command, status=None, env=variables)
        kinds = {report.kind for report in checked.reports_in(run.stderr)}
        self.assertEqual(run.status, checked.FOUND if kinds else 0, run.stderr)
        return kinds

    def test_those_that_do_not_leak(self):
        self.assertFalse(self.kinds("lua5.4", PROGRAMS / "trees.lua"))
        self.assertFalse(self.kinds("/usr/bin/python3", PROGRAMS / "records.py",
                                    PYTHONMALLOC="malloc"))
        self.assertFalse(self.kinds("sqlite3", ":memory:", f".read '{PROGRAMS}/orders.sql'"))
        self.assertFalse(self.kinds("jq", "-n", "-f", PROGRAMS / "groups.jq"))

    def test_those_that_may(self):
        leaks = {"leak", "indirect leak"}
        self.assertLessEqual(self.kinds("ngspice", "-b", PROGRAMS / "chain.cir"), leaks)
        self.assertLessEqual(self.kinds("clang++", "-fsyntax-only", PROGRAMS / "containers.cpp"),
                             leaks)


if __name__ == "__main__":
    unittest.main()
