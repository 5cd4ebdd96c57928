"""gtmalloc beside glibc: it needs little more memory, runs where glibc does and stops what it stops.

A case is a command line of the `patterns` program, whose numbers may end in K or M.
"""

import itertools
import re
import resource
import signal
import statistics
import sys
import unittest

import guest
from support import BUILD, LIBRARY, PROGRAMS, SOURCE, run

PATTERNS = PROGRAMS / "patterns/patterns"

# Huge pages are the worse case for memory, and whether they are cheap depends on the moment.
EAGER = {"GTMALLOC_HUGE_PAGES": "eager"}


def spelled_out(case):
    return re.sub(r"(\d+)([KM])\b", lambda m: str(int(m[1]) << {"K": 10, "M": 20}[m[2]]), case)


def attempt(case, *preload, settings=None):
    return run(PATTERNS, *spelled_out(case).split(), preload=preload, settings=settings, check=False)


def figure(case, *preload):
    return float(run(PATTERNS, *spelled_out(case).split(), preload=preload, settings=EAGER).stdout)


class Cases(unittest.TestCase):
    def check_near_glibc(self, *cases, times=1.25, plus=4):
        for case in cases:
            with self.subTest(case):
                self.assertLessEqual(figure(case, LIBRARY), times * figure(case) + plus)

    def check_at_most(self, limit, *cases, median_of=1):
        for case in cases:
            with self.subTest(case):
                figures = (figure(case, LIBRARY) for _ in range(median_of))
                self.assertLessEqual(statistics.median(figures), limit)


