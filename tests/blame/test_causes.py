"""One clear case of each cause, and the samplers. soak_blame.py tries each twenty times."""

import shutil
import unittest

import blaming
from blaming import CASES, FIXTURES, WORK

AWKWARD = FIXTURES / "blame-awkward"


class Causes(blaming.TestCase):
    def test_each_difference(self):
        for name, (cause, arguments) in CASES.items():
            if name in ("itself", "two programs"):
                continue
            with self.subTest(name):
                # Enough rounds that a stalled one cannot cost the verdict.
                run = self.blame(*arguments, runs=10)
                entry = run.result["blame"][1]
                self.assertEqual(entry["cause"], cause, run.stdout)
                self.assertIn(entry["sentence"], run.said)
                self.assertIn("not the cause" if cause == "elsewhere" else "The cause is",
                              run.result["conclusion"])
                self.assertEqual(len(run.samples(entry["variant"], "wall")), 10)
                part = entry["difference"][cause]
                self.assertTrue(0 < part["low"] < part["value"] < part["high"], part)

    def test_a_variant_against_itself(self):
        # The margin keeps the one false verdict in twenty out of this test.
        self.assertEqual(self.last("--margin", "50%", *CASES["itself"][1], runs=7)["cause"], "none")

    def test_an_allocator_that_sleeps(self):
        for allocator, calls in ("sleeping", 200), ("sleeping", 60), ("napping", 500_000):
            with self.subTest(allocator=allocator, calls=calls):
                entry = self.last(*blaming.under(allocator), "--", WORK, "churn", calls, runs=10)
                self.assertEqual(entry["cause"], "allocator", entry["sentence"])

    def test_a_program_that_sleeps_between_its_calls(self):
        entry = self.last(*blaming.commands(f"'{WORK}' doze 1", f"'{WORK}' doze 300"), runs=10)
        self.assertEqual(entry["cause"], "elsewhere", entry["sentence"])


class Samplers(blaming.TestCase):
    def test_glibc_is_told_from_the_program_without_symbols(self):
        busy = self.alone(f"{WORK}-stripped", "churn", 5_000_000, runs=3)
        idle = self.alone(f"{WORK}-stripped", "compute", 50_000_000, runs=3)
        self.assertGreater(busy["cpu"]["allocator"]["value"], 0.25)
        self.assertGreater(busy["ceiling"], busy["cpu"]["allocator"]["value"])
        self.assertLess(idle["cpu"]["allocator"]["value"], 0.03)

    def test_the_timer_finds_the_kernel(self):
        run = self.blame("--timer", *CASES["eager"][1], runs=10)
        entry = run.result["blame"][1]
        self.assertEqual((entry["instrument"]["sampler"], entry["cause"]), ("timer", "kernel"))
        self.assertIn("sampled with a timer", run.said)

    def test_the_timer_steps_in_where_perf_is_refused(self):
        run = self.finish(self.start(
            "no-perf", blaming.tool.GAUNTLET, "blame", "-r", 3, "--export-json", "result.json",
            *CASES["spinning"][1], tool=AWKWARD))
        self.assertIn("a timer (perf_event_open: Operation not permitted)", run.said)
        self.assertGreater(run.result["blame"][1]["cpu"]["allocator"]["value"], 0.5)

    def test_a_daemon_is_sampled_and_undisturbed(self):
        for sampler in [], ["--timer"]:
            entry = self.last(*sampler, *blaming.under("spinning"), "--", AWKWARD, "daemon", runs=2)
            self.assertGreater(entry["cpu"]["allocator"]["value"], 0.5, sampler)


@unittest.skipUnless(shutil.which("Xvfb") and shutil.which("x11perf"), "needs Xvfb and x11perf")
class XServer(blaming.TestCase):
    def test_popup_and_resize_allocate_and_the_rectangle_does_not(self):
        run = self.race("--suite", "x11", "--quick", "-a", "system", "--only",
                        "^(popup|resize|rect500)$", command="blame")
        entries = {entry["benchmark"].split()[0]: entry for entry in run.result["blame"]}
        rectangle = entries.pop("500x500")
        self.assertLess(rectangle["cpu"]["allocator"]["value"], 0.03)
        self.assertEqual(len(entries), 2)
        for entry in entries.values():
            self.assertGreater(entry["allocations"], 20 * rectangle["allocations"])


if __name__ == "__main__":
    unittest.main()
