"""The man pages against what they describe."""

import re
import tempfile
import unittest

import helptext
import tool
from installing import run

PAGES = {path.name: path for path in (tool.BUILD / "share/man").glob("man*/*")}


def show(page):
    """With lines so long that no name is broken."""
    return run("man", "--warnings", "--local-file", PAGES[page],
               env={"MANWIDTH": 1000, "LC_ALL": "C", "MAN_KEEP_FORMATTING": None})


def source(pattern):
    return "".join(path.read_text() for path in tool.SOURCE.glob(pattern))


class ManPages(unittest.TestCase):
    def test_they_format_without_warnings(self):
        self.assertEqual(set(PAGES), {"gauntlet.1", "gtmalloc.3", "gauntlet-suite.5"})
        for page in PAGES:
            self.assertEqual(show(page).stderr, "", page)

    def test_the_tool_has_each_option_under_its_commands(self):
        page = show("gauntlet.1").stdout
        entries = re.findall(r"^ +(?:(-\w), )?(--[\w-]+).*\n.*\(([a-z, ]+)\)$", page, re.M)
        for command in helptext.commands():
            self.assertIn(f"gauntlet {command}", page)
            listed = {name for *names, takers in entries if command in takers.split(", ")
                      for name in names if name}
            self.assertEqual(listed, helptext.options(command), command)

    def test_the_tool_has_each_example_as_the_help_gives_it(self):
        page = " ".join(show("gauntlet.1").stdout.split())
        for command in helptext.commands():
            examples = helptext.text(command).partition("\nExamples:\n")[2].split("\n\n")
            for example in examples:
                self.assertIn(" ".join(example.split("\n", 1)[1].split()), page)

    def test_the_library_has_each_function(self):
        declared = re.findall(r"^GT_API [^(]*?(gt_\w+)\(", source("include/gtmalloc.h"), re.M)
        self.assertEqual(set(re.findall(r"(gt_\w+)\(", show("gtmalloc.3").stdout)), set(declared))

    def test_the_library_has_each_variable(self):
        tables = source("docs/options.md") + source("docs/checker.md")
        self.assertEqual(set(re.findall(r"(GTMALLOC_\w+)=", show("gtmalloc.3").stdout)),
                         set(re.findall(r"^\| `(GTMALLOC_\w+)", tables, re.M)))

    def test_the_suite_format_has_each_key(self):
        keys = set(re.findall(r'^ +\{(?:\.key = )?"([a-z-]+)"(?:, read_|\})',
                              source("src/gauntlet/suite/*.c"), re.M))
        self.assertLessEqual({"benchmarks", "command", "ready-port"}, keys)
        bold = re.findall(r"\*([a-z-]+)\*", source("packaging/man/gauntlet-suite.5.scd"))
        self.assertEqual(keys - set(bold), set())

    def test_the_example_suite_is_valid(self):
        example = source("packaging/man/gauntlet-suite.5.scd").split("```")[1]
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            file.write(example)
            file.flush()
            self.assertIn("-t lpush", run(tool.GAUNTLET, "suite", "--list", file.name).stdout)


if __name__ == "__main__":
    unittest.main()