class Lean(Cases):
    def test_a_pool_with_one_thread_at_work(self):
        self.check_near_glibc("threads-in-turn 90 2M 20 9000", "threads-in-turn 200 300K 16 700",
                              "threads-in-turn 30 3M 40K 600K")

    def test_many_threads_that_are_all_at_work(self):
        self.check_near_glibc("threads-busy 150 40 16 1000 3000", "threads-busy 100 20 16 300 3000",
                              "threads-busy 120 30 16 8000 3000", times=2, plus=8)

    def test_busy_threads_do_not_all_learn_to_keep_more(self):
        self.check_near_glibc("threads-busy 64 40 16 8000 40000", times=2, plus=8)

    def test_threads_that_alternate_use_each_others_room(self):
        # Twice one thread's need, and the survivors.
        self.check_at_most(24, "threads-alternating 6 8M 1K 4K 40", "threads-alternating 6 8M 16 400 40",
                           "threads-alternating 4 10M 100 100 60")

    def test_sleeping_threads_keep_little(self):
        self.check_near_glibc("threads-asleep 12 4M 100 100", "threads-asleep 100 400K 24 6000")
        # It varies with how many threads the scheduler leaves awake at the last growth.
        self.check_at_most(22, "threads-asleep 20 2M 1K 30K", median_of=5)
        # And with whether the heap empties between rounds, which teaches the pool to keep more.
        self.check_at_most(32, "threads-asleep 16 8M 1K 100K", median_of=5)
        # Each of the threads' arenas keeps a slab or two of every class.
        self.check_near_glibc("threads-asleep 40 1M 16 1000", times=1.5)

    def test_idle_arenas_do_not_raise_what_the_pool_keeps(self):
        self.check_at_most(40, "threads-cycled 16 8M 1K 100K", median_of=3)
        self.check_at_most(52, "threads-cycled 8 16M 100 20K")
        self.check_at_most(110, "threads-cycled 16 8M 16 1000")

    def test_a_few_cycles_do_not_make_a_heap_stay(self):
        self.check_at_most(24, "cycles 3 40M 100 100", "cycles 3 100M 2K 9K")

    def test_trimming_reaches_sleeping_threads(self):
        self.check_near_glibc("threads-trimmed 40 1M 16 1000", "threads-trimmed 70 600K 2K 30K")

    def test_a_growing_heap_takes_back_what_sleeping_threads_keep(self):
        self.check_near_glibc("threads-succeeded 32 1M 16 1000", "threads-succeeded 20 2M 1K 20K")

    def test_room_between_survivors_serves_other_sizes(self):
        self.check_near_glibc("drifting-sizes 48 800 14 6M 50", "drifting-sizes 1000 40 12 5M 30",
                              "drifting-sizes 32 400 20 3M 200", "drifting-sizes 300 5000 12 6M 40",
                              times=2)

    def test_a_long_run_of_shifting_sizes(self):
        def resident(*preload):
            output = run(BUILD / "lib/gauntlet/threads", "creep", 2, 0.1, preload=preload).stdout
            return float(re.search(r"creep-late (\S+)", output)[1])

        # It varies by a tenth with how the two threads' phases overlap, and about one run in four
        # is over the limit, so the median needs many.
        ours = statistics.median(resident(LIBRARY) for _ in range(31))
        self.assertLessEqual(ours, 1.25 * resident() + 4)

    def test_barely_used_buffers(self):
        self.check_near_glibc("buffers 5000 20K 200", "buffers 6000 9000 100",
                              "buffers 1500 70K 5000", "buffers 400 600K 1000")

    def test_partly_filled_buffers(self):
        self.check_near_glibc("buffers 20 5M 2200K", "buffers 12 40M 4200K", "buffers 60 3M 500K",
                              "buffers 8 20M 16M", "buffers 1200 40K 30K")

    def test_barely_used_buffers_after_full_ones_of_their_size(self):
        self.check_near_glibc("buffers-after-full-ones 4000 28K 100",
                              "buffers-after-full-ones 40 4M 100")

    def test_coroutine_stacks(self):
        self.check_near_glibc("stacks 30 8M 20K", "stacks 200 1M 8K", "stacks 10 64M 100K")

    def test_blocks_with_guard_pages(self):
        self.check_near_glibc("guarded 40M")

    def test_a_sparse_table(self):
        self.check_near_glibc("table 500M 2500K", "table 30M 100K", "table 200M 300K")

    def test_sparse_tables_beside_a_filled_heap(self):
        self.check_near_glibc("tables-beside-heap 100M 1", "tables-beside-heap 40M 1",
                              "tables-beside-heap 150M 8")

    def test_sparse_tables_among_many_other_blocks(self):
        self.check_near_glibc("shards 60 4M", "shards 40 1500K")

    def test_a_sparse_table_after_a_buffer_that_was_often_filled(self):
        self.check_near_glibc("table-after-churn 150M 1M")

    def test_sparse_tables_of_the_size_of_arrays_that_were_filled(self):
        self.check_near_glibc("tables-after-arrays 17M 31M", "tables-after-arrays 33M 63M")

    def test_arrays_that_grow_in_turn(self):
        self.check_near_glibc("grown-in-turn 5 15 30M", "grown-in-turn 5 60 20M", times=1.1)

    def test_an_array_that_grows_beside_a_barely_used_buffer(self):
        self.check_near_glibc("grown-beside-scratch 16M 30M 0", "grown-beside-scratch 12M 16M 1M")

    def test_looking_for_zeros_touches_few_unused_tables(self):
        # Marks in every table would add over 15 MiB.
        self.check_at_most(28, "unused-after-freed 2000 1100000", "unused-after-freed 1000 4M")

    def test_looking_for_zeros_leaves_spare_room_untouched(self):
        self.check_near_glibc("kept-bitmaps 5 16500K", "kept-bitmaps 1 8300K")

    def test_what_calloc_clears_does_not_count_as_filled(self):
        self.check_near_glibc("grown-beside-calloc 300 400K 4M")

    def test_barely_used_tables_do_not_keep_the_pages_of_temporaries(self):
        self.check_near_glibc("tables-after-temporaries 60 2M 8M", "tables-after-temporaries 200 2M 5M")

    def test_blocks_that_stay_do_not_take_much_longer_temporaries(self):
        self.check_near_glibc("kept-after-temporaries 8000 11000 8300",
                              "kept-after-temporaries 60000 1390 1030")

    def test_calloc_leaves_fresh_pages_alone(self):
        self.check_near_glibc("zeroed 1500 128K 0", "zeroed 1000 200K 0", "zeroed 1000 40K 0")

    def test_calloc_clears_only_what_is_dirty(self):
        self.check_near_glibc("zeroed 60 3M 200K", "zeroed 100 1M 40K", "zeroed 20 20M 1M")

    def test_a_block_that_is_shrunk_gives_up_the_rest(self):
        self.check_near_glibc("shrunk 30000 1000 520", "shrunk 60000 400 250", "shrunk 3000 9K 5K")

    def test_shrunk_blocks_leave_no_gaps_that_nothing_fits(self):
        self.check_near_glibc("shrunk-in-turn 6000 800 13000", "shrunk-in-turn 12000 1100 5000")

    def test_a_very_large_buffer_goes_back_whatever_it_held(self):
        self.check_near_glibc("after-scratch 150M 0", "after-scratch 150M 7", plus=72)

    def test_a_cached_buffer_goes_back_at_the_next_other_request(self):
        self.check_at_most(16, "idle-after-scratch 30M 200K", "idle-after-scratch 24M 1M")

    def test_spare_runs_are_not_kept_once_blocks_are_filled(self):
        # The thread's cache may have four blocks.
        self.check_at_most(5, "filled-after-barely-used 700K 8M", "filled-after-barely-used 1M 40M")

    def test_page_aligned_blocks_cost_their_size(self):
        self.check_at_most(1.1, "aligned 6000 4K 4K", "aligned 3000 8K 4K", "aligned 1500 16K 16K",
                           "aligned 400 64K 4K")

    def test_a_forked_worker_adds_what_it_uses(self):
        self.check_near_glibc("forked 40M 400K 16 12K", "forked 30M 3M 500 1600",
                              "forked 30M 100K 64 64", "forked 48M 1M 40K 200K", plus=0.5)

    def test_a_python_service_with_forked_workers(self):
        def summed_pss(*preload):
            return float(run(sys.executable, "-B", SOURCE / "bench/lib/service.py", "workers",
                             preload=preload).stdout)

        self.assertLessEqual(summed_pss(LIBRARY), 1.15 * summed_pss())

    def test_a_forked_worker_keeps_little_between_requests(self):
        self.check_near_glibc("forked-and-idle 30M 6M 16 300K", "forked-and-idle 30M 3M 16 2000",
                              plus=1.5)


