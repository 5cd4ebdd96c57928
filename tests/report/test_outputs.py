"""The terminal, CSV, Markdown, HTML and SVG, with ordinary names and with hostile ones."""

import csv
import html.parser
import json
import os
import pty
import re
import subprocess
import unittest
import xml.etree.ElementTree

from reporting import ReportCase, around, series
from tool import GAUNTLET

HOSTILE = "=1|<img src=x>*[a](b)`\x1b[2J\x9b\",\n\uffff"
MEMORY = {"metric": "peak-rss", "unit": "B"}


class Tags(html.parser.HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.attributes = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)
        self.attributes += attrs


class Outputs(ReportCase):
    def race(self, name="new", **more):
        return self.save("race.json", series("old", around(0.5)), series(name, around(0.45)),
                         series("old", around(2**20), **MEMORY),
                         series(name, around(1.2 * 2**20), **MEMORY), **more)

    def hostile(self):
        return self.save(
            "hostile.json", *(series(side, around(1), row, metric=metric, unit=HOSTILE)
                              for side in (HOSTILE, HOSTILE + "2") for row in (HOSTILE, "@b")
                              for metric in (HOSTILE, "peak-rss")),
            environment={HOSTILE: HOSTILE}, invocation=HOSTILE, notes=[HOSTILE],
            warnings=[{"code": HOSTILE, "text": HOSTILE}],
            failures=[{"benchmark": HOSTILE, "variant": HOSTILE, "round": 1, "reason": "exit",
                       "detail": HOSTILE, "stderr": HOSTILE}])

    def at_terminal(self, name, **variables):
        reader, writer = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "LC_ALL": "C.UTF-8", **variables}
        subprocess.run([GAUNTLET, "report", name], cwd=self.folder, stdout=writer, env=environment,
                       check=True)
        os.write(writer, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(reader, 65536)
        os.close(writer)
        os.close(reader)
        return shown.decode()

    def test_the_table_and_its_conclusion(self):
        text = self.text(self.race())
        self.assertRegex(text, r"new +450 ms +0\.\d+ +0\.\d+ to 0\.\d+ +-?=+\| +better")
        self.assertIn("new takes 10% less time than old, with 20% more peak memory.", text)
        self.assertTrue(text.isascii() and "\x1b" not in text)

    def test_colour_only_where_it_is_wanted(self):
        self.assertIn("\x1b[32mbetter", self.at_terminal(self.race()))
        plain = self.at_terminal("race.json", NO_COLOR="1")
        self.assertTrue("█" in plain and "\x1b" not in plain)
        self.assertTrue(self.at_terminal("race.json", LC_ALL="C").isascii())

    def test_long_names_fit_80_columns(self):
        for name in (self.race("a long command " * 30), self.hostile()):
            text = self.text("--all", name, status=int(name == "hostile.json"))
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_a_long_table_leads_with_the_largest_changes(self):
        name = self.save("long.json", *(
            series(side, around(2 if (row, side) == (200, "new") else 1, 8), f"row {row}", None)
            for row in range(222) for side in ("old", "new")))
        text = self.text(name)
        self.assertLessEqual(len(text.splitlines()), 24)
        self.assertRegex(text, r"(?s)Overall.*verdict\n  row 200 .*and 2\d\d more")
        self.assertEqual(self.text("--all", name).count("  row "), 222)

    def test_csv(self):
        rows = list(csv.DictReader(self.text("--export-csv", "-", self.race()).splitlines()))
        self.assertEqual([row["verdict"] for row in rows], ["", "better", "", "worse"])
        self.assertAlmostEqual(float(rows[1]["median"]), 0.45, delta=0.002)
        table = list(csv.reader(self.text("--export-csv", "-", self.hostile(), status=1).splitlines()))
        self.assertEqual({len(row) for row in table}, {len(table[0])})
        self.assertEqual([cell for row in table for cell in row if re.match("[=@]", cell)], [])

    def test_markdown(self):
        self.assertRegex(self.text("--export-markdown", "-", self.race()),
                         r"\| new \| 450 ms \| .* \| \*\*better\*\* \|")
        text = self.text("--export-markdown", "-", self.hostile(), status=1)
        self.assertNotRegex(text, r"<|(?<!\\)[\[`]|1\|")

    def test_markdown_gives_the_settings(self):
        variants = [{"name": "new", "allocator": "jemalloc", "environment": "CONF=thp:always"}]
        self.assertIn("| new | jemalloc | CONF=thp:always |",
                      self.text("--export-markdown", "-", self.race(variants=variants)))

    def test_each_label_sits_on_its_row(self):
        name = self.save("rows.json", *(series(side, around(1), row) for row in ("a", "b")
                                        for side in ("old", "new")))
        root = xml.etree.ElementTree.fromstring(self.text("--export-svg", "-", name))
        dots = [float(each.get("cy")) for each in root.iterfind(".//{*}circle")]
        labels = [float(each.get("y")) for each in root.iterfind(".//{*}text")
                  if each.text in ("Overall", "a", "b")]
        self.assertEqual([label - dot for label, dot in zip(labels, dots)], [4] * 3)

    def test_no_control_character_gets_out(self):
        for form in ("json", "csv", "markdown", "html", "svg", None):
            words = [f"--export-{form}", "-"] if form else []
            done = self.run_report(*words, self.hostile(), status=1)
            self.assertNotRegex(done.stdout + done.stderr, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_json_is_valid_from_invalid_names(self):
        text = self.text("--export-json", "-", "--label", os.fsdecode(b"caf\xe9"), self.race())
        self.assertEqual(json.loads(text)["baseline"], "caf\\xe9/old")

    def test_the_page_is_whole_and_fetches_nothing(self):
        page = self.text("--export-html", "-", self.race(invocation="gauntlet compare -- make"))
        self.assertIn("gauntlet compare -- make", page)
        (samples,) = re.findall(r'(?s)<svg class="plot samples".*?</svg>', page)
        self.assertEqual(samples.count("<title>"), 24)
        tags = Tags(self.text("--export-html", "-", self.hostile(), status=1))
        self.assertEqual((tags.names.count("img"), tags.names.count("script")), (0, 1))
        self.assertEqual([pair for pair in tags.attributes if pair[0] in ("src", "href")],
                         [("href", "data:,")])

    def test_plots_are_saved_as_svg(self):
        self.text("--export-svg", "plot.svg", self.hostile(), status=1)
        for name in ("plot.svg", "plot-memory.svg", "plot-samples.svg"):
            root = xml.etree.ElementTree.parse(self.folder / name).getroot()
            self.assertTrue(root.findall(".//{http://www.w3.org/2000/svg}circle"))

    def test_every_format_copes_with_nothing_to_compare(self):
        failure = {"benchmark": "work", "variant": "new", "round": 0, "reason": "oom"}
        exports = [f"--export-{form}=out.{form}" for form in ("json", "csv", "markdown", "html")]
        for all_series, failures, said in [
                ([], [], "no results"), ([series("old", [1, 2])], [], "Only old"),
                ([series("old", [1]), series("new", [1], "other")], [], "No benchmark"),
                ([series("old", [1, 2]), series("new", [])], [failure], "out of memory")]:
            self.assertIn(said, self.text(*exports, self.save("few", *all_series, failures=failures)))

    def test_extreme_values_draw(self):
        for old, new in [([1e-308] * 7, [1e308] * 7), ([-1e308, 1e308] * 4, [0] * 8), ([0] * 7,) * 2]:
            self.text("--export-html", "page.html", "--export-json", "out.json", self.pair(old, new))
            self.assertNotRegex((self.folder / "page.html").read_text(), r'="-?(nan|inf)')
            json.loads((self.folder / "out.json").read_text(), parse_constant=self.fail)


if __name__ == "__main__":
    unittest.main()
