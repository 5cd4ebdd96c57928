"""Other projects' programs and test suites give the same results on gtmalloc as on glibc.

Servers listen on Unix sockets in a folder of their own, and nothing here uses the network.
"""

import contextlib
import glob
import hashlib
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import time
import unittest

from support import LIBRARY, SOURCE, environment, run

HERE = pathlib.Path(__file__).resolve().parent
IS_ROOT = os.geteuid() == 0


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)


class Session:
    """Runs commands in a fresh folder, all of them on one allocator."""

    def __init__(self, folder, on_gtmalloc):
        self.folder = pathlib.Path(folder)
        # A copy, which a process that has dropped its privileges can still read.
        self.folder.chmod(0o755)
        self.preload = [shutil.copy(LIBRARY, folder)] if on_gtmalloc else []
        self.options = {"cwd": folder}

    def run(self, *command, **options):
        done = run(*command, preload=self.preload, timeout=1500, **self.options, **options)
        assert "cannot be preloaded" not in done.stderr, done.stderr
        return done

    def output(self, *command, **options):
        return self.run(*command, **options).stdout

    @contextlib.contextmanager
    def server(self, *command, is_ready):
        with subprocess.Popen(list(map(str, command)), env=environment(self.preload),
                              stdin=subprocess.DEVNULL, **self.options) as process:
            try:
                wait_until(lambda: process.poll() is not None or is_ready(), command[0])
                maps = pathlib.Path(f"/proc/{process.pid}/maps").read_text()
                assert ("libgtmalloc" in maps) == bool(self.preload)
                yield
            finally:
                process.terminate()
        assert process.returncode == 0, f"{command[0]} ended with {process.returncode}"


class Comparison:
    """A test class mixes this in, and has `work(session)` return what must be equal."""

    def test_same_as_on_glibc(self):
        results = []
        for on_gtmalloc in (False, True):
            with tempfile.TemporaryDirectory(prefix="gtmalloc-soak-") as folder:
                results.append(self.work(Session(folder, on_gtmalloc)))
        self.assertTrue(results[0])
        self.assertEqual(results[1], results[0])
        print(str(results[1])[-600:])


class CPython(unittest.TestCase):
    def check(self, *modules):
        outcomes = []
        for on_gtmalloc in (False, True):
            with tempfile.TemporaryDirectory(prefix="gtmalloc-soak-") as folder:
                session = Session(folder, on_gtmalloc)
                session.run("/usr/bin/python3", "-m", "test", "--junit-xml", "report.xml", *modules,
                            settings={"PYTHONMALLOC": "malloc"}, check=False)
                report = (session.folder / "report.xml").read_text()
            outcomes.append(sorted(re.findall(
                r'<testcase name="([^"]*)"[^>]*?result="(\w+)"[^>]*>(?:<(skipped|failure|error))?',
                report)))
        passed = sum(not trouble for _, _, trouble in outcomes[0])
        self.assertGreater(passed, 100)
        self.assertEqual(set(outcomes[0]) ^ set(outcomes[1]), set())
        print(f"{' '.join(modules)}: {passed} of {len(outcomes[0])} pass on both")

    def test_threads_and_fork(self):
        self.check("test_thread", "test_threading", "test_threading_local", "test_fork1",
                   "test_wait4", "test_queue")

    def test_subprocess(self):
        self.check("test_subprocess")

    def test_data(self):
        self.check("test_ctypes", "test_json", "test_re", "test_mmap", "test_dict", "test_list",
                   "test_bytes", "test_array", "test_zlib", "test_gc")


class Redis(Comparison, unittest.TestCase):
    def work(self, session):
        socket = session.folder / "socket"

        def ask(*words):
            return session.output("redis-cli", "-s", socket, *words, check=False).strip()

        def serve():
            return session.server("redis-server", "--port", "0", "--unixsocket", socket,
                                  "--save", "", "--logfile", "log", "--enable-debug-command", "yes",
                                  is_ready=lambda: ask("ping") == "PONG")

        def load(tests, size):
            session.run("redis-benchmark", "-s", socket, "-q", "-t", tests, "-d", size,
                        "-n", 100000, "-r", 20000, "-P", 16)

        def save_under(tests):
            self.assertEqual(ask("bgsave"), "Background saving started")
            load(tests, 1500)
            wait_until(lambda: "rdb_bgsave_in_progress:0" in ask("info"), "the save")
            self.assertIn("rdb_last_bgsave_status:ok", ask("info"))

        with serve():
            ask("debug", "populate", 300000, "fixed", 200)
            populated = ask("debug", "digest")
            load("set,incr,lpush,sadd,hset,zadd,mset", 100)
            save_under("set,lpop,spop,hset")
            loaded = ask("debug", "digest")
            save_under("get")
        with serve():
            self.assertEqual(ask("debug", "digest"), loaded)
        self.assertRegex(populated, "^[0-9a-f]{40}$")
        return populated