class Generated(unittest.TestCase):
    def test_the_first_seeds(self):
        run(sys.executable, "-B", SOURCE / "bench/generated.py", LIBRARY, 1, 20, "--build", BUILD)

    def test_a_seed_is_one_workload_under_any_allocator(self):
        def recipe(seed, *preload):
            lines = run(BUILD / "lib/gauntlet/generated", seed, preload=preload).stdout
            return re.sub(r"(?m)^\S+ ", "", lines)

        self.assertEqual(recipe(3), recipe(3, LIBRARY))
        self.assertNotEqual(recipe(3), recipe(5))


class HugePages(unittest.TestCase):
    """In the guest, where the system's setting can be changed and a cgroup shows the charge."""

    DENSE = ("dense 48M 200", "dense 48M 6000", "dense-in-child 48M 200",
             "dense-in-threads 8 7M", "mostly-zeros 48M 20K")
    FORKED = ("promoted-by-fork 70M 200", "promoted-by-fork 70M 6000")
    NEW_SIZES = "new-sizes 80M 1500K 12M"
    FILLED_LATER = "filled-with-age 60 3500K"
    # The most of their memory that may lie in small pages.
    ARRAYS = {"after-arrays 1 15M 7M": 0.75, "after-arrays 2 28M 7M": 0.6,
              "after-an-array-of-zeros 11M 9M": 0.3, "doubled-by-realloc 9M": 0.4,
              "after-thin-tables 12M": 0.4, "after-nearly-filled 12M": 0.4}
    TRIMMED = ("charge-after-trim 48M 256 6000", "charge-after-trim 48M 20K 90",
               "charge-after-shrinking 7M 2100K")
    FREED = ("hidden-charge 64M 256 6000",)
    SPARSE = ("buffers 3000 20K 200", "table 100M 2500K", "forked 30M 200K 16 12K")
    RUNS = {"never": DENSE + FORKED, "always": TRIMMED[:1] + SPARSE,
            "madvise": (*DENSE, *FORKED, NEW_SIZES, FILLED_LATER, *ARRAYS, *TRIMMED, *FREED)}

    @classmethod
    def setUpClass(cls):
        runs = [(mode, case) for mode, cases in cls.RUNS.items() for case in cases]
        script = ["set -e", "export GTMALLOC_HUGE_PAGES=eager",
                  f"echo $$ >{guest.CGROUP}/cgroup.procs"]
        for mode, case in runs:
            script += [f"echo {mode} >/sys/kernel/mm/transparent_hugepage/enabled",
                       f"LD_PRELOAD={LIBRARY} {PATTERNS} {spelled_out(case)} "
                       f"<{guest.CGROUP}/memory.current"]
        # Linux 6.1 never splits a huge page for being mostly unused.
        outcome = guest.run("\n".join(script), programs=[PATTERNS, LIBRARY], kernel="6.1",
                            memory_mib=400, cgroup=True)
        if outcome.status:
            raise AssertionError(outcome.output)
        cls.figures = dict(zip(runs, map(float, outcome.output.split())))

    def check_at_most(self, mode, limits):
        for case, limit in limits.items():
            with self.subTest(mode=mode, case=case):
                self.assertLessEqual(self.figures[mode, case], limit)

    def test_a_dense_heap_gets_them_in_a_forked_child_too(self):
        for case in self.DENSE:
            with self.subTest(case):
                self.assertGreaterEqual(self.figures["madvise", case], 24)

    def test_the_first_block_of_a_size_gets_them_beside_a_filled_heap(self):
        self.assertGreaterEqual(self.figures["madvise", self.NEW_SIZES], 8)

    def test_regions_get_them_if_older_ones_have_filled_up(self):
        # The probes are random: of 94 MiB, 44 to 72 get them.
        self.assertGreaterEqual(self.figures["madvise", self.FILLED_LATER], 38)

    def test_arrays_get_them_once_others_have_been_filled(self):
        self.check_at_most("madvise", self.ARRAYS)

    def test_a_large_heaps_first_memory_gets_them_before_a_fork(self):
        for case in self.FORKED:
            with self.subTest(case):
                self.assertGreaterEqual(self.figures["madvise", case], 8)

    def test_nothing_gets_them_under_never(self):
        self.check_at_most("never", dict.fromkeys(self.DENSE + self.FORKED, 0))

    def test_trimmed_memory_is_no_longer_charged(self):
        self.check_at_most("madvise", dict(zip(self.TRIMMED, (4, 4, 8 * 2.1 + 4))))
        self.check_at_most("always", {self.TRIMMED[0]: 4})

    def test_the_resident_size_hides_no_charge(self):
        self.check_at_most("madvise", dict.fromkeys(self.FREED, 4))

    def test_sparse_memory_gets_none_under_always(self):
        self.check_at_most("always", dict(zip(self.SPARSE, (20, 6, 1))))


