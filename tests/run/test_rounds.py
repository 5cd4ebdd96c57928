"""Variants, rounds, hooks and what is measured."""

import collections
import os
import unittest

import tool
from fixtures import BUMP, STATIC_WORKER, TWO_SIDES, WORKER

MIB = 1 << 20


class Variants(tool.TestCase):
    def test_commands_are_named_and_multiplied_by_allocators(self):
        self.assertEqual(self.race("-r", 1, "true", "true").variants, ["true", "true #2"])
        run = self.race("-r", 1, "-n", "x", "-n", "y", "-a", "system,glibc", "true", "true")
        self.assertEqual(run.variants, ["x/system", "x/glibc", "y/system", "y/glibc"])

    def test_a_label_replaces_a_lone_name_and_prefixes_several(self):
        self.assertEqual(self.race("-r", 1, "-a", "system", "--label", "k", "true").variants, ["k"])
        self.assertEqual(self.race("-r", 1, *TWO_SIDES, "--label", "k", "true").variants,
                         ["k/a", "k/b"])

    def test_the_benchmark_is_named_after_the_program(self):
        run = self.race("-r", 1, "-a", "system", "--", "env", "A=1", WORKER)
        self.assertEqual(run.result["series"][0]["benchmark"], WORKER.name)


class Rounds(tool.TestCase):
    def order(self, seed):
        (self.folder / "log").unlink(missing_ok=True)
        self.race("-r", 12, "--seed", seed, "-n", "a", "-n", "b", "-n", "c", "--shell", "sh",
                  *(f"echo {name} >>log" for name in "abc"))
        return self.lines("log")[3:]  # after the untimed runs

    def test_the_order_is_balanced_and_follows_the_seed(self):
        order = self.order(1)
        places = collections.Counter((name, i % 3) for i, name in enumerate(order))
        self.assertEqual(list(places.values()), [4] * 9)
        self.assertEqual(self.order(1), order)
        self.assertNotEqual(self.order(2), order)

    def test_the_environment_is_equal_within_a_round_and_varies_between(self):
        measure = self.script("measure", "tr '\\0' '\\n' </proc/$$/environ | wc -lc >>log")
        self.race("-r", 6, "--seed", 1, "-a", "system,glibc,more=system",
                  "--env", "more:A=1", "--env", "more:B=2", "--", measure)
        sizes = self.lines("log")[3:]
        self.assertEqual([len(set(sizes[i:i + 3])) for i in range(0, 18, 3)], [1] * 6)
        self.assertEqual(len(set(sizes)), 6)

    def test_hooks_run_in_order_and_without_the_allocator(self):
        note = self.script("note", 'echo "$1${LD_PRELOAD:+ preloaded}" >>log')
        hooks = [word for hook in ("setup", "prepare", "conclude", "cleanup")
                 for word in (f"--{hook}", f"{note} {hook}")]
        run = self.race("-r", 2, "-w", 1, "-a", "glibc", *hooks, "--", note, "run")
        self.assertEqual(self.lines("log"),
                         ["setup", *["prepare", "run preloaded", "conclude"] * 4, "cleanup"])
        self.assertEqual(len(run.samples("glibc", "wall")), 2)

    def test_each_sample_gets_a_fresh_folder(self):
        self.race("-r", 3, "-a", "system", "--prepare", "mkdir {dir}/made", "--shell", "sh",
                  "--", "test -d {dir}/made && echo {dir} >>log")
        self.assertEqual(len(set(self.lines("log"))), 4)

    def test_what_setup_starts_lives_until_the_end(self):
        self.race("-r", 2, "-a", "system", "--shell", "sh", "--setup", "sleep 600 & echo $! >pids",
                  "kill -0 $(cat pids)")
        self.assert_ended("pids")

    def test_every_run_gets_the_whole_input_even_from_a_pipe(self):
        (self.folder / "in").write_text("12345")
        for source in "in", "/dev/stdin":
            run = self.race("-r", 3, "-a", "system", "--input", source, "--metric", "n=([0-9]+)",
                            "--", "wc", "-c", stdin="12345")
            self.assertEqual(run.samples("system", "n"), [5, 5, 5])

    def test_prepare_may_write_the_input(self):
        self.race("-r", 1, "-a", "system", "-N", "--prepare", "cp /proc/self/comm in", "--input", "in",
                  "--expect", "^cp$", "cat")

    def test_pinning(self):
        cpu = max(os.sched_getaffinity(0))
        self.race("-r", 1, "-a", "system", "--pin", cpu, "--expect", f"list:\t{cpu}$",
                  "--", "cat", "/proc/self/status")


