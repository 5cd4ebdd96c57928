"""A few of the planted services. soak_planted.py runs them all, under every allocator."""

import unittest

import planted
from planted import MIB, PLANTED


class Causes(planted.TestCase):
    def check(self, service, allocator, cause):
        entry, is_right, error = self.plant(service, allocator, 1.5)
        self.assertEqual(entry["cause"], cause, entry["sentence"])
        self.assertTrue(is_right)
        self.assertLess(abs(error), 0.1)
        return entry

    def test_a_leak_is_traced_past_a_larger_table_and_two_wrappers(self):
        entry = self.check("leak_after_table", "jemalloc", "live")
        site = entry["sites"][0]
        self.assertEqual((site["function"], site["through"]), ("open_connection", "obtain"))
        self.assertIn(f"open_connection (planted.c:{planted.line_of('planted.c')})",
                      entry["sentence"])
        self.assert_near(site["live"], 16 * MIB)
        self.assertRegex(entry["sentence"], r"grows by [0-9.]+ MiB a second")

    def test_workers_share_their_parents_pages_once(self):
        self.assertEqual(self.check("leak/workers", "tcmalloc", "live")["processes"], 5)

    def test_survivors_pin_pages(self):
        entry = self.check("survivors/threads", "mimalloc", "fragmentation")
        self.assertEqual(entry["sites"][0]["function"], "open_connection")
        self.assert_near(entry["sites"][0]["bytes"], entry["fragmentation"])

    def test_the_advice_for_retained_memory_works(self):
        entry = self.check("burst", "tcmalloc", "retained")
        setting = "TCMALLOC_AGGRESSIVE_DECOMMIT=1"
        self.assertIn(setting, entry["sentence"])
        after = self.entry("-a", "tcmalloc", "--env", f"tcmalloc:{setting}", "--", PLANTED, "burst", 1)
        self.assertEqual(after["cause"], "steady")

    def test_mappings_are_outside_even_where_blocks_were(self):
        self.assertIn("mmap", self.check("mappings", "system", "outside")["sentence"])

    def test_a_cache_that_levels_off_is_steady(self):
        self.check("cache", "gtmalloc", "steady")

    def test_library_code_and_the_final_destructor_are_looked_past(self):
        for program, allocator in ("containers", "tcmalloc"), ("containers-O0", "system"):
            entry = self.entry("-a", allocator, "--", planted.FIXTURES / f"growth-{program}")
            self.assertEqual(entry["cause"], "live")
            self.assertIn("from store::Sessions::remember (containers.cpp:", entry["sentence"])
            self.assert_near(entry["live"], 20000 * 2100)
            self.assertEqual((entry["sites"][0]["function"], entry["sites"][0]["line"]),
                             ("store::Sessions::remember(int)", planted.line_of("containers.cpp")))


class Blame(planted.TestCase):
    def blame(self, *arguments):
        return self.race("-r", 2, *arguments, command="blame")

    def test_a_higher_peak_is_explained(self):
        run = self.blame("-n", "less", "-n", "more", f"'{planted.AWKWARD}' blocks 1000",
                         f"'{planted.AWKWARD}' blocks 500000")
        baseline, entry = run.result["blame"]
        self.assertEqual((baseline["memory_cause"], entry["memory_cause"]), (None, "live"))
        self.assert_near(entry["peak_split"]["live"], 500000 * 32)
        self.assertIn("The difference in peak memory is in live blocks.", run.said)

    def test_equal_peaks_have_no_cause(self):
        run = self.blame("-a", "system,again=system", "--", planted.AWKWARD, "blocks", 100000)
        self.assertEqual(run.result["blame"][1]["memory_cause"], "none")


if __name__ == "__main__":
    unittest.main()