class Limits(Cases):
    def test_mlockall_within_an_ordinary_users_limit(self):
        if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < 8 << 20:
            self.skipTest("this user may lock less than 8 MiB")
        self.check_at_most(8, "lock-all 3M 500K 80", "lock-all 0 3M 80", "lock-all 2M 1M 5000",
                           "lock-all 1M 2M 200K")

    def test_a_locked_page_holds_only_itself(self):
        self.check_near_glibc("locked-pages 12 48M 100", "locked-pages 40 40M 7000",
                              "locked-pages 10 40M 90K")

    def test_gaps_still_serve_a_batch_when_nothing_else_can(self):
        for batch in ("40000 120", "5000 1200"):
            with self.subTest(batch):
                done = attempt(f"batch-in-gaps 16M {batch} 1", LIBRARY,
                               settings={"GTMALLOC_LIMIT": "17000K"})
                self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_very_long_block_leaves_nothing_behind(self):
        self.check_at_most(0, "mapping-after-scratch 70M", "child-after-dontfork 64M 64M",
                           "child-after-dontfork 40M 8K")

    def test_trimmed_address_space_is_unmapped(self):
        self.check_near_glibc("address-space 48M 3000", "address-space 40M 96",
                              "address-space 60M 500K", plus=16)

    def test_long_blocks_that_move_leave_no_addresses_behind(self):
        self.check_near_glibc("addresses-after-moves 30M 40M")

    def test_a_sandbox_that_knows_few_flags(self):
        self.check_near_glibc("sandbox 48M 700", "sandbox 48M 50K", "sandbox 80M 40M")


