"""Races in which the variants take turns."""

import os
import pathlib
import signal
import unittest

import tool
from fixtures import FAMILY, TWO_SIDES, WITNESS, WORKER

PAIR = ("-n", "a", "-n", "b")


def in_turns(run):
    """The metrics that came from turns."""
    return {each["metric"] for each in run.result["series"] if each.get("turns")}


def state_of(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return None


class Turns(tool.TestCase):
    def test_times_come_from_turns_and_memory_from_ordinary_runs(self):
        # With more rounds, the check that the two kinds agree would drop the turns once in 100.
        run = self.race("--turns", "-r", 1, *PAIR, f"{WORKER} spin 60", f"{WORKER} spin 120")
        self.assertEqual(in_turns(run), {"wall", "user", "system", "cpu"})
        for metric in "wall", "peak-rss", "minor-faults":
            self.assertEqual(len(run.samples("b", metric)), 1)
        self.assertGreaterEqual(min(run.samples("b", "wall")), 0.12)
        self.assertAlmostEqual(max(run.samples("b", "cpu")), 0.12, delta=0.03)

    def test_copies_alternate_and_never_overlap_wherever_their_processes_go(self):
        for way in "plain", "threads", "session", "vfork":
            with self.subTest(way):
                log = self.folder / "log"
                log.unlink(missing_ok=True)
                run = self.race("--turns", "-r", 1, *TWO_SIDES, "--", WITNESS, way, 150)
                self.assertIn("wall", in_turns(run))
                sides = log.read_text()
                changes = sum(one != other for one, other in zip(sides, sides[1:]))
                # Side by side they would change at nearly every mark, and apart five times.
                seconds = sum(run.samples("a", "wall") + run.samples("b", "wall"))
                self.assertTrue(8 < changes < 8 + seconds / 0.015, (changes, seconds))

    def test_a_brief_sleep_is_not_cut_short(self):
        run = self.race("--turns", "-r", 1, *PAIR, "sleep 0.012", "sleep 0.012",
                        status=None)
        if run.status == 0:
            self.assertGreaterEqual(min(run.samples("a", "wall") + run.samples("b", "wall")), 0.012)
        else:
            self.assertIn("waits for about", run.said)

    def test_a_copy_keeps_its_affinity(self):
        script = f"{WORKER} spin 60; i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done; nproc >>log"
        self.race("--turns", "-r", 1, *TWO_SIDES, "--shell", "sh", script)
        self.assertEqual(len(set(self.lines("log"))), 1)

    def test_threads_that_wait_only_for_each_other_are_computing(self):
        run = self.race("--turns", "-r", 1, *TWO_SIDES, "--", FAMILY, "threads", 0, 0, 300)
        self.assertIn("wall", in_turns(run))

    def test_each_copy_has_its_own_hooks_folder_and_input(self):
        (self.folder / "input").write_text("text\n")
        self.race("--turns", "-r", 1, *TWO_SIDES, "--shell", "sh", "--input", "input",
                  "--prepare", "mkdir {dir}/own", "--conclude", "cat {dir}/own/copy >>log",
                  f"cat >{{dir}}/own/copy; exec {WORKER} spin 50")
        self.assertEqual(self.lines("log"), ["text"] * 6)

    def test_blame_takes_turns_too(self):
        run = self.race("--turns", "-r", 1, "-a", "system,glibc", "--", WORKER, "spin", 50,
                        command="blame")
        self.assertIn("wall", in_turns(run))
        self.assertEqual(len(run.result["blame"]), 2)

    def test_nothing_is_left_when_the_tool_is_killed_or_interrupted(self):
        program = self.script("program", f"echo $$ >>pids; setsid {WORKER} spin 100 & "
                                         "echo $! >>pids; wait")
        for number in signal.SIGKILL, signal.SIGINT:
            (self.folder / "pids").unlink(missing_ok=True)
            process = self.start("compare", "--turns", "-r", 1000, *TWO_SIDES, "--", program)
            tool.wait_until(lambda: "T" in map(state_of, self.lines("pids")))
            os.kill(process.pid, number)
            process.communicate()
            tool.wait_until(lambda: not any(map(tool.is_running, self.lines("pids"))))
            tool.wait_until(lambda: not list(self.temporary.iterdir()))


class Guards(tool.TestCase):
    def test_a_program_that_waits_is_refused(self):
        for command in "sleep 0.2", f"sh -c '{WORKER} spin 200; sleep 0.2'":
            run = self.race("--turns", *PAIR, f"{WORKER} spin 50", command, status=2)
            self.assertIn("b waits for about", run.said)
            self.assertIsNone(run.result)

    def test_waiting_for_a_processor_is_not_waiting(self):
        cpu = min(os.sched_getaffinity(0))
        run = self.race("--turns", "-r", 1, "--pin", cpu, *TWO_SIDES,
                        "--setup", f"sh -c 'taskset -c {cpu} {WORKER} spin 600000 &'",
                        "--", WORKER, "spin", 100)
        self.assertIn("wall", in_turns(run))

    def test_servers_and_limits_are_refused_before_anything_runs(self):
        for options in ["--server", "touch ran", "--ready-port", 1], ["--memory", "64M"]:
            run = self.gauntlet("compare", "--turns", *options, "--", "touch", "ran", status=2)
            self.assertIn(options[0], run.said)
            self.assertIn("--turns does not suit", run.said)
            self.assertFalse((self.folder / "ran").exists())

    def test_ordinary_runs_overrule_turns_for_a_program_that_goes_by_the_clock(self):
        run = self.race("--turns", "-r", 3, "-n", "a", "-n", "b", "-n", "c",
                        *[f"{WITNESS} clock 250"] * 3)
        self.assertIn("goes by the clock", run.warnings["turns-dropped"])
        self.assertEqual(in_turns(run), set())
        self.assertEqual(len(run.samples("b", "wall")), 3)
        self.assertGreaterEqual(min(run.samples("b", "wall")), 0.25)

    def test_copies_that_harm_each_other_fail_with_the_likely_cause(self):
        run = self.race("--turns", "-r", 1, *TWO_SIDES, "--", "flock", "-n", "lock", WORKER,
                        "spin", 100, status=1)
        self.assertIn("share no file", run.said)

    def test_a_printed_figure_is_never_taken_from_turns(self):
        run = self.race("--turns", "-r", 2, *TWO_SIDES, "--metric", "t=([0-9]+)", "--",
                        WORKER, "spin", 30, "say", 7)
        self.assertNotIn("t", in_turns(run))
        self.assertEqual(run.samples("b", "t"), [7, 7])


class Defaults(tool.TestCase):
    def test_a_suite_prefers_turns_and_falls_back_with_a_note(self):
        (self.folder / "suite.yaml").write_text(
            "turns: true\nruns: 1\nallocators: [system, glibc]\nbenchmarks:\n"
            f"  - {{name: sleeps, command: sleep 0.4}}\n"
            f"  - {{name: computes, command: {WORKER} spin 50}}\n")
        run = self.race("suite.yaml", command="suite")
        self.assertEqual([(each["benchmark"], each.get("turns", False))
                          for each in run.result["series"]
                          if (each["metric"], each["variant"]) == ("wall", "glibc")],
                         [("sleeps", False), ("computes", True)])
        self.assertIn("sleeps has ordinary runs in place of turns", run.said)
        self.assertEqual(in_turns(self.race("--no-turns", "suite.yaml", command="suite")), set())
        self.race("--turns", "suite.yaml", command="suite", status=2)

    def test_an_unclear_race_names_turns_only_if_they_would_suit(self):
        run = self.race("-r", 2, *TWO_SIDES, "--", WORKER, "spin", 100)
        self.assertEqual(in_turns(run), set())
        self.assertRegex(run.said, r"--turns would .* in about \d+.* share no file")
        self.assertNotIn("--turns", self.race("-r", 2, *TWO_SIDES, "--", "sleep", 0.3).said)


if __name__ == "__main__":
    unittest.main()
