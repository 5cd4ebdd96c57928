"""The memory, time and counters of all of a run's processes."""

import json
import subprocess
import unittest

import tool
from fixtures import FAMILY, WORKER

MIB = 1 << 20
ONCE = ("-r", 1, "-a", "system")
SERVED = (*ONCE, "--idle", "1ms", "--ready-line", "up")


def can_count(name):
    words = [tool.GAUNTLET, "compare", *map(str, ONCE), "--counters", name, "--", "true"]
    return subprocess.run(words, capture_output=True).returncode == 0


def series(run, metric, variant="system"):
    [found] = [each for each in run.result["series"]
               if (each["variant"], each["metric"]) == (variant, metric)]
    return found


class Memory(tool.TestCase):
    def assert_mib(self, size, expected):
        self.assertTrue(0.97 * expected < size / MIB < 1.03 * expected + 4, f"{size / MIB} MiB")

    def test_the_peak_is_of_all_processes_with_shared_pages_counted_once(self):
        for arguments, expected in [
            ("wait 8 10 20", 80),
            ("ignore 3 20 40", 60),
            ("escape 3 20 40", 60),
            ("wait 4 5 30 40", 60),
            ("copy 3 0 40 30", 120),
            ("shared 4 30 30", 30),
            ("vfork 2 0 60 40", 40),
            ("brief 4 20 20", 20),
        ]:
            with self.subTest(arguments):
                peak = series(self.race(*ONCE, f"{FAMILY} {arguments}"), "peak-rss")
                self.assert_mib(peak["median"], expected)
                self.assertTrue(peak["tree"])

    def test_programs_add_up_only_while_they_run_together(self):
        hold = f"{WORKER} hold 20 spin 100"
        for script, expected in (f"{hold} & {hold}; wait", 40), (f"{hold}; {hold}", 20):
            run = self.race(*ONCE, "--shell", "sh", script)
            self.assert_mib(series(run, "peak-rss")["median"], expected)

    def test_many_workers_do_not_look_like_memory_from_elsewhere(self):
        script = f"for i in 1 2 3 4; do {WORKER} hold 10 spin 50 & done; wait"
        run = self.race("-r", 1, "-a", "glibc", "--shell", "sh", script)
        self.assertNotIn("bypassed", run.warnings)

    def test_a_small_pipeline_is_not_run_more_often(self):
        self.race("-r", 5, "-a", "system", "--shell", "sh", "sleep 0.02 | cat | wc -l >>log")
        self.assertEqual(len(self.lines("log")), 1 + 5)

    def test_a_pre_fork_server(self):
        run = self.race(*SERVED, "--server", f"{FAMILY} serve 4 10 0 30", "--", "true")
        self.assert_mib(series(run, "server-peak-rss")["median"], 70)
        self.assert_mib(series(run, "server-idle-rss")["median"], 70)
        [timeline] = run.result["timelines"]
        self.assert_mib(timeline["values"][-1], 70)

    def test_a_program_of_over_a_second_gets_a_timeline(self):
        run = self.race(*ONCE, "--", WORKER, "hold", 10, "sleep", 1, "hold", 20, "spin", 100)
        [timeline] = run.result["timelines"]
        self.assertEqual([timeline[key] for key in ("benchmark", "variant", "metric", "unit")],
                         ["run-worker", "system", "rss", "B"])
        times, values = timeline["times"], timeline["values"]
        self.assertEqual(times, sorted(times))
        self.assertTrue(5 < len(times) == len(values) <= 201)
        self.assertTrue([value for value in values if 10 * MIB < value < 14 * MIB])
        self.assertLessEqual(max(values), series(run, "peak-rss")["median"] + MIB)

    def test_no_interval_is_narrower_than_the_kernels_step(self):
        run = self.race("--main-metric", "peak-rss", "--margin", "0.1%", "-n", "a", "-n", "b",
                        f"{WORKER} hold 2", f"{WORKER} hold 2")
        [peak] = [each for each in run.result["comparisons"] if each["metric"] == "peak-rss"]
        size = series(run, "peak-rss", "a")["median"]
        self.assertGreaterEqual((peak["high"] - peak["low"]) * size, 128 << 10)
        self.assertEqual(peak["verdict"], "unclear")


