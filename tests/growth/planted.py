"""The planted services, and how a finding is held against what each knows of itself."""

import tool

FIXTURES = tool.BUILD / "tests" / "growth"
PLANTED, AWKWARD = FIXTURES / "growth-planted", FIXTURES / "growth-awkward"
PARTS = ("live", "fragmentation", "retained", "outside")
MIB = 1 << 20

# From a service to the planted cause, and the function that answers for it.
SERVICES = {
    "leak": ("live", "open_connection"),
    "leak/threads": ("live", "open_connection"),
    "leak/workers": ("live", "open_connection"),
    "leak_large": ("live", "open_connection"),
    "leak_after_table": ("live", "open_connection"),
    "leak_under_batches": ("live", "open_connection"),
    "leak_then_tidy": ("live", "open_connection"),
    "append_to_log": ("live", "append_to_log"),
    "survivors": ("fragmentation", "open_connection"),
    "survivors/threads": ("fragmentation", "open_connection"),
    "survivors/workers": ("fragmentation", "open_connection"),
    "survivors_in_waves": ("fragmentation", "open_connection"),
    "burst": ("retained", None),
    "burst/threads": ("retained", None),
    "burst/workers": ("retained", None),
    "mappings": ("outside", None),
    "mappings/workers": ("outside", None),
    "stacks": ("outside", None),
    "cache": ("steady", None),
    "cache/threads": ("steady", None),
    "cache/workers": ("steady", None),
    "batches": ("steady", None),
    "table_at_rest": ("steady", None),
}


def right_causes(planted, truth):
    """An allocator may not suffer from a pattern. Between the two sizes, either answer will do."""
    if planted not in ("fragmentation", "retained") or truth[planted] > 24 * MIB:
        return {planted}
    return {"steady", planted} if truth[planted] > 8 * MIB else {"steady"}


def line_of(source):
    lines = (tool.SOURCE / "tests/growth/fixtures" / source).read_text().splitlines()
    return 1 + next(number for number, line in enumerate(lines) if "the planted site" in line)


class TestCase(tool.TestCase):
    def growth(self, *arguments, **options):
        return self.race(*arguments, command="growth", **options)

    def entry(self, *arguments, **options):
        return self.growth(*arguments, **options).result["growth"][-1]

    def truth(self):
        rows = [map(int, line.split()) for line in self.lines("truth")]
        (self.folder / "truth").unlink()
        return dict(zip(PARTS, map(sum, zip(*rows))))

    def assert_near(self, measured, known, share=0.1):
        self.assertLessEqual(abs(measured - known), share * known, f"{measured} for {known}")

    def plant(self, service, allocator, seconds):
        """Returns the entry, whether its cause is right, and the planted part's relative error."""
        planted, _ = SERVICES[service]
        if planted == "outside":
            # Code and the allocator's own records are there with nothing planted.
            bare = self.entry("-a", allocator, "--", PLANTED, service, 0, "bare")["outside"]
            self.truth()
        entry = self.entry("-a", allocator, "--", PLANTED, service, seconds)
        truth = self.truth()
        part = "live" if planted == "steady" else planted
        known = truth[part] + (bare if planted == "outside" else 0)
        error = entry[part] / known - 1 if known > 8 * MIB else 0
        return entry, entry["cause"] in right_causes(planted, truth), error