class Reuse(Cases):
    def test_a_scratch_buffer_is_faulted_in_once(self):
        self.check_at_most(0.5, "scratch 48M 150K", "scratch 300M 1M", "scratch 500K 500K")

    def test_calloc_does_not_visit_every_page_of_a_very_large_table(self):
        self.check_at_most(1000, "zeroed-scratch 64M", "zeroed-scratch 400M")

    def test_trimming_after_each_request_spares_what_each_uses(self):
        self.check_at_most(0.5, "trim-faults 24K 16 900", "trim-faults 60K 2K 9K")

    def test_trimming_after_each_request_spares_no_more(self):
        # 256 KiB, and the allocator's own records.
        self.check_at_most(256 + 128, "trim-leaves 24K 16 900", "trim-leaves 1M 16 900",
                           "trim-leaves 2M 4K 200K")

    def test_workers_share_the_buffers_that_another_thread_frees(self):
        self.check_at_most(2, "buffers-handed-over 6 64K", "buffers-handed-over 10 100000")

    def test_a_parents_idle_threads_do_not_lower_what_a_large_child_keeps(self):
        self.check_at_most(0.1, "forked-from-a-pool 16 2M 16 1000 30M 50M",
                           "forked-from-a-pool 16 8M 16 1000 60M 100M")

    def test_a_scratch_buffer_does_not_keep_other_caches_small(self):
        self.check_at_most(0, "batch-after-scratch 30M")

    def test_partly_filled_blocks_that_are_replaced_keep_their_pages(self):
        # Which pages are probed depends on the heap's address, and one run can be twice another.
        self.check_at_most(0.15, "replaced 200 128K 1M 25 10000", "replaced 60 200K 600K 10 10000",
                           median_of=9)

    def test_long_blocks_that_are_replaced_keep_their_pages(self):
        self.check_at_most(0.02, "replaced 200 130K 1000K 100 4000", "replaced 100 4K 900K 100 5000")

    def test_arrays_keep_their_small_pages_where_the_kernel_gives_no_huge_ones(self):
        self.check_at_most(0.055, "replaced 32 1100K 2000K 100 1500")

    def test_a_few_replaced_arrays_soon_keep_their_pages(self):
        self.check_at_most(0.3, "replaced 5 4000000 30000000 100 20")

    def test_arrays_keep_their_contents_while_their_neighbours_are_replaced(self):
        self.check_at_most(0.3, "replaced-arrays 1M 12M 150", "replaced-arrays 1M 3M 400")

    def test_a_buffer_that_is_built_up_again_finds_its_pages(self):
        self.check_at_most(0.05, "rebuilt 1000 6M", "rebuilt 1000 14M", "rebuilt 64K 25M")

    def test_arrays_of_zeros_keep_their_pages(self):
        self.check_at_most(0.25, "cleared-arrays 1 4M 20M 100", "regrown-zeros 100 12M",
                           "regrown-zeros 10 12M", "regrown-zeros 3 12M", "regrown-zeros 0 12M")
        self.check_at_most(0.08, "cleared-arrays 4 200K 4M 1000")

    def test_temporary_buffers_of_any_size_come_from_the_cache(self):
        self.check_at_most(300, "temporaries-used 1100 17000", "temporaries-used 8000 32000")

    def test_a_batch_that_keeps_coming_back_stays_in_the_cache(self):
        self.check_at_most(0.01, "batch-from-cache 900 48 0 60 0", "batch-from-cache 1500 16 0 60 0")

    def test_a_large_heap_keeps_a_batch_of_medium_blocks_from_the_start(self):
        self.check_at_most(0.01, "batch-from-cache 150 2000 0 11 16M", "batch-from-cache 40 9000 0 11 16M")

    def test_aligned_buffers_come_from_the_cache(self):
        self.check_at_most(0, "aligned-from-cache 12 4K 4K", "aligned-from-cache 6 2K 512",
                           "aligned-from-cache 4 16K 4K")

    def test_aligned_buffers_leave_a_scratch_buffer_in_the_cache(self):
        self.check_at_most(20, "scratch-beside-aligned 64M 64K")

    def test_cached_aligned_buffers_are_not_in_use(self):
        self.check_at_most(0, "aligned-buffers-in-use 4K", "aligned-buffers-in-use 64K")

    def test_a_cached_block_that_is_too_short_does_not_hide_a_longer_one(self):
        self.check_at_most(0, "passed-over 1800 1900 2000", "passed-over 8300 9000 10000")

    def test_other_requests_do_not_drive_a_size_that_is_in_use_from_the_cache(self):
        self.check_at_most(0.01, "batch-from-cache 100 200 20 60 0", "batch-from-cache 30 900 60 60 0")

    def test_a_batch_that_comes_and_goes_leaves_the_gaps_of_older_blocks(self):
        self.check_at_most(0.1, "batch-in-gaps 16M 4000 120 1", "batch-in-gaps 16M 3000 700 1",
                           "batch-in-gaps 16M 4000 120 200M")

    def test_buffers_that_are_shrunk_keep_their_pages(self):
        self.check_at_most(0.2, "shrunk-buffers 186000 746000", "shrunk-buffers 260000 1000000")

    def test_a_size_that_is_no_longer_filled_is_no_longer_fitted(self):
        self.check_at_most(0.1, "fitted-after-filled 300001", "fitted-after-filled 800001")

    def test_large_arrays_start_on_different_lines(self):
        self.check_at_most(8, "same-line 48 300000", "same-line 48 1M", "same-line 40 64K",
                           "same-line 32 40M")


