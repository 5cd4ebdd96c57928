"""Findings in each format, and read back from a file."""

import json
import signal
import unittest
import xml.etree.ElementTree

import blaming
import tool
from blaming import KNOWN

HOSTILE = "<img src=x>;|\x1b[31m"


def section(text):
    return text[text.index("Is it the allocator?"):]


class Reports(blaming.TestCase):
    def read(self, name):
        return (self.folder / name).read_text()

    def save(self, result):
        (self.folder / "saved.json").write_text(json.dumps(result))

    def test_a_saved_result_opens_whole(self):
        def exports(stem):
            return [word for kind in ("html", "markdown", "folded")
                    for word in (f"--export-{kind}", f"{stem}.{kind}")]

        live = self.blame("-a", "system,gtmalloc", *exports("live"), "--", KNOWN, "waste")
        self.save(live.result)
        again = self.race(*exports("again"), "saved.json", command="report")
        self.assertEqual(again.result["blame"], live.result["blame"])
        self.assertEqual(section(again.stdout), section(live.stdout))
        self.assertEqual(self.read("again.folded"), self.read("live.folded"))
        for kind in "html", "markdown":
            self.assertEqual(section(self.read(f"again.{kind}")), section(self.read(f"live.{kind}")))
        self.assertRegex(live.said, r"an allocator that cost nothing would save at most \d+%")
        for plot in "split", "heap", "sizes", "flame":
            page = self.read("live.html")
            start = page.index(f'<svg class="plot {plot}"')
            svg = xml.etree.ElementTree.fromstring(page[start:page.index("</figure>", start)])
            self.assertTrue(svg.findall(".//rect") or svg.findall(".//path"), plot)

    def test_a_lone_variant_concludes_with_the_ceiling(self):
        self.assertRegex(self.blame("-a", "system", "--", KNOWN, "calls").result["conclusion"],
                         r"^An allocator that cost nothing would save at most [1-9]")
        self.assertEqual(self.alone(KNOWN, "nothing")["ceiling"], 0)

    def test_a_site_has_the_caller_of_nearly_all_its_blocks(self):
        [site] = self.alone(KNOWN, "regrow")["sites"]
        self.assertEqual((site["allocations"], site["callers"][0]["function"]), (2004, "main"))

    def test_no_figure_is_cut_to_fit(self):
        result = self.blame("-a", "system,a-long-name=system", "--", KNOWN, "calls").result
        wide = {"value": -123456.789, "low": -246913.578, "high": 0}
        for entry in result["blame"]:
            entry["cpu"]["seconds"] = 1
            entry["difference"] = {"seconds": 1, "allocator": wide, "kernel": wide,
                                   "placement": wide, "elsewhere": wide}
        self.save(result)
        text = self.gauntlet("report", "saved.json").stdout
        self.assertEqual(text.count("-123456789 ±123456789"), 8)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_folded_stacks(self):
        run = self.gauntlet("blame", "-r", 1, "-a", "system", "--export-folded", "-", "--",
                            KNOWN, "calls")
        stacks = dict(line.rsplit(" ", 1) for line in run.stdout.splitlines())
        self.assertEqual(sum(map(int, stacks.values())), 2022)
        self.assertEqual([count for stack, count in stacks.items()
                          if stack.endswith(";main;call_each;wrapper")], ["700"])

    def test_a_plain_race_has_no_stacks(self):
        self.save(self.race("-r", 1, "-a", "system", "--", "true").result)
        run = self.gauntlet("report", "--export-folded", "out", "saved.json", status=2)
        self.assertIn("only `gauntlet blame`", run.said)

    def test_entries_follow_labels_and_selection(self):
        (self.folder / "two.yaml").write_text(
            f"version: 1\nbenchmarks:\n- {{name: one, command: \"'{KNOWN}' calls\"}}\n"
            f"- {{name: two, command: \"'{KNOWN}' grow\"}}\n")
        live = self.blame("--suite", "two.yaml", "-a", "system,again=system", "--label", "x")
        self.assertEqual({entry["variant"] for entry in live.result["blame"]}, set(live.variants))
        self.assertNotIn("grow_by_steps", live.said)
        self.save(live.result)
        again = self.race("--only", "two", "saved.json", command="report")
        self.assertEqual([entry["benchmark"] for entry in again.result["blame"]], ["two", "two"])
        self.assertIn("grow_by_steps", again.said)
        self.assertIn("grow_by_steps", self.gauntlet("report", "--all", "saved.json").said)

    def test_text_stays_text_and_damage_is_survived(self):
        result = self.blame("-a", "system,again=system", "--", KNOWN, "grow").result

        def replaced(value, leaf):
            if isinstance(value, dict):
                return {key: replaced(member, leaf) for key, member in value.items()}
            return [replaced(item, leaf) for item in value] if isinstance(value, list) else leaf(value)

        for leaf in (lambda old: HOSTILE if isinstance(old, str) else old, lambda old: None,
                     lambda old: -1, lambda old: 1e300, lambda old: [old]):
            self.save({**result, "blame": [*replaced(result["blame"], leaf), 7]})
            run = self.gauntlet("report", "--all", "--export-html", "page", "--export-markdown",
                                "text", "--export-folded", "stacks", "saved.json")
            self.assertNotIn("\x1b", run.stdout + self.read("stacks"))
            self.assertNotIn("<img", self.read("page") + self.read("text").replace("\\<", ""))

    def test_an_interrupt_keeps_the_race(self):
        slow = self.script("slow", '[ -z "$GAUNTLET_BLAME" ] || { echo $$ >pids; exec sleep 100; }')
        process = self.start("blame", "-r", 2, "-a", "system", "--export-json", "result.json",
                             "--", slow)
        tool.wait_until(lambda: self.lines("pids"))
        process.send_signal(signal.SIGINT)
        run = self.finish(process, status=130)
        self.assertEqual(len(run.samples("system", "wall")), 2)
        self.assertIn("interrupted", run.warnings)
        self.assert_ended("pids")


if __name__ == "__main__":
    unittest.main()