class OldFiles(tool.TestCase):
    def save_both(self, command):
        """Saves new.json, and as old.json what release 0.1.0 would have, with half the peak."""
        run = self.race("-r", 6, "-a", "system", "--benchmark", "job", command)
        (self.folder / "result.json").rename(self.folder / "new.json")
        for each in run.result["series"]:
            if each.pop("tree", False):
                del each["processes"], each["steps"]
                each["samples"] = [sample / 2 for sample in each["samples"]]
        (self.folder / "old.json").write_text(json.dumps(run.result))

    def report(self, *arguments, status):
        run = self.race("--fail-above", "peak-rss=5%", *arguments, command="report", status=status)
        return run, [each["metric"] for each in run.result["comparisons"]]

    def test_one_process_is_still_compared(self):
        self.save_both(f"{WORKER} hold 8")
        self.report("--label", "old", "--label", "new", "old.json", "new.json", status=3)

    def test_several_are_never_compared_with_the_largest(self):
        self.save_both(f"{FAMILY} wait 2 8 20")
        for labels, files in [("a b", "old new"), ("a b", "new old"), ("a a b", "old new new")]:
            with self.subTest(files):
                options = [word for label in labels.split() for word in ("--label", label)]
                run, compared = self.report(*options, *(f"{name}.json" for name in files.split()),
                                            status=4)
                self.assertIn("wall", compared)
                self.assertNotIn("peak-rss", compared)
                self.assertIn("largest-process", run.warnings)


class Time(tool.TestCase):
    def assert_cpu(self, run, least):
        user, system, cpu = (series(run, name)["median"] for name in ("user", "system", "cpu"))
        self.assertAlmostEqual(user + system, cpu)
        self.assertTrue(least <= cpu < 1.8 * least + 0.1, cpu)

    def test_children_count_whether_or_not_they_are_waited_for(self):
        for how in "wait", "leave", "ignore", "nocldwait":
            with self.subTest(how):
                run = self.race(*ONCE, f"{FAMILY} {how} 1 8 200")
                self.assert_cpu(run, 0.12 if "children-unseen" in run.warnings else 0.195)
                self.assertGreater(series(run, "minor-faults")["median"], 8 * MIB / 65536)

    def test_work_that_is_left_in_the_background_counts(self):
        run = self.race(*ONCE, "--shell", "sh", f"{WORKER} spin 200 hold 20 sleep 600 &")
        self.assert_cpu(run, 0.195)
        self.assertGreater(series(run, "peak-rss")["median"], 20 * MIB)
        self.assertIn("leftover-processes", run.warnings)

    @unittest.skipUnless(can_count("task-clock"), "perf_event_open is not allowed")
    def test_brief_children_that_the_kernel_discards(self):
        self.assert_cpu(self.race(*ONCE, f"{FAMILY} brief 100 0 2"), 0.195)

    def test_a_printed_figure_may_be_called_cpu(self):
        run = self.race(*ONCE, "--metric", "cpu=([0-9]+)", "--metric", "cycles=([0-9]+)", "echo 7")
        self.assertEqual(run.samples("system", "cpu") + run.samples("system", "cycles"), [7, 7])

    def test_a_servers_time_for_each_unit_of_work(self):
        server = f"sh -c 'echo up; exec {WORKER} spin 600000'"
        run = self.race(*SERVED, "--server", server, "--rate", "ops=([0-9]+) ops",
                        "--shell", "sh", "sleep 0.2; echo 500 ops")
        cpu, wall, each = (series(run, name)["median"]
                           for name in ("server-cpu", "wall", "server-cpu-per-unit"))
        self.assertGreater(cpu, 0)
        self.assertAlmostEqual(each, cpu / (500 * wall))


class Counters(tool.TestCase):
    @unittest.skipUnless(can_count("context-switches"), "perf_event_open is not allowed")
    def test_they_cover_the_whole_tree(self):
        run = self.race(*ONCE, "--counters", "task-clock,context-switches",
                        f"{FAMILY} brief 30 0 5")
        self.assertGreaterEqual(series(run, "task-clock")["median"], 0.145)
        self.assertGreaterEqual(series(run, "context-switches")["median"], 30)

    @unittest.skipUnless(can_count("task-clock"), "perf_event_open is not allowed")
    def test_a_server_is_counted_only_while_its_client_runs(self):
        run = self.race(*SERVED, "--counters", "task-clock",
                        "--server", f"{WORKER} spin 200 say up sleep 600", "--", WORKER, "spin", 100)
        self.assertLess(series(run, "task-clock")["median"], 0.05)

    def test_one_that_is_missing_is_refused_before_any_run(self):
        cases = [("cylces", "did you mean cycles")]
        cases += [] if can_count("instructions") else [("instructions", "instructions")]
        for name, message in cases:
            run = self.gauntlet("compare", "--counters", name, "--", "touch", "ran", status=2)
            self.assertIn(message, run.said)
            self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
