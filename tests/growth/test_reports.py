"""What growth shows and saves, and the plots of a race's timelines."""

import json
import os
import pty
import re
import unittest
import xml.etree.ElementTree

import planted
from planted import MIB, PLANTED

HOSTILE = "<b>&\x1b[31m"


def saved(**keys):
    return json.dumps({"format": "gauntlet", "version": 1, "series": [], **keys})


class Reports(planted.TestCase):
    def test_a_saved_result_gives_the_same_report(self):
        exports = ["--export-html", "page.html", "--export-svg", "plot.svg", "--export-markdown",
                   "table.md"]
        live = self.growth("-a", "system,jemalloc", *exports, "--", PLANTED, "leak", 1.2)
        files = {name: (self.folder / name).read_text() for name in exports[1::2]}
        (self.folder / "result.json").rename(self.folder / "saved.json")
        again = self.race(*exports, "saved.json", command="report")
        self.assertEqual(again.stdout, live.stdout)
        self.assertIn("growth-planted: 2 variants", live.stdout)
        self.assertEqual(again.result["growth"], live.result["growth"])
        self.assertEqual({name: (self.folder / name).read_text() for name in files}, files)

        self.assertEqual([entry["served_by"] for entry in live.result["growth"]], ["glibc", "jemalloc"])
        self.assertRegex(live.stdout, r"(?m)^ +[|│] *[.░]*[#█]{40,}$")
        self.assertRegex(live.said, r"system: Live memory grows by .* open_connection \(planted.c:\d+\)")
        for part in planted.PARTS:
            self.assertEqual(files["page.html"].count(f'<path class="part part-{part}"'), 2)
        self.assertIn("open_connection (planted.c:", files["page.html"])
        self.assertIn("| jemalloc | **live** |", files["table.md"])
        xml.etree.ElementTree.fromstring(files["plot.svg"])

    def test_progress_at_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.growth("--for", 1, "--", PLANTED, "leak_for_ever", 1, stderr=theirs,
                    env={"TERM": "xterm", "LC_ALL": "C"})
        self.assertRegex(os.read(ours, 1 << 16).decode(), r"system +\[[= ]+\] \d s [-_.^]{10} [0-9.]+ MiB")

    def test_files_with_few_keys_or_hostile_names(self):
        entries = [{"variant": "bare"},
                   {"variant": HOSTILE, "cause": HOSTILE, "sentence": HOSTILE, "peak": 1e300,
                    "sites": [{"name": HOSTILE, "through": HOSTILE}, {}],
                    "history": {"time": [0, 1, 2], "resident": [1], "live": [5, -5, None, 7]}}]
        (self.folder / "odd.json").write_text(saved(growth=entries))
        run = self.gauntlet("report", "--export-html", "page.html", "odd.json")
        self.assertNotIn("\x1b", run.stdout)
        self.assertNotIn("<b>&", (self.folder / "page.html").read_text())

    def test_a_race_plots_each_variants_timeline(self):
        names = "flat", "rising"
        series = [{"benchmark": "app", "variant": name, "metric": "wall", "unit": "s",
                   "better": "lower", "samples": [1, 1.1]} for name in names]
        timelines = [{"benchmark": "app", "variant": name, "metric": "rss", "unit": "B",
                      "times": [0, 1, 2], "values": [MIB, MIB * top, MIB * top * top]}
                     for name, top in zip(names, (1, 4))]
        (self.folder / "race.json").write_text(saved(series=series, timelines=timelines))
        self.gauntlet("report", "--export-html", "page.html", "race.json")
        curves = re.findall(r'<path class="curve v\d" d="([^"]+)"><title>(\w+)',
                            (self.folder / "page.html").read_text())
        heights = {name: len(set(re.findall(r" ([0-9.]+)", path))) for path, name in curves}
        self.assertEqual(heights, {"flat": 1, "rising": 3})


if __name__ == "__main__":
    unittest.main()
