"""Runs the subjects under the checker, and takes its reports apart."""

import dataclasses
import pathlib
import re
import resource

import tool

HERE = pathlib.Path(__file__).resolve().parent
LIBRARY = tool.BUILD / "lib" / "libgtmalloc-check.so"
SUBJECTS = tool.BUILD / "tests" / "check"
PLUGIN = SUBJECTS / "libcheck_plugin.so"
FOUND = 23

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@dataclasses.dataclass
class Report:
    kind: str
    headline: str
    stacks: dict  # from each heading to its frames


def reports_in(text):
    reports = []
    for kind, headline, body in re.findall(r"^gtmalloc-check: (.*?): (.*)\n((?:  .*\n)*)", text, re.M):
        stacks = re.findall(r"^  (\S.*)\n((?:    at .*\n)*)", body, re.M)
        reports.append(Report(kind, headline, {
            heading: re.findall(r"    at (.*)", frames) for heading, frames in stacks}))
    return reports


def place(source, mark):
    """The end of the frame for the line of `source` that ends in the comment `mark`."""
    lines = (HERE / source).read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]
    return f"{source}:{number})"


class TestCase(tool.TestCase):
    def by_tool(self, subject, *arguments, status=FOUND, **options):
        return self.gauntlet("run", "--check", "--", SUBJECTS / f"check_{subject}", *arguments,
                             status=status, **options)

    def by_hand(self, subject, *arguments, status=FOUND, **variables):
        return self.gauntlet(*arguments, tool=SUBJECTS / f"check_{subject}", status=status,
                             env={"LD_PRELOAD": LIBRARY, **variables})

    def only_report(self, run, kind, *phrases):
        reports = reports_in(run.stderr)
        self.assertEqual([report.kind for report in reports], [kind], run.stderr)
        for phrase in phrases:
            self.assertRegex(reports[0].headline, phrase)
        return reports[0]
