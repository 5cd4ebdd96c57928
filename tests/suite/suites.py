"""What the tests of suites share."""

import textwrap

import tool


class TestCase(tool.TestCase):
    def write(self, text, name="suite.yaml"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return name

    def listed(self, *arguments):
        """From the name of each benchmark that would run to its command."""
        lines = self.gauntlet("suite", "--list", *arguments).stdout.splitlines()
        return {name: command for name, _, command in (line.split("\t") for line in lines)}

    def suite(self, *arguments, **options):
        return self.race(*arguments, command="suite", **options)


def benchmarks(run):
    """Those that have samples, in order."""
    return list(dict.fromkeys(series["benchmark"] for series in run.result["series"]))
