"""The life of a server in a sample."""

import os
import signal
import socket
import sys
import unittest

import tool
from fixtures import STATIC_WORKER, WORKER

MIB = 1 << 20
QUICK = ("-r", 2, "--idle", "1ms")
UP = ("--ready-line", "^up")


class Servers(tool.TestCase):
    def server(self, body, name="server"):
        return ("--server", self.script(name, f"echo $$ >>pids\n{body}"))

    def test_each_sample_is_a_fresh_start_and_only_the_server_is_preloaded(self):
        note = self.script("note", 'echo "$1${LD_PRELOAD:+ preloaded}$SETTING" >>log')
        server = self.server(f"trap '{note} stop; exit' TERM; {note} start; touch $1/up\n"
                             "sleep 600 & wait")
        self.race(*QUICK, "-a", "glibc", "--env", "glibc:SETTING=!", server[0], f"{server[1]} {{dir}}",
                  "--ready", "test -e {dir}/up", "--prepare", f"{note} prepare", "--load",
                  f"{note} load", "--conclude", f"{note} conclude", "-w", 1, "--", note, "client")
        sample = ["prepare", "start preloaded!", "load", "client", "client", "stop preloaded!",
                  "conclude"]
        self.assertEqual(self.lines("log")[-14:], sample * 2)
        self.assertEqual(len(set(self.lines("pids"))), 3)
        self.assert_ended("pids")

    def test_the_ready_line_reaches_the_client_as_text(self):
        value = "a b;$(touch hacked)'\""
        (self.folder / "value").write_text(value)
        server = self.server('printf "up " >&2; sleep 0.05; cat value >&2; echo >&2; sleep 600')
        self.race("-r", 1, "--idle", "1ms", "-a", "system", *server, "--ready-line", "^up (.*)",
                  "--shell", "sh", """printf '%s\\n' {ready} "{ready}" '{ready}' >log""")
        self.assertEqual(self.lines("log"), [value] * 3)

    def test_ready_port(self):
        with socket.create_server(("127.0.0.1", 0)) as holder:
            port = holder.getsockname()[1]
            options = ("-r", 1, "--idle", "1ms", "-a", "system", "--ready-port", port, *self.server(
                f"exec {sys.executable} -S -c 'import socket, time; open(\"late\", \"w\");"
                f"s = socket.create_server((\"127.0.0.1\", {port})); time.sleep(600)'"), "rm late")
            self.assertIn("already listens", self.race(*options, status=2).said)
        self.race(*options)

    def test_the_servers_own_time_and_memory(self):
        server = self.server(f"{WORKER} spin 300; mkfifo go done; echo up; read -r _ <go\n"
                             f"{WORKER} spin 100 hold 24 say done sleep 600 >done")
        run = self.race("-r", 1, "--idle", "1ms", "-a", "system", *server, *UP, "--shell", "sh",
                        "--conclude", "rm go done", "echo >go; read -r _ <done")
        [user], [system] = run.samples("system", "server-user"), run.samples("system", "server-system")
        self.assertTrue(0.1 <= user + system < 0.39, "the client's stretch, without the start-up")
        self.assertAlmostEqual(run.samples("system", "server-cpu")[0], user + system)
        self.assertRegex(run.said, "server peak memory.*--all adds.*the server of echo made")
        for metric in "server-peak-rss", "server-idle-rss":
            self.assertTrue(24 * MIB < run.samples("system", metric)[0] < 32 * MIB)
        self.assertLess(run.samples("system", "peak-rss")[0], 8 * MIB)

    def test_idle_memory_is_read_after_the_pause(self):
        server = self.server(f"exec {sys.executable} -S -c 'import signal\n"
                             "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])\n"
                             'held = b"x" * (64 << 20); print("up", flush=True)\n'
                             'signal.sigwait([signal.SIGUSR1]); del held; open("freed", "w")\n'
                             "signal.pause()'")
        run = self.race("-r", 1, "--idle", "10ms", "-a", "system", *server, *UP, "--shell", "sh",
                        "kill -USR1 $(tail -n 1 pids); until rm freed; do sleep 0.01; done")
        self.assertGreater(run.samples("system", "server-peak-rss")[0], 64 * MIB)
        self.assertLess(run.samples("system", "server-idle-rss")[0], 32 * MIB)

    def test_builds_and_pinning(self):
        first, last = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
        cpus = "$(grep Cpus_allowed_list /proc/self/status | cut -f 2)"
        servers = [word for build in (1, 2) for word in
                   self.server(f"echo up {build}0{cpus}; sleep 600", f"server{build}")]
        run = self.race(*QUICK, *servers, "-n", "old", "-n", "new", "--ready-line", "up (.*)",
                        "--pin-server", last, "--pin", first, "--metric", "server=^([0-9]+)",
                        "--expect", f" {first}$", "--shell", "sh", f"echo {{ready}} {cpus}")
        self.assertEqual(run.samples("old", "server"), [int(f"10{last}")] * 2)
        self.assertEqual(run.samples("new", "server"), [int(f"20{last}")] * 2)

    def test_a_server_that_fails_is_reported_with_its_stderr(self):
        for body, client, reason, message in [
            ("exit 3", "true", "exit", "status 3 before it was ready"),
            ("sleep 600 & echo $! >>pids", "true", "exit", "foreground"),
            ("echo up; sleep 600 & wait", "kill -SEGV $(tail -n 1 pids); sleep 600", "signal",
             "while the client ran"),
        ]:
            with self.subTest(body):
                run = self.race(*QUICK, "-a", "system", *self.server(f"echo sorry >&2; {body}"), *UP,
                                "--", self.script("client", client), status=1)
                self.assertEqual([each["reason"] for each in run.result["failures"]], [reason])
                self.assertRegex(run.said, f"{message}.*sorry")
                self.assert_ended("pids")

    def test_a_server_that_dies_under_its_load(self):
        load = self.script("load", "kill $(tail -n 1 pids); sleep 600")
        run = self.race(*QUICK, "-a", "system", *self.server("echo sorry >&2; echo up; exec sleep 600"),
                        *UP, "--load", load, "true", status=1)
        self.assertRegex(run.said, "the server was killed.*while it was loaded.*sorry")

    def test_a_server_that_never_gets_ready(self):
        for sign, missing in [(UP, "no line that matches"), (("--ready", "sleep 600"), "not finish"),
                              (("--ready", "ls /no/such"), "`ls /no/such`")]:
            run = self.race(*QUICK, "-a", "system", *self.server("echo sorry >&2; sleep 600"), *sign,
                            "--ready-timeout", "0.3s", "true", status=1)
            self.assertEqual(run.result["failures"][0]["reason"], "timeout")
            self.assertRegex(run.said, f"not ready.*{missing}")

    def test_it_is_the_server_that_must_take_the_allocator(self):
        self.race(*QUICK, "-a", "jemalloc", "--server", f"{WORKER} say up sleep 600", *UP,
                  "--", STATIC_WORKER)
        run = self.race(*QUICK, "-a", "jemalloc", *self.server(f"env -i {WORKER} say up sleep 600"),
                        *UP, "true", status=1)
        self.assertIn("drops LD_PRELOAD", run.said)

    def test_an_interrupt_ends_the_server(self):
        process = self.start("compare", *self.server("echo up; exec sleep 600"), *UP, "--",
                             self.script("client", "echo $$ >>pids; exec sleep 600"))
        tool.wait_until(lambda: len(self.lines("pids")) == 2)
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        self.assert_ended("pids")


if __name__ == "__main__":
    unittest.main()
