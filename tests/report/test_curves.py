"""Curves over a sweep's numeric parameter, from saved results."""

import re
import unittest

from reporting import ReportCase, around, series


class Curves(ReportCase):
    def sweep(self, names, values=("1", "2", "4"), **others):
        return [series(variant, around(number + 1), name.format(value),
                       parameters={"n": value, **others})
                for name in names for number, value in enumerate(values) for variant in ("old", "new")]

    def titles(self, *all_series):
        page = self.text("--export-html", "-", self.save("sweep.json", *all_series))
        return re.findall(r'class="plot sweep".*?aria-label="(.*?)"', page)

    def test_benchmarks_that_share_a_parameter_keep_their_own_curves(self):
        self.assertEqual(self.titles(*self.sweep(["sha1 {}", "sha2 {}"])),
                         ["sha1: time by n", "sha2: time by n"])

    def test_each_value_of_another_parameter_has_its_own(self):
        self.assertEqual(self.titles(*self.sweep(["app n={} mode=a"], mode="a"),
                                     *self.sweep(["app n={} mode=b"], mode="b")),
                         ["app mode=a: time by n", "app mode=b: time by n"])

    def test_sizes_are_numbers_and_words_are_not(self):
        self.assertEqual(len(self.titles(*self.sweep(["app {}"], ("512", "4K", "1M")))), 1)
        self.assertEqual(self.titles(*self.sweep(["app {}"], ("1", "2", "many"))), [])

    def test_the_interval_is_that_of_the_median(self):
        self.save("sweep.json", *(series("old", [n * value for value in range(1, 11)], f"app {n}",
                                         parameters={"n": str(n)}) for n in (1, 2)))
        self.assertIn("n=1: 5.50 s (2.00 s to 9.00 s)", self.text("--export-svg", "-", "sweep.json"))
        self.assertRegex(self.text("sweep.json"), r"1 +5.50 s \+/-64%")

    def test_odd_values_draw(self):
        for values in [0] * 7, [1e308] * 7, [-1e308, 1e308] * 4, [5e-324] * 7:
            self.save("odd.json", *(series("old", values, f"app {n}", parameters={"n": n})
                                    for n in ("-1e99", "0", "1e-300", " " * 99 + "1")))
            self.text("--export-html", "page.html", "odd.json")
            self.assertNotRegex((self.folder / "page.html").read_text(), r'="-?(nan|inf)')


if __name__ == "__main__":
    unittest.main()
