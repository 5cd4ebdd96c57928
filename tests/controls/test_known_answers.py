"""The classic allocators' faults are known, so the tool must find them."""

import unittest

import tool

HEAP = tool.BUILD / "lib" / "gauntlet" / "heap"


def comparison(run, variant, metric):
    return next(row for row in run.result["comparisons"]
                if (row["variant"], row["metric"]) == (variant, metric))


class KnownAnswers(tool.TestCase):
    def test_powers_of_two_are_fat_on_rising_sizes_and_best_fit_is_not(self):
        run = self.race("heap", "--only", "^rising$", "--runs", 7, "-a",
                        "glibc,classic-buckets,classic-pages,classic-best-fit", command="suite")
        # Rounding sizes spread evenly up to 1024 to powers of two adds a third.
        for fat in ("classic-buckets", "classic-pages"):
            self.assertEqual(comparison(run, fat, "growth")["verdict"], "worse")
            self.assertAlmostEqual(run.samples(fat, "growth")[0], 4 / 3, delta=0.08)
        self.assertAlmostEqual(comparison(run, "classic-best-fit", "growth")["ratio"], 1,
                               delta=0.03)

    def test_first_fit_is_slow(self):
        run = self.race("-a", "glibc,classic-first-fit", "--runs", 6, "--discard-output", "--",
                        HEAP, "powers", "malloc", 0.25)
        self.assertEqual(comparison(run, "classic-first-fit", "user")["verdict"], "worse")
        self.assertGreater(comparison(run, "classic-first-fit", "wall")["ratio"], 3)


if __name__ == "__main__":
    unittest.main()
