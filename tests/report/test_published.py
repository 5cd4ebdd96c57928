"""Three published tables. They are not part of the project, so this runs only where
../shared/formats lies beside the checkout."""

import pathlib
import unittest

from reporting import ReportCase, codes

FOLDER = pathlib.Path(__file__).resolve().parents[3] / "shared/formats"


def overall(result):
    return [(round(each["ratio"], 3), each["benchmarks"]) for each in result["overall"]]


@unittest.skipUnless(FOLDER.is_dir(), "there is no ../shared/formats")
class Published(ReportCase):
    def test_reverse_mapping(self):
        result = self.result(FOLDER / "lmbench/anobjrmap-2003.txt")
        differing = {each["benchmark"]: round(each["ratio"], 3) for each in result["comparisons"]
                     if each["verdict"] in ("better", "worse")}
        self.assertEqual(differing, {
            "2*HT*P4/fork proc": 1.100, "2*HT*P4/exec proc": 1.056, "2*PIII/fork proc": 1.126,
            "2*PIII/exec proc": 1.103, "2*PIII/sh proc": 1.024})
        self.assertEqual(codes(result), [])

    def test_scratch_pool(self):
        path = FOLDER / "x11perfcomp/scratch-gc-2010.txt"
        self.assertEqual(overall(self.result(path)), [(0.842, 35)])
        self.assertIn("One run a side gives no interval for any row", self.text(path))

    def test_three_mallocs(self):
        words = "--control", "500x500 rectangle", FOLDER / "x11perfcomp/xsun-three-mallocs-1990.txt"
        result = self.result(*words)
        self.assertEqual(overall(result), [(0.735, 222), (0.751, 222)])
        self.assertEqual(codes(result), ["control-moved"])
        self.assertAlmostEqual(result["comparisons"][0]["over_control"], 142 / 152 / (21.8 / 30.1))
        self.assertLess(len(result["conclusion"]), 120)
        self.assertLess(len(self.text(*words).splitlines()), 55)


if __name__ == "__main__":
    unittest.main()
