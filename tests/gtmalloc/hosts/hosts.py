"""gtmalloc in other people's processes: what it exports, and how it gets on with what is there."""

import re
import signal
import tempfile
import unittest

import guest
from support import BUILD, LIBRARY, PROGRAMS, SOURCE, run

HERE = PROGRAMS / "hosts"
HOST = HERE / "hosts_host"

C_FUNCTIONS = set("""
    malloc free calloc realloc aligned_alloc memalign posix_memalign valloc pvalloc
    malloc_usable_size free_sized free_aligned_sized reallocarray cfree
    malloc_trim mallopt mallinfo mallinfo2 malloc_stats malloc_info
    __libc_malloc __libc_free __libc_calloc __libc_realloc __libc_memalign __libc_valloc
    __libc_pvalloc __libc_mallinfo __libc_mallopt __register_atfork
    __gt_report_at_end""".split())

ALIGN, NOTHROW = "St11align_val_t", "RKSt9nothrow_t"
OPERATORS = (
    {base + rest for base in ("_Znwm", "_Znam") for rest in ("", NOTHROW, ALIGN, ALIGN + NOTHROW)}
    | {base + rest for base in ("_ZdlPv", "_ZdaPv")
       for rest in ("", "m", NOTHROW, ALIGN, "m" + ALIGN, ALIGN + NOTHROW)})


def defined_symbols(*options):
    """A version would show as part of the name."""
    listing = run("nm", "--defined-only", "--extern-only", *options).stdout
    return set(re.findall(r"^[0-9a-f]+ \w (\S+)$", listing, re.M))


class Symbols(unittest.TestCase):
    own = set(re.findall(r"^GT_API [^(]*?(gt_\w+)\(", (SOURCE / "include/gtmalloc.h").read_text(),
                         re.M))

    def test_the_library_exports_exactly_these(self):
        self.assertEqual(len(OPERATORS), 20)
        self.assertEqual(defined_symbols("-D", LIBRARY),
                         C_FUNCTIONS | OPERATORS | self.own | {"dlopen", "dlmopen"})

    def test_the_archive_leaves_the_operators_to_the_runtime(self):
        self.assertEqual(defined_symbols(BUILD / "lib/libgtmalloc.a"), C_FUNCTIONS | self.own)

    def test_it_needs_only_libc_and_is_bound_at_once(self):
        dynamic = run("readelf", "--dynamic", LIBRARY).stdout
        needed = set(re.findall(r"NEEDED.*\[(?!ld-linux)(.*)\]", dynamic))
        self.assertEqual(needed, {"libc.so.6"})
        self.assertRegex(dynamic, "FLAGS_1.* NOW NODELETE")

    def test_thread_locals_are_few_and_need_no_call(self):
        self.assertNotIn("__tls_get_addr", run("nm", "-D", LIBRARY).stdout)
        size = re.search(r"TLS(?: +\S+){4} +(\S+)", run("readelf", "-lW", LIBRARY).stdout)[1]
        self.assertLessEqual(int(size, 16), 64)


class Operators(unittest.TestCase):
    def check_same(self, *command):
        """Returns the text, which the C++ runtime's own operators are the reference for."""
        expected = run(*command).stdout
        self.assertEqual(run(*command, preload=[LIBRARY]).stdout, expected)
        self.assertIn("exhausted: new (size), delete (block): bad_alloc", expected)
        self.assertNotIn("MISALIGNED", expected)
        return expected

    def check_standard(self, *command):
        text = self.check_same(*command)
        self.assertEqual(len(re.findall("retried: .*(bad_alloc|null); handler 3,", text)), 12)
        self.assertEqual(len(re.findall("thrown: .*the handler's exception", text)), 8)
        self.assertIn("after the handler made room: block", text)
        wrapping = run(*command, "wrapping", preload=[LIBRARY]).stdout
        self.assertEqual((wrapping.count("bad_alloc"), wrapping.count("null")), (8, 4))
        return text

    def test_preloaded_linked_and_static(self):
        text = self.check_standard(HERE / "operators_replacing_nothing")
        self.assertEqual(run(HERE / "operators_linked").stdout, text)
        self.assertEqual(run(HERE / "operators_static").stdout, text)

    def test_a_plugin_of_a_c_host(self):
        self.check_standard(HOST, "plugin", HERE / "liboperators_plugin.so")

    def test_a_plugin_with_a_runtime_of_its_own(self):
        self.check_standard(HOST, "plugin", HERE / "liboperators_plugin_with_runtime.so")

    def test_other_forms_call_the_programs_own(self):
        for name in ("basic", "aligned"):
            text = self.check_same(HERE / f"operators_replacing_{name}")
            self.assertEqual(len(re.findall("small: .*own 1 and 1", text)), 6)

    def test_llvms_runtime(self):
        with tempfile.TemporaryDirectory() as folder:
            def build(output, *arguments):
                run("clang++", "-stdlib=libc++", "-o", output, *arguments, cwd=folder)
                return f"{folder}/{output}"

            source = ("-std=c++17", "-fsized-deallocation", "-fPIC",
                      SOURCE / "tests/gtmalloc/hosts/operators.cpp")
            build("plain.o", "-c", *source)
            self.check_standard(build("program", "plain.o"))
            self.check_standard(HOST, "plugin", build("plugin.so", "-shared", "plain.o"))
            self.check_same(build("replacing", "-DREPLACES_BASIC", *source))


