"""Runs a page's commands at a reader's desk: an installed tree, and the files it names."""

import os
import re
import shutil

import installing
import pages
import tool

HERE = tool.SOURCE / "tests/manual"
SAMPLES = tool.SOURCE / "tests/read/samples"

PROGRAMS = "app", "new/app", "build/app"
SLOWER_PROGRAMS = "old/app", "main/build/app"  # so that a gate passes at its first look
COPIES = {
    HERE / "app.c": ["app.c", "in.txt", "input.dat", "input"],
    tool.SOURCE / "suites/pool.yaml": ["mine.yaml"],
    tool.SOURCE / "suites/programs/trees.lua": ["trees.lua"],
    tool.SOURCE / "suites/programs/chain.cir": ["chain.cir"],
    tool.BUILD / "lib/libgtmalloc.so": ["libmine.so"],
    SAMPLES / "go.txt": ["main.txt"],
}
X11PERF_RESULTS = ("old.txt", "new.txt", "a1.txt", "a2.txt", "b1.txt", "b2.txt", "old-1.txt",
                   "new-1.txt")
RESULTS = "both-commands.json", "before.json", "after.json", "old/1.json", "new/1.json"
KERNEL_RESULT = "6.12-boot1.json"

# Lines that would change the machine, or start these tests again.
LEFT_OUT = re.compile(r"^(.*[;&|] *)?(sudo|make|apt|apt-get|systemctl|git clone)\b.*", re.M)


class TestCase(tool.TestCase):
    def setUp(self):
        super().setUp()
        self.prefix, self.desk = self.folder / "prefix", self.folder / "desk"
        installing.install(self.prefix)
        self.stand_ins = self.folder / "bin"
        self.stand_ins.mkdir()
        shutil.copy(HERE / "one-round.sh", self.stand_ins / "gauntlet")
        self.script("bin/go", f"cat '{SAMPLES}/go.txt'")
        self.variables = {
            "PATH": f"{self.stand_ins}:{os.environ['PATH']}", "TMPDIR": self.temporary,
            "GAUNTLET": self.prefix / "bin/gauntlet", "CMAKE_PREFIX_PATH": self.prefix,
            "PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig",
            "LD_LIBRARY_PATH": self.prefix / "lib"}
        self.furnish()

    def place(self, source, names):
        for name in names:
            (self.desk / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, self.desk / name)

    def furnish(self):
        for source, names in COPIES.items():
            self.place(source, names)
        for name in X11PERF_RESULTS:
            (self.desk / name).write_text(
                (SAMPLES / "x11perf.txt").read_text().replace("10x10", "500x500"))
        for names, pause in (PROGRAMS, 0), (SLOWER_PROGRAMS, 30_000):
            program = self.folder / "app"
            installing.run("cc", "-g", f"-DPAUSE={pause}", HERE / "app.c", "-o", program)
            self.place(program, names)
        self.place(self.stand_ins / "gauntlet", ["build/bin/gauntlet"])
        (self.desk / "build/lib").symlink_to(self.prefix / "lib")
        (self.desk / "suites").symlink_to(tool.SOURCE / "suites")
        self.race("-r2", "-a", "system", "--", self.desk / "app")
        self.place(self.folder / "result.json", RESULTS)
        self.race("-r2", "-a", "system", "--label", "6.12", "--", self.desk / "app")
        self.place(self.folder / "result.json", [KERNEL_RESULT])

    def run_block(self, block, folder):
        script = LEFT_OUT.sub("", block.script).replace("/usr/local", str(self.prefix))
        done = installing.run("bash", "-e", "-o", "pipefail", "-c", script, cwd=folder,
                              env=self.variables, timeout=600)
        if "GTMALLOC_STATS=1" in script:
            self.assertIn("in use", done.stderr)

    def follow(self, page, slow):
        """Runs the page's blocks, and returns how many."""
        folder = shutil.copytree(self.desk, self.folder / page.name, symlinks=True)
        count = 0
        for block in pages.blocks(page):
            if block.mark == "file":
                (folder / block.argument).write_text(block.text)
            elif block.script and block.mark != "skip" and (slow or block.mark != "slow"):
                count += 1
                with self.subTest(block.place):
                    self.run_block(block, folder)
        return count
