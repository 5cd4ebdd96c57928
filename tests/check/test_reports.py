"""`gauntlet run --check`: functions and lines, exit statuses, children and signals."""

import shutil
import signal
import unittest

import checked
import tool
from checked import FOUND, PLUGIN, SUBJECTS, place


class Stacks(checked.TestCase):
    def assert_stack(self, report, heading, function, source, mark):
        frames = report.stacks[heading]
        self.assertIn(function, frames[0])
        self.assertTrue(frames[0].endswith(place(source, mark)), frames)
        self.assertTrue(frames[-1].startswith("main ("), frames)

    def test_a_double_free_has_three(self):
        run = self.by_tool("faults", "double_free")
        report = self.only_report(run, "double free", "24 bytes")
        self.assert_stack(report, "free called", "double_free", "faults.c", "freed again")
        self.assert_stack(report, "freed", "drop", "faults.c", "freed")
        self.assert_stack(report, "allocated", "make", "faults.c", "allocated")
        self.assertTrue(report.stacks["freed"][1].startswith("freed_block ("), "inlined")
        self.assertTrue(run.stderr.endswith("gauntlet: the checker found 1 problem\n"))

    def test_damage_names_the_allocation_and_the_release(self):
        for case, kind, heading in (("write_past", "write past a block", "found by free"),
                                    ("write_after_free", "write after free", "freed")):
            report = self.only_report(self.by_tool("faults", case), kind)
            self.assert_stack(report, heading, "drop", "faults.c", "freed")
            self.assert_stack(report, "allocated", "make", "faults.c", "allocated")

    def test_cplusplus(self):
        report = self.only_report(self.by_tool("operators", "new_then_free"), "mismatch")
        self.assert_stack(report, "allocated", "new_then_free", "operators.cpp", "allocated")
        self.assert_stack(report, "free called", "new_then_free", "operators.cpp", "freed")

    def test_a_plugin_that_is_gone_from_a_folder_with_an_odd_name(self):
        (self.folder / "a b+0x1").mkdir()
        shutil.copy(PLUGIN, self.folder / "a b+0x1" / "plugin.so")
        run = self.by_tool("leaks", "lost_by_an_unloaded_plugin", "./a b+0x1/plugin.so")
        self.assert_stack(self.only_report(run, "leak"), "allocated", "plugin_allocate",
                          "plugin.c", "allocated")

    def test_a_crash(self):
        run = self.by_tool("faults", "follow_freed_pointer", status=-signal.SIGSEGV)
        report = self.only_report(run, "crash", "value from a freed block")
        self.assert_stack(report, "crashed", "follow_freed_pointer", "faults.c", "crashed")


class Process(checked.TestCase):
    def test_a_sound_program_is_left_alone(self):
        run = self.gauntlet("run", "--check", "--", "sh", "-c", "read x; echo $x; exit 5",
                            stdin="word\n", status=5)
        self.assertEqual((run.stdout, run.stderr), ("word\n", ""))

    def test_a_failing_status_is_kept(self):
        self.only_report(self.by_tool("faults", "write_past_then_fail", status=7),
                         "write past a block")

    def test_a_child_with_no_descriptors(self):
        self.only_report(self.by_tool("faults", "in_a_child"), "double free")

    def test_children_keep_their_own_status(self):
        run = self.gauntlet("run", "--check", "--", "sh", "-c", 'cd /; "$0" lost_block; echo $?',
                            SUBJECTS / "check_leaks", status=FOUND)
        self.only_report(run, "leak")
        self.assertEqual(run.stdout, "0\n")

    def test_reports_come_while_it_runs_and_signals_reach_it(self):
        script = 'trap "exit 9" TERM; "$0" double_free; while :; do sleep 0.02; done'
        with open(self.folder / "errors", "w") as errors:
            process = self.start("run", "--check", "--", "sh", "-c", script,
                                 SUBJECTS / "check_faults", stderr=errors)
        tool.wait_until(lambda: self.lines("errors"))
        process.terminate()
        self.finish(process, status=9)

    def test_an_unusable_temporary_folder(self):
        run = self.by_tool("sound", "corner_cases", status=1, env={"TMPDIR": "/no/such/folder"})
        self.assertIn("set TMPDIR", run.stderr)


if __name__ == "__main__":
    unittest.main()
