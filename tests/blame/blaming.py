"""What blame's tests share: the fixtures, and a case for each cause."""

import tool

FIXTURES = tool.BUILD / "tests" / "blame"
WORK, KNOWN = FIXTURES / "blame-work", FIXTURES / "blame-known"


def under(allocator):
    return ["-a", f"system,{allocator}={FIXTURES}/libblame-{allocator}.so"]


def commands(first, second):
    return ["--discard-output", "-n", "first", "-n", "second", first, second]


# From a name to the right cause, and the arguments that should give it.
CASES = {
    "spinning": ("allocator", [*under("spinning"), "--", WORK, "churn", 100_000]),
    "eager": ("kernel", [*under("eager"), "--", WORK, "pages", 6_000]),
    "scattering": ("placement", [*under("scattering"), "--", WORK, "list", 3_000]),
    "unoptimised": ("elsewhere", commands(f"'{WORK}' compute 5000000",
                                          f"'{WORK}-O0' compute 5000000")),
    "two programs": ("elsewhere", commands(f"'{WORK}' churn 200000", f"'{WORK}' list 30000")),
    "itself": ("none", ["-a", "system,again=system", "--", WORK, "churn", 1_000_000]),
}


def line_of(source, mark):
    lines = (tool.SOURCE / "tests/blame/fixtures" / source).read_text().splitlines()
    return 1 + next(number for number, line in enumerate(lines) if mark in line)


class TestCase(tool.TestCase):
    def blame(self, *arguments, runs=1, **options):
        return self.race("-r", runs, *arguments, command="blame", **options)

    def last(self, *arguments, **options):
        """The entry of the last variant."""
        return self.blame(*arguments, **options).result["blame"][-1]

    def alone(self, *program, **options):
        """The entry of a program under the system's allocator."""
        return self.last("-a", "system", "--", *program, **options)