class Release(Cases):
    def test_one_malloc_gives_back_only_a_few_gaps(self):
        for gap in ("12000", "30K"):
            with self.subTest(gap):
                self.assertTrue(0 < figure(f"released-at-once 10M {gap}", LIBRARY) <= 128)

    def test_the_malloc_after_a_teardown_gives_back_only_a_little(self):
        self.check_at_most(1280, "released-after-teardown 400000 1000",
                           "released-after-teardown 200000 400")

    def test_the_last_blocks_of_a_teardown_keep_few_slabs(self):
        self.check_at_most(15, "left-after-teardown 400000 1000")

    def test_a_growing_heap_searches_a_slab_for_free_pages_once(self):
        self.check_at_most(3, "survivors-visited 16M 32", "survivors-visited 16M 96")

    def test_buffers_that_grow_and_are_freed_do_not_add_addresses_without_end(self):
        self.check_at_most(600, "addresses-after-growing 1 1000K 8M 3000",
                           "addresses-after-growing 4 1000K 8M 3000")

    def test_frequent_trims_do_not_add_tables_without_end(self):
        self.check_near_glibc("trimmed-often 1M 20M 30000", "trimmed-requests 32M 4M 1000")

    def test_slabs_with_no_free_page_do_not_hide_those_with_many(self):
        self.check_at_most(40, "growth-beside-survivors 6M 57M")


