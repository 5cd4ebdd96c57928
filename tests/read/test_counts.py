"""The limits on samples, series and JSON values, in a build that has them 10,000 times lower."""

import json
import unittest

from reading import SHOW_RESULT, ReadTest


def own_file(series, samples):
    return json.dumps({"format": "gauntlet", "version": 1, "series": [
        {"benchmark": f"b{number}", "variant": "v", "metric": "wall", "unit": "s",
         "better": "lower", "samples": [1] * samples} for number in range(series)]})


def table(series, samples):
    return "benchmark,variant,value\n" + "".join(f"b{n},v,1\n" * samples for n in range(series))


class Counts(ReadTest):
    program = SHOW_RESULT.with_name("show_small_result")

    def test_samples_count_over_all_series(self):
        for make, line in ((table, 2002), (own_file, 1)):
            self.assertEqual(len(self.read(make(2, 1000)).values("b1", "v")), 1000)
            self.assertRefused(make(3, 667), line, "limit of 2000 samples")

    def test_series(self):
        for make, line in ((table, 102), (own_file, 1)):
            self.assertEqual(len(self.read(make(100, 1)).benchmarks), 100)
            self.assertRefused(make(101, 1), line, "limit of 100 series")

    def test_json_values_count_even_where_nothing_reads_them(self):
        def padded(count):
            return own_file(1, 1)[:-1] + f', "padding": {[0] * count}}}'
        self.assertEqual(self.read(padded(7900)).benchmarks, ["b0"])
        self.assertRefused(padded(8000), 1, "limit of 8000 JSON values")


if __name__ == "__main__":
    unittest.main()