class Stopping(tool.TestCase):
    FIGURE = ("--metric", "t=([0-9]+)", "--shell", "sh")

    def test_a_clear_difference_stops_at_the_first_look(self):
        run = self.race(*self.FIGURE, "echo 100", "echo 200")
        self.assertEqual(len(run.samples("echo 200", "t")), 7)
        verdicts = [each["verdict"] for each in run.result["comparisons"] if each["metric"] == "t"]
        self.assertEqual(verdicts, ["worse"])

    def test_an_unclear_one_goes_on_to_a_later_look(self):
        wobbling = "echo >>log; n=$(wc -l <log); echo $((n == 2 ? 99 : 200 + n))"
        run = self.race(*self.FIGURE, "-n", "a", "-n", "b", "echo 100", wobbling)
        self.assertEqual(len(run.samples("b", "t")), 14)

    def test_a_stated_budget_is_firm(self):
        run = self.race("--budget", "1ms", "sleep 0.01", "sleep 0.02")
        self.assertEqual(len(run.samples("sleep 0.01", "wall")), 1)

    def test_the_gate_sets_the_status(self):
        for new, status in ("echo 200", 3), ("echo 101", 0):
            self.race(*self.FIGURE, "--fail-above", "5%", "echo 100", new, status=status)
        self.race(*self.FIGURE, "--fail-above", "5%", "-r", 2, "echo 100", "echo 200", status=4)


class Measures(tool.TestCase):
    def test_time_memory_and_faults(self):
        run = self.race("-r", 1, "-n", "idle", "-n", "busy", WORKER, f"{WORKER} spin 60 hold 32")
        [wall], [user], [system] = (run.samples("busy", name) for name in ("wall", "user", "system"))
        self.assertGreaterEqual(wall, 0.06)
        self.assertGreaterEqual(user + system, 0.059)
        self.assertTrue(32 * MIB < run.samples("busy", "peak-rss")[0] < 40 * MIB)
        self.assertGreater(run.samples("busy", "minor-faults"), run.samples("idle", "minor-faults"))
        self.assertEqual(len(run.samples("busy", "major-faults")), 1)

    def test_the_tools_own_memory_is_no_floor(self):
        run = self.race("-r", 3, "-a", "system", "--", STATIC_WORKER)
        self.assertLess(max(run.samples("system", "peak-rss")), MIB)

    def test_the_result_says_where_and_how_it_was_made(self):
        run = self.race("-r", 1, "--seed", 41, "-a", f"system,bump={BUMP}", "--", WORKER)
        self.assertEqual(run.result["environment"]["kernel"], os.uname().release)
        for key in ("kernel-cmdline", "cpu", "memory", "libc", "huge-pages", "governor", "load",
                    "virtualisation"):
            self.assertTrue(run.result["environment"][key], key)
        self.assertEqual(run.result["seed"], 41)
        system, bump = run.result["variants"]
        self.assertEqual(f"glibc {system['version']}", os.confstr("CS_GNU_LIBC_VERSION"))
        self.assertIn(bytes.fromhex(bump["build-id"]), BUMP.read_bytes())
        self.assertEqual(bump["command"], str(WORKER))


class MainMetric(tool.TestCase):
    def test_it_stops_the_race_and_is_what_the_gate_checks(self):
        commands = ("-n", "small", "-n", "large", f"{WORKER} hold 8 spin 20", f"{WORKER} hold 16")
        run = self.race("--main-metric", "peak-rss", "--fail-above", "5%", *commands, status=3)
        self.assertEqual(run.result["main_metric"], "peak-rss")
        self.assertEqual(len(run.samples("large", "peak-rss")), 7)
        again = self.gauntlet("report", "--main-metric", "minor-faults", "--export-json", "-",
                              "result.json")
        self.assertIn('"main_metric": "minor-faults"', again.stdout)

    def test_a_wrong_name_is_refused_before_any_run(self):
        run = self.gauntlet("compare", "--main-metric", "peak_rss", "--", "touch", "ran", status=2)
        self.assertIn('did you mean "peak-rss"', run.said)
        self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
