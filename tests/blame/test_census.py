"""The figures of one variant, on programs whose figures are known."""

import re
import shutil
import subprocess
import unittest

import blaming
from blaming import FIXTURES, KNOWN, WORK


def site_in(entry, function):
    return next(site for site in entry["sites"] if site["function"] == function)


class Counts(blaming.TestCase):
    def test_calls_sizes_and_peak_are_exact_under_any_allocator(self):
        entries = self.blame("-a", "system,gtmalloc", "--", KNOWN, "calls").result["blame"]
        self.assertEqual([entry["variant"] for entry in entries], ["system", "gtmalloc"])
        self.assertIsNone(entries[0]["cause"])
        for entry in entries:
            self.assertEqual({name: count for name, count in entry["calls"].items() if count},
                             {"malloc": 1702, "calloc": 200, "realloc": 1, "aligned_alloc": 30,
                              "memalign": 40, "posix_memalign": 50, "free": 2022})
            self.assertEqual(entry["allocations"], 2022)
            self.assertEqual({row["up_to"]: row["allocations"] for row in entry["sizes"]},
                             {32: 1000, 128: 200, 1024: 120, 2048: 300, 4096: 400, 1 << 22: 1,
                              1 << 23: 1})
            self.assertEqual(entry["peak_live"], 5_000_000)
            self.assertGreater(entry["peak_resident"], 0)

    def test_operators_count_once_even_after_one_throws(self):
        for entry in self.blame("-a", "system,gtmalloc", "--",
                                FIXTURES / "blame-news").result["blame"]:
            self.assertEqual((entry["calls"]["new"], entry["calls"]["delete"]), (700, 700))
            self.assertLess(entry["allocations"], 710)
            self.assertEqual(entry["sites"][0]["function"], "main")
            self.assertEqual([caller for site in entry["sites"] for caller in site["callers"]
                              if "/c++/" in (caller["file"] or "")], [])

    def test_threads_fork_and_exec_are_followed(self):
        entry = self.alone(KNOWN, "family")
        self.assertEqual(entry["calls"]["malloc"], 7000)
        self.assertAlmostEqual(entry["freed_by_another_thread"], 1 / 7, places=3)
        self.assertAlmostEqual(sum(row["share"] for row in entry["lifetimes"]), 1, places=2)
        self.assertEqual(site_in(entry, "make_pairs")["allocations"], 6000)
        self.assertEqual(len(entry["sites"]), 2, "a thread's one block of TLS is no leading site")

    def test_sampled_sites_add_up_to_the_exact_count(self):
        entry = self.alone(WORK, "churn", 500_000)
        self.assertEqual(entry["calls"]["free"], 500_001)
        self.assertAlmostEqual(entry["sites"][0]["allocations"], 500_000, delta=200)

    def test_a_server_is_counted_only_while_its_client_runs(self):
        entry = self.last("-a", "system", "--server", f"'{KNOWN}' serve {{dir}}", "--ready-line",
                          "ready", "--idle", "1ms", "-w", 1, "--", KNOWN, "ask", "{dir}", 1234)
        self.assertEqual(entry["allocations"], 1234)

    def test_the_curve_shows_waste_and_not_the_instrument(self):
        memory = self.alone(KNOWN, "waste")["memory"]
        self.assertEqual(memory["time"], sorted(memory["time"]))
        at_rest = [resident for live, resident in zip(memory["live"], memory["resident"])
                   if abs(live - 1_000_000) < 20_000]
        # The blocks take 16.6 MB and their pointers 0.6; the tap's tables would add 10.
        self.assertAlmostEqual(max(at_rest), 17_500_000, delta=2_500_000)

    @unittest.skipUnless(shutil.which("valgrind"), "needs valgrind")
    def test_counts_agree_with_valgrind(self):
        program = [KNOWN, "grow"]
        said = subprocess.run(["valgrind", *program], capture_output=True, text=True).stderr
        theirs = re.search(r"usage: ([\d,]+) allocs, .* ([\d,]+) bytes", said).groups()
        entry = self.alone(*program)
        self.assertEqual([entry["allocations"], entry["bytes"]],
                         [int(figure.replace(",", "")) for figure in theirs])


class Sites(blaming.TestCase):
    def test_sites_have_lines_and_look_through_a_wrapper(self):
        sites = self.alone(KNOWN, "calls")["sites"]
        self.assertEqual((sites[0]["function"], sites[0]["line"], sites[0]["largest"]),
                         ("make_pairs", blaming.line_of("known.c", "pairs' line"), 24))
        self.assertTrue(sites[0]["file"].endswith("known.c"))
        self.assertEqual([(site["allocations"], site["smallest"], site["callers"][0]["function"])
                          for site in sites if site["function"] == "wrapper"],
                         [(400, 3000, "call_each"), (300, 2000, "call_each")])

    def test_without_symbols_a_site_is_a_library_and_offset(self):
        site = self.alone(f"{WORK}-stripped", "churn", 100)["sites"][0]
        self.assertIsNone(site["function"])
        self.assertEqual(site["name"], f"blame-work-stripped+{site['offset']:#x}")

    def test_small_steps_are_pointed_out_and_doubling_is_not(self):
        entry = self.alone(KNOWN, "grow")
        self.assertEqual(site_in(entry, "grow_by_steps")["advice"]["kind"], "growth")
        self.assertIsNone(site_in(entry, "grow_by_doubling")["advice"])

    def test_a_pool_is_advised_for_short_lives_only(self):
        slow = blaming.under("spinning")
        site = self.last(*slow, "--", FIXTURES / "blame-events", 50_000)["sites"][0]
        self.assertEqual((site["line"], site["advice"]["kind"]),
                         (blaming.line_of("events.c", "events' line"), "pool"))
        self.assertGreater(site["advice"]["gain"], 0.3)
        self.assertIsNone(self.last(*slow, "--", WORK, "list", 1)["sites"][0]["advice"])


class Refusals(blaming.TestCase):
    def test_each_gets_its_reason(self):
        for program, reason in [([f"{WORK}-static"], "statically linked"),
                                ([f"{WORK}-own"], "its own malloc"),
                                (["env", "-i", WORK], "drops LD_PRELOAD")]:
            with self.subTest(reason):
                run = self.blame("-a", "system", "--", *program, "compute", 100_000_000, status=1)
                self.assertIn(reason, run.result["blame"][0]["reason"])
                self.assertIsNone(run.result["blame"][0]["allocations"])
                self.assertIn(reason, run.said)
                self.assertEqual(len(run.samples("system", "wall")), 1)

    def test_a_run_that_fails_under_the_instrument(self):
        shy = self.script("shy", 'test -z "$GAUNTLET_BLAME"')
        self.assertIn("under the instrument, it exited", self.alone(shy, status=1)["reason"])

    def test_wrong_usage(self):
        for arguments, words in [(["--suite", "x11", "--", "true"], "takes the place"),
                                 (["--suite", "x11", "--input", "x"], "--input does not go"),
                                 (["--quick", "--", "true"], "name one with --suite")]:
            self.assertIn(words, self.gauntlet("blame", *arguments, status=2).said)


if __name__ == "__main__":
    unittest.main()