class Locks(unittest.TestCase):
    """How often threads take a lock that they all share."""

    def count(self, load, name, threads=64):
        output = run(BUILD / "bench/locks/bench_locks", load, threads).stdout
        return float(re.search(rf"{name} (\S+)", output)[1])

    def test_seldom_in_a_steady_load(self):
        # On a busy machine, threads that wait for a core look idle and lose their caches, which
        # raises the count. Caches that are emptied in every round make it hundreds.
        self.assertLess(self.count("steady", "per-million-calls"), 30)

    def test_seldom_with_large_blocks_that_are_barely_used(self):
        # Here too a busy machine raises the count, in some runs to about this limit.
        counts = (self.count("steady-large", "per-million-calls") for _ in range(5))
        self.assertLess(min(counts), 50000)

    def test_scattered_touched_pages_do_not_pass_for_a_filled_block(self):
        # Each such mistake sends 512 blocks through the pool, which adds 2,500 to the count.
        counts = (self.count("steady-large", "per-million-calls", threads=2) for _ in range(9))
        self.assertLess(statistics.median(counts), 1500)

    def test_at_most_once_for_each_mib_of_growth(self):
        count = self.count("growing", "per-mib")
        self.assertGreater(count, 0)
        self.assertLessEqual(count, 1)


class HeapBugs(unittest.TestCase):
    SIZES = (16, 72, 1000, 3000, "40K", "400K")

    @classmethod
    def setUpClass(cls):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def check_stops(self, case):
        with self.subTest(case):
            done = attempt(case, LIBRARY)
            # A block that was handed out again may be freed again.
            if done.stdout != "0.000\n":
                self.assertEqual(done.returncode, -signal.SIGABRT)
                self.assertRegex(done.stderr, r"\Agtmalloc: .*\n\Z")

    def check_second_free_stops(self, pattern):
        for size, others in itertools.product(self.SIZES, (0, 1, 40, 3000)):
            if isinstance(size, int) or others < 100:
                self.check_stops(f"{pattern} {size} {others}")

    def test_a_second_free_after_other_frees(self):
        self.check_second_free_stops("twice")

    def test_a_second_free_after_a_refill(self):
        self.check_second_free_stops("twice-around-refill")

    def test_a_second_free_after_a_trim(self):
        self.check_second_free_stops("twice-around-trim")

    def test_a_second_free_by_another_thread(self):
        for pattern in ("after-live-thread", "after-ended-thread", "in-other-thread"):
            self.check_second_free_stops(f"twice-{pattern}")

    def test_realloc_of_a_freed_block(self):
        self.check_second_free_stops("realloc-freed")

    def test_a_page_aligned_block_that_was_freed(self):
        for pattern, size in itertools.product(("twice", "realloc-freed"), (2000, "4K", "32K", "64K")):
            self.check_stops(f"aligned-{pattern} {size}")

    def test_a_misaligned_pointer_stops_at_once(self):
        for size, offset in itertools.product(self.SIZES, (1, 4, 8)):
            self.check_stops(f"inside {size} {offset}")

    def test_a_pointer_into_a_block_stops_before_it_is_back_in_its_slab(self):
        for size, offset in itertools.product(self.SIZES[1:], (16, 64)):
            self.check_stops(f"inside-then-trim {size} {offset}")

    def test_an_overwritten_link_does_not_choose_the_next_block(self):
        for target, size, others, words in itertools.product(
                ("global", "live-block"), self.SIZES[:5], (0, 300), (1, 2)):
            case = f"link-to-{target} {size} {others} {words}"
            with self.subTest(case):
                done = attempt(case, LIBRARY)
                self.assertIn((done.returncode, done.stdout),
                              [(0, "0.000\n"), (-signal.SIGABRT, ""), (-signal.SIGSEGV, "")])


if __name__ == "__main__":
    unittest.main()
