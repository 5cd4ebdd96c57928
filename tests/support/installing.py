"""Installs the build, and checks that an installed tree works."""

import fcntl
import json
import pathlib
import shlex
import subprocess
import tempfile

import tool

CONSUMER = tool.SOURCE / "tests/install/consumer"
SOURCES = "extras.c", "unaware.c", "unaware.cpp"
ALLOCATED = 8 << 20  # by each of those
AS_NEEDED = "-Wl,--as-needed"

# What a `make test` or the user's shell may have set, and would hide a fault or move the files.
UNSET = dict.fromkeys(["DESTDIR", "PREFIX", "BUILD", "MAKEFLAGS", "MAKELEVEL", "LD_LIBRARY_PATH",
                       "LD_PRELOAD", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH"])


def run(*command, status=0, env=None, **options):
    """Runs a command to its end, and checks its status."""
    done = subprocess.run(list(map(str, command)), env=tool.environment(**{**UNSET, **(env or {})}),
                          stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", check=False, **options)
    assert done.returncode == status, (f"{shlex.join(done.args)} ended with {done.returncode}:\n"
                                       f"{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done


def install(prefix, **options):
    """What `make install` does once it has built."""
    # Each installation writes CMake's manifest in the build folder.
    with open(tool.BUILD / "CMakeCache.txt", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return run(tool.SOURCE / "scripts/install.sh", tool.BUILD, prefix, **options)


def contents(folder):
    return {str(path.relative_to(folder)) for path in pathlib.Path(folder).rglob("*")}


class TestCase(tool.TestCase):
    def assert_tool_works(self, prefix):
        """Each command that needs other parts finds them in this tree."""
        there = {"tool": prefix / "bin/gauntlet", "env": UNSET}
        self.assertIn(f"{prefix}/lib/libgtmalloc.so", self.gauntlet("allocators", **there).stdout)
        self.assertIn(f"{prefix}/share/gauntlet/suites", self.gauntlet("suite", **there).said)

        work = "--", "lua5.4", "-e", "for i = 1, 1000 do local t = {} end"
        raced = self.race("-r1", "-a", "system,gtmalloc,classic-pages", *work, **there)
        self.assertEqual(raced.variants, ["system", "gtmalloc", "classic-pages"])
        suite = self.race("pool", "--quick", "-r1", "-a", "system", "--only", "one at a time",
                          command="suite", **there)
        self.assertIn("gt_pool", " ".join(suite.variants))
        blamed = self.race("-r1", "-a", "gtmalloc", *work, command="blame", **there)
        self.assertGreater(blamed.result["blame"][0]["allocations"], 1000)
        checked = self.gauntlet("run", "--check", "--", "cat", "/proc/self/maps", **there)
        self.assertIn(str((prefix / "lib/libgtmalloc-check.so").resolve()), checked.stdout)

    def assert_on_gtmalloc(self, program, shared, **variables):
        said = run(program, env={"GTMALLOC_STATS": "json", **variables}).stderr
        self.assertTrue(said, f"{program.name} does not have gtmalloc")
        self.assertGreaterEqual(json.loads(said)["in_use"]["peak"], ALLOCATED, program.name)
        needs = run("readelf", "--dynamic", program).stdout
        self.assertEqual("[libgtmalloc.so.0]" in needs, shared, program.name)

    def assert_pkg_config_links(self, prefix):
        ways = ("gtmalloc", []), ("gtmalloc-static", []), ("gtmalloc", ["-static"])
        for package, linking in ways:
            flags = run("pkg-config", "--cflags", "--libs", package, *["--static"] * len(linking),
                        env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout
            for source in SOURCES:
                with self.subTest(package=package, linking=linking, source=source):
                    program = self.folder / "linked"
                    run("c++" if source.endswith(".cpp") else "cc", "-O2", AS_NEEDED, *linking,
                        CONSUMER / source, "-o", program, *shlex.split(flags))
                    self.assert_on_gtmalloc(program, shared=package == "gtmalloc" and not linking,
                                            LD_LIBRARY_PATH=prefix / "lib")

    def assert_cmake_links(self, *options):
        """Returns the consumer's build folder."""
        build = pathlib.Path(tempfile.mkdtemp(dir=self.folder))
        run("cmake", "-S", CONSUMER, "-B", build, f"-DCMAKE_EXE_LINKER_FLAGS={AS_NEEDED}", *options)
        run("cmake", "--build", build)
        for source in SOURCES:
            self.assert_on_gtmalloc(build / f"{source}.gtmalloc", shared=True)
            self.assert_on_gtmalloc(build / f"{source}.static", shared=False)
        return build

    def assert_all_works(self, prefix):
        self.assert_tool_works(prefix)
        self.assert_pkg_config_links(prefix)
        self.assert_cmake_links(f"-DCMAKE_PREFIX_PATH={prefix}")