class Neighbours(unittest.TestCase):
    def test_loaded_and_closed_while_threads_run(self):
        run(HOST, "unload", LIBRARY)

    def test_blocks_of_glibcs_malloc_go_back_to_it(self):
        version = re.search(r" malloc@(\S+)", run("nm", "-D", HOST).stdout)[1]
        run(HOST, "foreign", version, preload=[LIBRARY])

    def test_beside_a_library_that_allocates_in_open_read_and_mmap(self):
        wrapper = HERE / "libhosts_wrapper.so"
        for order in ([LIBRARY, wrapper], [wrapper, LIBRARY]):
            calls = run(HERE / "hosts_wrapped", preload=order, timeout=100).stderr
            self.assertEqual(calls, "wrapped\n" * 900)

    def test_a_program_with_its_own_malloc_keeps_it(self):
        expected = run(HERE / "hosts_own_malloc").stdout
        self.assertEqual(expected.count(": 100 frees"), 4)
        self.assertEqual(run(HERE / "hosts_own_malloc", preload=[LIBRARY]).stdout, expected)


class Misuse(unittest.TestCase):
    """Measures the table in docs/dependability.md."""

    SIZES = (48, 5000, 1 << 20, 64 << 20)

    def outcome(self, error, size, preload):
        done = run(HERE / "hosts_misuse", error, size, preload=preload, check=False, cwd=HERE)
        if done.returncode == -signal.SIGABRT:
            self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
            return "stops"
        return {0: "-", -signal.SIGSEGV: "crash", -signal.SIGBUS: "crash"}[done.returncode]

    def check_column(self, column, preload):
        page = (SOURCE / "docs/dependability.md").read_text()
        table = page[page.index("| Error |"):].split("\n\n")[0].splitlines()[2:]
        rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in table]
        self.assertEqual(len(rows), 8)
        documented = {row[0]: row[column] for row in rows} | {"Nothing": "- / - / - / -"}
        for error, cell in documented.items():
            with self.subTest(error):
                measured = " / ".join(self.outcome(error, size, preload) for size in self.SIZES)
                self.assertRegex(measured, f"^{cell.replace('luck', '(crash|-)')}$")

    def test_gtmalloc_does_as_documented(self):
        self.check_column(1, [LIBRARY])

    def test_glibc_does_as_documented(self):
        if run("getconf", "GNU_LIBC_VERSION").stdout.split() != ["glibc", "2.36"]:
            self.skipTest("the table is of glibc 2.36")
        self.check_column(2, [])


class Guest(unittest.TestCase):
    """What needs the kernel's settings changed, or a setuid file."""

    @classmethod
    def setUpClass(cls):
        cases, secure = PROGRAMS / "portable/cases_static", HERE / "hosts_secure"
        cls.outcome = guest.run(f"""
            set -e
            for mode in never always; do
                echo $mode >/sys/kernel/mm/transparent_hugepage/enabled
                {cases} light_threads_cost_little 2>/out/$mode
            done
            mkdir -p /etc && echo user:x:1000:1000::/:/bin/sh >/etc/passwd
            chmod a+rx / && cp {secure} /secure && chmod 755 /secure
            su user -c 'GTMALLOC_LIMIT=1G /secure' >/out/plain
            chmod u+s /secure
            su user -c 'GTMALLOC_LIMIT=1G GTMALLOC_STATS=1 /secure' >/out/setuid 2>&1
            echo 2 >/proc/sys/vm/overcommit_memory
            {cases} realloc_is_refused_what_malloc_is calloc_clears_reused_memory
            umount /proc /sys
            {cases} calloc_clears_reused_memory key_destructors_allocate
            """, programs=[cases, secure])

    def test_it_runs_with_strict_overcommit_and_without_proc_and_sys(self):
        self.assertEqual(self.outcome.status, 0, self.outcome.output)
        self.assertEqual(len(re.findall("^ok ", self.outcome.output, re.M)), 6)

    def test_light_threads_cost_no_huge_pages(self):
        never, always = (int(self.outcome.files[mode].split()[-1]) for mode in ("never", "always"))
        print(f"resident: {never} with never, {always} with always")
        self.assertLessEqual(always, never + (8 << 20))

    def test_options_are_ignored_in_a_setuid_program(self):
        self.assertEqual(self.outcome.files["plain"], b"secure 0, limit 1073741824\n")
        self.assertEqual(self.outcome.files["setuid"], b"secure 1, limit 0\n")


if __name__ == "__main__":
    unittest.main()
