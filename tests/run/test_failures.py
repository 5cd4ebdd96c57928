"""Runs that fail, processes that stay, and interrupts."""

import signal
import unittest

import tool
from fixtures import TWO_SIDES


class Failures(tool.TestCase):
    def test_each_kind_is_reported_with_the_end_of_stderr(self):
        for ending, reason, options in [("exit 3", "exit", []), ("kill -SEGV $$", "signal", []),
                                        ("sleep 600", "timeout", ["--timeout", "0.5s"])]:
            with self.subTest(reason):
                program = self.script("program", f"seq 1000 1100 >&2; {ending}")
                run = self.race("-r", 2, "-a", "system", *options, "--", program, status=1)
                self.assertEqual([each["reason"] for each in run.result["failures"]], [reason])
                self.assertEqual(run.result["series"], [])
                self.assertIn("1099", run.said)
                self.assertNotIn(" 1001 ", run.said)

    def fail_b_in_round_2(self, *options):
        program = self.script("program", 'echo >>$SIDE; [ $SIDE$(wc -l <$SIDE) != b4 ]')
        run = self.race("-r", 5, *TWO_SIDES, *options, "--", program, status=1)
        [failure] = run.result["failures"]
        self.assertEqual((failure["variant"], failure["round"]), ("b", 2))
        return [len(run.samples(side, "wall")) for side in "ab"]

    def test_a_failure_stops_the_race_and_keeps_whole_rounds(self):
        self.assertEqual(self.fail_b_in_round_2(), [2, 2])

    def test_keep_going(self):
        self.assertEqual(self.fail_b_in_round_2("--keep-going", "--fail-above", "5%"), [5, 2])

    def test_a_program_that_cannot_start_is_an_error(self):
        (self.folder / "plain").write_text("true\n")
        (self.folder / "headless").write_text("true\n")
        (self.folder / "orphan").write_text("#!/no/such/shell\n")
        for name in "headless", "orphan":
            (self.folder / name).chmod(0o755)
        for program, message in [("no-such-program", "not found"), ("./missing", "No such file"),
                                 ("./plain", "Permission denied"), ("./headless", "#!"),
                                 ("./orphan", "interpreter"), ("sleep 1", "separate words")]:
            run = self.race("--", program, status=2)
            self.assertIn(message, run.said)
            self.assertIsNone(run.result)

    def test_a_failed_hook_is_reported_and_cleanup_still_runs(self):
        hook = self.script("hook", "echo no such table >&2; exit 5")
        for role in "--setup", "--prepare", "--conclude":
            (self.folder / "cleaned").unlink(missing_ok=True)
            run = self.race("-a", "system", role, hook, "--cleanup", "touch cleaned", "true", status=1)
            self.assertRegex(run.said, f"{role}.*status 5.*no such table")
            self.assertTrue((self.folder / "cleaned").exists())

    def test_a_failed_cleanup_loses_nothing(self):
        run = self.race("-r", 2, "-a", "system", "--cleanup", "false", "true", status=1)
        self.assertEqual(len(run.samples("system", "wall")), 2)


class Leftovers(tool.TestCase):
    def test_even_a_daemon_is_reported_and_ended(self):
        program = self.script("program", "setsid sleep 600 & echo $! >>pids")
        run = self.race("-r", 1, "-a", "system", "--", program)
        self.assertIn("leftover-processes", run.warnings)
        self.assert_ended("pids")

    def start_and_hang(self, after_runs):
        """Starts a race whose program hangs, deaf to signals, after so many runs."""
        (self.folder / "log").unlink(missing_ok=True)
        (self.folder / "pids").unlink(missing_ok=True)
        program = self.script("program", f"""
            echo >>log; [ $(wc -l <log) -le {after_runs} ] && exit
            trap '' INT TERM; setsid sleep 600 & printf '%s\\n' $$ $! >pids; wait""")
        process = self.start("compare", "-r", 100, *TWO_SIDES, "--export-json", "result.json",
                             "--cleanup", "touch cleaned", "--", program)
        tool.wait_until(lambda: len(self.lines("pids")) == 2)
        return process

    def test_an_interrupt_keeps_whole_rounds_and_leaves_nothing(self):
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start_and_hang(after_runs=2 + 3 * 2 + 1)
            process.send_signal(number)
            run = self.finish(process, 128 + number)
            self.assertEqual([len(run.samples(side, "wall")) for side in "ab"], [3, 3])
            self.assertEqual(run.result["failures"], [])
            self.assertIn("interrupted", run.warnings)
            self.assertTrue(run.stdout)
            self.assertTrue((self.folder / "cleaned").exists())
            self.assert_ended("pids")

    def test_an_early_interrupt_leaves_an_older_export_alone(self):
        (self.folder / "result.json").write_text('"older"')
        process = self.start_and_hang(after_runs=0)
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process, 130).result, "older")

    def test_nothing_outlives_a_killed_tool(self):
        self.start_and_hang(after_runs=2).kill()
        tool.wait_until(lambda: not any(map(tool.is_running, self.lines("pids"))))


if __name__ == "__main__":
    unittest.main()
