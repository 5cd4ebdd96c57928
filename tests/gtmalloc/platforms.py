"""The allocator's portable tests on each platform, and its core under sanitizers."""

import os
import platform
import random
import tempfile
import unittest

from support import PROGRAMS, SOAK, SOURCE, run


def rebuild(name, *options):
    """Builds rebuild/CMakeLists.txt in a folder of its own, and returns that."""
    folder = PROGRAMS / "rebuilt" / name
    run("cmake", "-S", SOURCE / "tests/gtmalloc/rebuild", "-B", folder, "-DGAUNTLET_WERROR=ON",
        "-DCMAKE_BUILD_TYPE=None", *options)
    run("cmake", "--build", folder)
    return folder


def run_portable(folder, linkage, divide, emulator=()):
    """Returns what the cases printed. Long counts are divided by `divide`, except in a soak."""
    divide = 1 if SOAK and not emulator else divide
    flags = ["--emulated"] if emulator else []
    report = run(*emulator, folder / f"cases_{linkage}", *flags, "--divide", divide)
    print(report.stdout, report.stderr)
    run(*emulator, folder / f"faults_{linkage}", 1 if SOAK else divide)
    run(*emulator, folder / f"stress_{linkage}", 4, 40000 // divide)
    return report.stdout


class Native(unittest.TestCase):
    folder = PROGRAMS / "portable"

    def test_shared(self):
        run_portable(self.folder, "shared", 1)

    def test_static(self):
        run_portable(self.folder, "static", 20)

    def test_any_entry_may_be_called_first(self):
        for program in (self.folder / "first_call_shared", self.folder / "first_call_static"):
            entries = run(program).stdout.split()
            self.assertIn("malloc_info", entries)
            for entry in entries:
                run(program, entry)


class Musl(unittest.TestCase):
    def test_shared_and_static(self):
        folder = rebuild("musl", "-DCMAKE_C_COMPILER=musl-gcc", "-DCMAKE_C_FLAGS=-O1") / "portable"
        self.assertIn("ld-musl", run("readelf", "-l", folder / "cases_shared").stdout)
        run_portable(folder, "static", 20)
        if SOAK:
            run_portable(folder, "shared", 1)
        else:
            run(folder / "cases_shared", "libc_allocates_from_us", "key_destructors_allocate")


class Aarch64(unittest.TestCase):
    def test_one_binary_with_three_page_sizes(self):
        folder = rebuild("aarch64", "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_C_FLAGS=-O2",
                         "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc") / "portable"
        for page in (4096, 16384, 65536):
            # The Cortex-A53 is ARMv8.0.
            emulator = ("qemu-aarch64", "-cpu", "cortex-a53", "-p", page,
                        "-L", "/usr/aarch64-linux-gnu")
            for linkage in ("static", "shared") if SOAK else ("static",):
                with self.subTest(page=page, linkage=linkage):
                    report = run_portable(folder, linkage, 40, emulator)
                    self.assertIn(f"pages of {page} bytes", report)
            run(*emulator, folder / "first_call_shared", "malloc_huge")
        # Only a shared library has another free behind it, to take an unmapped block for its own.
        run(*emulator, folder / "cases_shared", "--emulated", "a_double_free_stops_at_any_size")


class ThreadSanitizer(unittest.TestCase):
    def test_the_core_has_no_race(self):
        folder = rebuild("tsan", "-DCMAKE_C_COMPILER=gcc",
                         "-DCMAKE_C_FLAGS=-O1 -g1 -fsanitize=thread -Wno-tsan")
        # Its shadow memory clashes with the wider address randomisation of newer kernels.
        fixed = ("setarch", platform.machine(), "-R")
        if run(*fixed, "true", check=False).returncode:
            fixed = ()
        control = run(*fixed, folder / "races", "--on-purpose", check=False)
        self.assertIn("ThreadSanitizer: data race", control.stderr)
        self.assertNotEqual(control.returncode, 0)
        run(*fixed, folder / "races", 1500 if SOAK else 40)
        run(*fixed, folder / "stress", 1, 20000 if SOAK else 1000)


class Fuzzer(unittest.TestCase):
    def test_calls_agree_with_the_shadow_model(self):
        folder = rebuild("fuzz", "-DCMAKE_C_COMPILER=clang",
                         "-DCMAKE_C_FLAGS=-O1 -g1 -fsanitize=fuzzer-no-link,undefined "
                         "-fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp")
        seeded = random.Random(1)
        length = ["-max_total_time=50"] if SOAK else ["-seed=1", "-runs=300"]
        with tempfile.TemporaryDirectory() as corpus:
            for number in range(20):
                with open(os.path.join(corpus, str(number)), "wb") as file:
                    file.write(seeded.randbytes(30 * (number + 1)))
            log = run(folder / "fuzz", *length, "-max_len=1000", corpus, cwd=folder).stderr
        self.assertIn("DONE", log)
        print(log.splitlines()[-2])


if __name__ == "__main__":
    unittest.main()