class PostgreSQL(Comparison, unittest.TestCase):
    def work(self, session):
        tools = pathlib.Path(max(glob.glob("/usr/lib/postgresql/*/bin")))
        if IS_ROOT:
            shutil.chown(session.folder, "nobody")
            session.options["user"] = "nobody"
        where = ("-h", session.folder, "-U", "soak")

        def ask(query):
            return session.output(tools / "psql", "-XAt", *where, "-c", query, "postgres").strip()

        session.run(tools / "initdb", "--no-sync", "--no-locale", "-U", "soak", "data")
        with session.server(tools / "postgres", "-D", "data", "-k", session.folder, "-h", "", "-F",
                            "-c", "log_min_messages=fatal", is_ready=lambda: not session.run(
                                tools / "pg_isready", *where, check=False).returncode):
            session.run(tools / "pgbench", *where, "-i", "-s", 3, "postgres")
            # A thread for each client makes the seeded transactions the same in any order.
            report = session.output(tools / "pgbench", *where, "-c", 4, "-j", 4, "-t", 1500,
                                    "--random-seed", 1, "postgres")
            self.assertIn("processed: 6000/6000", report)
            self.assertEqual(ask("select sum(abalance) from pgbench_accounts"),
                             ask("select sum(delta) from pgbench_history"))
            return ask("select md5(string_agg(abalance::text, ',' order by aid)) "
                       "from pgbench_accounts")


class Git(Comparison, unittest.TestCase):
    def work(self, session):
        settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            settings |= {f"GIT_{role}_NAME": "soak", f"GIT_{role}_EMAIL": "soak@example.invalid",
                         f"GIT_{role}_DATE": "2020-01-01T00:00:00Z"}

        def git(*arguments):
            return session.output("git", "-C", "tree", *arguments, settings=settings)

        tree = pathlib.Path(shutil.copytree(SOURCE / "src", session.folder / "tree"))
        files = sorted(tree.rglob("*.c"))
        git("init")
        for number in range(40):
            for file in files[number % 5::5]:
                file.write_text(file.read_text().replace("return", f"return /* {number} */", 2))
            git("add", "-A")
            git("commit", "-m", f"Change {number}")
        git("-c", "pack.threads=4", "gc", "--aggressive")
        git("fsck", "--full")
        git("clone", "--no-local", ".", "../clone")
        text = git("log", "--patch", "-M") + git("grep", "--threads=4", "-n", "size")
        return hashlib.sha256((text + git("blame", files[0])).encode()).hexdigest()


class Node(Comparison, unittest.TestCase):
    def work(self, session):
        return session.output("node", HERE / "buffers.js")


class Java(Comparison, unittest.TestCase):
    def work(self, session):
        return session.output("java", HERE / "Buffers.java")


class Chromium(Comparison, unittest.TestCase):
    """It has a malloc of its own, so this shows that the two can share a process."""

    def work(self, session):
        page = session.output(
            "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={session.folder}/profile",
            *(["--no-sandbox"] if IS_ROOT else []), "--dump-dom", (HERE / "page.html").as_uri())
        self.assertRegex(page, r"<p>rows 5000, pixels \d+</p>")
        return page


class StressNg(Comparison, unittest.TestCase):
    def work(self, session):
        report = session.run("stress-ng", "--malloc", 2, "--malloc-pthreads", 3, "--malloc-ops",
                             400000, "--malloc-max", 4000, "--verify", "--verbose", "--oomable")
        log = report.stdout + report.stderr
        self.assertNotRegex(log, "fail:|died|SIG[A-Z]+")
        return re.findall(r"\w*successful run completed", log)


class OwnBuild(unittest.TestCase):
    def test_the_compiler_makes_the_same_files(self):
        with tempfile.TemporaryDirectory(prefix="gtmalloc-soak-") as folder:
            digests = []
            for on_gtmalloc in (False, True):
                session = Session(folder, on_gtmalloc)
                build = session.folder / "build"
                session.run("cmake", "-S", SOURCE, "-B", build)
                session.run("cmake", "--build", build, "--parallel", 2,
                            settings={"CCACHE_DISABLE": "1"})
                digests.append([hashlib.sha256((build / file).read_bytes()).hexdigest()
                                for file in ("bin/gauntlet", "lib/libgtmalloc.so")])
                shutil.rmtree(build)
        self.assertEqual(digests[1], digests[0])


if __name__ == "__main__":
    unittest.main()
