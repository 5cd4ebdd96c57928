"""The memory probes' limits, with and without huge pages. Their figures are steady."""
import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LIB = Path(os.environ["GAUNTLET_BUILD"]) / "lib"

# The idle probes come first: they sleep while the others run.
LIMITS = {
    "idle": 16,
    "idle-again": 64,
    "idle-sparse": 56,
    "idle-threads": 24,
    "fit-small": 1.06,
    "fit-small 10": 1.06,
    "fit-medium": 1.05,
    "fit-4368": 1.05,
    "grow-peak": 1.05,
    "phases": 1.05,
    "zeroed": 1,
    "sparse": 32,
    "per-thread": 20,
    "footprint": 256,
    "address-space": 64,
}


def figure(probe, huge_pages):
    settings = {"LD_PRELOAD": str(LIB / "libgtmalloc.so"), "GTMALLOC_HUGE_PAGES": huge_pages}
    command = [LIB / "gauntlet" / "probe", *probe.split()]
    return float(subprocess.check_output(command, env=settings, text=True).split()[1])


class Probes(unittest.TestCase):
    def test_each_is_within_its_limit(self):
        with ThreadPoolExecutor(8) as pool:
            runs = {(probe, huge): pool.submit(figure, probe, huge)
                    for probe in LIMITS for huge in ("eager", "0")}
        for (probe, huge), run in runs.items():
            with self.subTest(probe=probe, huge_pages=huge):
                self.assertLessEqual(run.result(), LIMITS[probe])


if __name__ == "__main__":
    unittest.main()
