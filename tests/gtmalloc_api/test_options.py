"""The GTMALLOC_ variables, on a real process."""

import json
import pathlib
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from xml.etree import ElementTree

import tool

sys.path.insert(0, str(tool.SOURCE / "tests/gtmalloc"))
import support  # noqa: E402

SUBJECT = support.BUILD / "tests/gtmalloc_api/api_subject"
MIB = 1 << 20


def prefixed(options):
    return {f"GTMALLOC_{name}": str(value) for name, value in options.items()}


def play(*scene, program=SUBJECT, cwd=None, **options):
    return support.run(program, *scene, settings=prefixed(options), cwd=cwd)


def kernels_figure(process, file, field):
    text = pathlib.Path(f"/proc/{process.pid}/{file}").read_text()
    return int(re.search(rf"^{field}:\s*(\d+)", text, re.M)[1])


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def start(self, *scene, **options):
        """Returns once the subject waits for its input."""
        process = subprocess.Popen([SUBJECT, *scene], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   env=support.environment(**prefixed(options)))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), b"\n")
        return process


class Values(Case):
    def test_sizes(self):
        for text, size in {"512M": 512 * MIB, "512m": 512 * MIB, "1.5G": 1536 * MIB, "0": 0, "": 0,
                           "64MiB": 64 * MIB, "64 MB": 64 * MIB, "9000k": 9000 << 10,
                           "12345678": 12345678, "2T": 2 << 40}.items():
            with self.subTest(text):
                self.assertEqual(json.loads(play(LIMIT=text, STATS="json").stderr)["limit"], size)

    def test_a_malformed_value_gets_one_line_and_the_default(self):
        sizes = ["lots", "-5M", "5X", "M", "1e9", "1,5G", "5MM", "9" * 400, "0x10", "5\nM", "0.1"]
        for name, value in [*(("LIMIT", size) for size in sizes), ("BACKGROUND", "2"),
                            ("HUGE_PAGES", "maybe"), ("STATS", "xml"), ("PROFILE", "x" * 5000),
                            ("PROFILE_INTERVAL", "often"), ("PROFILE_SIGNAL", "KILL"),
                            ("PROFILE_SIGNAL", "USR1")]:
            with self.subTest(name=name, value=value[:20]):
                done = play("fill", **{name: value})
                self.assertRegex(done.stderr,
                                 rf"\Agtmalloc: GTMALLOC_{name}\b.*using the default, .+\n\Z")
                self.assertEqual(done.stdout, "1000\n")

    def test_an_unknown_variable_gets_one_line_that_lists_the_known(self):
        documented = re.findall(r"^\| `GTMALLOC(_\w+)", (tool.SOURCE / "docs/options.md").read_text(),
                                re.M)
        for name, value in [("LIMITS", "1M"), ("limit", "1M"), ("", "1"), ("STAT", "")]:
            with self.subTest(name):
                said = play(**{name: value}).stderr
                self.assertRegex(said, rf"\Agtmalloc: GTMALLOC_{name}={value} is no option.*\n\Z")
                self.assertEqual(re.findall(r"(?:GTMALLOC| )(_\w+)", said.partition(";")[2]),
                                 documented)

    def test_good_values_are_silent(self):
        done = play(BACKGROUND="off", HUGE_PAGES="TRUE", STATS="0", PROFILE="", CHECK_LEAKS="0")
        self.assertEqual(done.stderr, "")


class Memory(Case):
    def test_the_limit(self):
        self.assertIn(int(play("fill", LIMIT="512M").stdout), range(509, 513))

    def test_huge_pages(self):
        without = self.start("hold", HUGE_PAGES=0)
        self.assertEqual(kernels_figure(without, "smaps_rollup", "AnonHugePages"), 0)
        if not kernels_figure(self.start("hold", HUGE_PAGES="eager"), "smaps_rollup", "AnonHugePages"):
            self.skipTest("the kernel gives no huge pages when asked either")

    def test_the_background_thread_gives_back_what_would_stay(self):
        plain, tended = self.start("idle"), self.start("idle", "pthread_exit", BACKGROUND=1)
        self.assertEqual([kernels_figure(each, "status", "Threads") for each in (plain, tended)],
                         [1, 2])
        tool.wait_until(lambda: kernels_figure(tended, "status", "RssAnon") < 2048)
        self.assertGreater(kernels_figure(plain, "status", "RssAnon"), 3072)
        tended.stdin.close()
        self.assertEqual(tended.wait(tool.PATIENCE), 0, "it must not outlive the program's threads")


