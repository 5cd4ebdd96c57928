"""A variant's own setting is refused if its allocator rejects or ignores it."""

import unittest

import tool

WORKER = tool.BUILD / "tests" / "run" / "run-worker"
STATIC_WORKER = WORKER.with_name("run-worker-static")
WITH_JEMALLOC = tool.BUILD / "tests" / "settings" / "settings-worker"
BUMP = WORKER.with_name("librun-bump.so")


def tunable(text):
    return f"GLIBC_TUNABLES=glibc.malloc.{text}"


class Settings(tool.TestCase):
    def try_all(self, cases, program=(WORKER,), **options):
        """Races a variant for each (allocator, setting...), and gives why each was refused."""
        names = [f"v{i}" for i in range(len(cases))]
        arguments = []
        for name, (allocator, setting, *_) in zip(names, cases):
            arguments += ["-a", f"{name}={allocator}", "--env", f"{name}:{setting}"]
        self.last = self.race("-r", 1, "--keep-going", *arguments, "--", *program, status=None,
                              **options)
        refusals = {each["variant"]: each["detail"] for each in self.last.result["failures"]}
        self.assertEqual(self.last.status, 1 if refusals else 0)
        self.assertEqual(self.last.variants, [name for name in names if name not in refusals])
        return [refusals.get(name, "") for name in names]

    def assert_refused(self, *cases):
        for (_, setting, advice), refusal in zip(cases, self.try_all(cases)):
            with self.subTest(setting):
                self.assertIn(f"its setting {setting} would not take effect", refusal)
                self.assertIn(advice, refusal)

    def assert_raced(self, *cases, noted=False, **options):
        self.assertEqual(self.try_all(cases, **options), [""] * len(cases))
        self.assertEqual(self.last.said.count("could not be checked"), len(cases) if noted else 0)

    def test_an_unknown_name_gets_the_nearest(self):
        self.assert_refused(
            ("system", tunable("arenamax=1"), "mean glibc.malloc.arena_max?"),
            ("system", tunable("max_arenas=1"), "mean glibc.malloc.arena_max?"),
            ("system", "GLIBC_TUNABLES=top_pad=4096", "mean glibc.malloc.top_pad?"),
            ("system", "GLIBC_TUNABLE=glibc.malloc.arena_max=1", "mean GLIBC_TUNABLES?"),
            ("system", "MALLOC_TRIM_THRESHOLD=65536", "mean MALLOC_TRIM_THRESHOLD_?"),
            ("jemalloc", "MALLOC_CONF=dirty_decay:0", "mean dirty_decay_ms?"),
            ("jemalloc", "JEMALLOC_CONF=narenas:1", "mean MALLOC_CONF?"),
            ("tcmalloc", "TCMALLOC_RELEASERATE=10", "mean TCMALLOC_RELEASE_RATE?"),
            ("mimalloc", "MIMALLOC_SHOW_ERROR=1", "mean MIMALLOC_SHOW_ERRORS?"),
            ("gtmalloc", "GTMALLOC_HUGEPAGES=0", "mean GTMALLOC_HUGE_PAGES?"))

    def test_a_value_that_is_misread_clipped_or_dropped(self):
        self.assert_refused(
            ("system", tunable("mmap_threshold=4M"), "write 4194304"),
            ("system", tunable("tcache_count=70000"), "65535"),
            ("system", tunable("perturb=300"), "max: 255"),
            ("system", tunable("arena_max=1,glibc.malloc.top_pad=0"), "NAME=VALUE:NAME=VALUE"),
            ("system", "MALLOC_ARENA_MAX=two", "a whole number"),
            ("jemalloc", "MALLOC_CONF=tcache_max:999999999", "uses 8388608"),
            ("jemalloc", "MALLOC_CONF=tcache_max:4K", "write 4096"),
            ("jemalloc", "MALLOC_CONF=narenas=1", "NAME:VALUE"),
            ("tcmalloc", "TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES=256M", "write 268435456"),
            ("tcmalloc", "TCMALLOC_AGGRESSIVE_DECOMMIT=on", "as off"),
            ("mimalloc", "MIMALLOC_MAX_ERRORS=many", "does not take that value"),
            ("gtmalloc", "GTMALLOC_LIMIT=lots", "not a size"))

    def test_a_setting_of_another_allocator(self):
        self.assert_refused(
            ("system", "MALLOC_CONF=narenas:1", "=jemalloc"),
            ("jemalloc", tunable("arena_max=1"), "=glibc"),
            ("tcmalloc", "MALLOC_ARENA_MAX=1", "=glibc"),
            ("gtmalloc", "MIMALLOC_SHOW_ERRORS=1", "=mimalloc"),
            (BUMP, "TCMALLOC_RELEASE_RATE=10", "=tcmalloc"))

    def test_the_wrong_one_of_a_list_is_named(self):
        refusal, = self.try_all([("jemalloc", "MALLOC_CONF=narenas:1,thq:never,tcache:false")])
        self.assertIn("MALLOC_CONF=thq:never would not", refusal)

    def test_each_mimalloc_has_one_name_for_its_delay(self):
        refusals = self.try_all([("mimalloc", "MIMALLOC_PURGE_DELAY=0"),
                                 ("mimalloc", "MIMALLOC_DECOMMIT_DELAY=0")])
        self.assertEqual(refusals.count(""), 1)
        self.assertRegex("".join(refusals), "PURGE.*mean MIMALLOC_DECOMMIT|DECOMMIT.*mean .*PURGE")

    def test_right_settings_are_raced_in_silence(self):
        self.assert_raced(
            ("system", tunable("arena_max=2:glibc.malloc.tcache_count=100")),
            ("system", tunable("mmap_threshold=33554432:glibc.malloc.trim_threshold=0x10000000")),
            ("system", "MALLOC_TRIM_THRESHOLD_=-1"),
            ("system", "THREADS=2"),
            ("glibc", "MALLOC_TOP_PAD_=16777216"),
            ("jemalloc", "GLIBC_TUNABLES=glibc.pthread.mutex_spin_count=50"),
            ("jemalloc", "MALLOC_CONF=dirty_decay_ms:-1,lg_tcache_max:12,narenas:9,narenas:1"),
            ("tcmalloc", "TCMALLOC_RELEASE_RATE=0.5"),
            ("tcmalloc", "TCMALLOC_AGGRESSIVE_DECOMMIT=true"),
            ("mimalloc", "MIMALLOC_RESET_DELAY=25"),
            ("gtmalloc", "GTMALLOC_HUGE_PAGES=off"))

    def test_what_cannot_be_checked_is_raced_with_a_note(self):
        self.assert_raced((BUMP, "BUMP_STEP=1"), (BUMP, tunable("arena_max=1")),
                          ("system", "PYTHONMALLOC=malloc"), ("tcmalloc", "TCMALLOC_SKIP_SBRK=1"),
                          noted=True)
        self.assert_raced(("system", tunable("arena_max=1")), program=[STATIC_WORKER], noted=True)

    def test_a_script_may_read_the_variable_itself(self):
        script = self.script("start", f'echo "$TCMALLOC_HOME" >&2; exec {WORKER}')
        self.assert_raced(("system", "TCMALLOC_HOME=/opt"), program=[script], noted=True)

    def test_system_is_asked_as_the_allocator_that_serves(self):
        refusals = self.try_all([("system", "MALLOC_CONF=narenas:1"),
                                 ("system", "MALLOC_CONF=narena:1"),
                                 ("system", "MALLOC_ARENA_MAX=1")],
                                program=[WITH_JEMALLOC])
        self.assertEqual(refusals[0], "")
        self.assertIn("mean narenas?", refusals[1])
        self.assertIn("gets its memory from jemalloc", refusals[2])

    def test_an_inherited_mistake_is_not_the_variants_own(self):
        self.assert_raced(("system", tunable("arenamax=1:glibc.malloc.top_pad=4096")),
                          env={"GLIBC_TUNABLES": "glibc.malloc.arenamax=1", "MALLOC_CONF": "x:1"})

    def test_asking_writes_no_profile(self):
        self.try_all([("gtmalloc", "GTMALLOC_PROFILE=heap.%p")])
        self.assertEqual(len(list(self.folder.glob("heap.*"))), 2)  # the proof and the round


if __name__ == "__main__":
    unittest.main()