class Statistics(Case):
    def test_every_report_tells_the_same(self):
        done = play("report", STATS="json")
        summary = json.loads(done.stderr.splitlines()[-1])
        self.assertEqual((summary["format"], summary["version"]), ("gtmalloc-stats", 1))
        in_use = {row["max_size"]: row["in_use"]["now"] for row in summary["classes"]}
        self.assertEqual(in_use, {400: 400000, None: 256 * MIB})
        total = summary["in_use"]["now"]
        self.assertEqual(total, 400000 + 256 * MIB)
        self.assertRegex(done.stderr, rf"in use bytes += +{total}\n")
        self.assertRegex(done.stderr, rf"system bytes += +{summary['resident']['now']}\n")
        info = ElementTree.fromstring(done.stdout)
        self.assertEqual(info.find("in-use").get("size"), str(total))
        mapped = info.find("total[@type='mmap']")
        self.assertEqual((mapped.get("count"), int(mapped.get("size")) // MIB), ("1", 256))

    def test_the_table_at_exit(self):
        said = play("fill", STATS=1, LIMIT="100M").stderr
        for label in ("in use", "resident", "cached", "mapped"):
            self.assertRegex(said, rf"\n{label} +\d+ +\d+\n")
        self.assertRegex(said, r"\n +larger +10\d{7} ")


class Profile(Case):
    SITES = {"small_blocks", "zeroed_medium_blocks", "aligned_blocks", "grown_block", "heap_blocks",
             "replacements", "blocks_of_a_thread"}

    def assert_sites(self, profile, program=SUBJECT):
        """Each has 16 MiB in about 512 samples, so 30% is more than six standard deviations."""
        table = support.run("google-pprof", "--text", "--show_bytes", program, profile).stdout
        rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% (\w+)", table, re.M)
        own = {name: int(size) for size, _, name in rows if int(size) > MIB}
        self.assertEqual(set(own), self.SITES, table)
        for name, size in own.items():
            self.assertAlmostEqual(size / MIB, 16, delta=4.8, msg=name)
        below = {name: int(size) for _, size, name in rows}
        self.assertAlmostEqual(below["main"] / MIB, 96, delta=12)

    def test_at_exit(self):
        play("sites", PROFILE=self.folder / "heap", PROFILE_INTERVAL="32K")
        self.assertRegex((self.folder / "heap").read_text(), r"\Aheap profile: .* @ heap_v2/32768\n")
        self.assert_sites(self.folder / "heap")

    def test_on_request_in_a_static_program(self):
        play("sites", self.folder / "heap", program=f"{SUBJECT}_static")
        self.assert_sites(self.folder / "heap", f"{SUBJECT}_static")

    def test_a_static_program_survives_sampling_everything(self):
        play("report", program=f"{SUBJECT}_static", PROFILE=self.folder / "heap", PROFILE_INTERVAL=1)
        self.assertEqual((self.folder / "heap").read_text().count("1: 400 [1: 400] @ 0x"), 1000)

    def test_on_a_signal(self):
        file = self.folder / "heap"
        process = self.start("hold", PROFILE=file, PROFILE_SIGNAL="USR2")
        process.send_signal(signal.SIGUSR2)
        tool.wait_until(lambda: file.exists() and "MAPPED_LIBRARIES" in file.read_text())
        self.assertIn("\n1: 1024 [1: 1024] @ 0x", file.read_text())
        process.stdin.close()
        self.assertEqual(process.wait(tool.PATIENCE), 0)

    def test_forks_and_a_change_of_folder(self):
        play("forks", cwd=self.folder, PROFILE="shared", PROFILE_INTERVAL="64K")
        self.assertNotIn("1: 64 [", (self.folder / "shared").read_text())
        play("forks", cwd=self.folder, PROFILE="own.%p.heap", PROFILE_INTERVAL="64K")
        files = self.folder.glob("own.[1-9]*.heap")
        self.assertEqual(sorted("1: 64 [" in file.read_text() for file in files), [False, True])

    def test_a_file_that_cannot_be_written(self):
        self.assertRegex(play(PROFILE=self.folder / "missing/heap").stderr,
                         r"\Agtmalloc: cannot write .*missing/heap: No such file.*GTMALLOC_PROFILE")


if __name__ == "__main__":
    unittest.main()
