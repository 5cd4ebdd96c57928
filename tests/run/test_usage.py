"""Help, and what is refused before any run."""

import re
import unittest

import tool


class Help(tool.TestCase):
    def test_every_command_has_help_that_fits_and_has_examples(self):
        overview = self.gauntlet("--help").stdout
        commands = re.findall(r"^  (\w+)  +\w", overview, re.M)
        self.assertLessEqual({"compare", "run", "allocators"}, set(commands))
        for command in commands:
            text = self.gauntlet(command, "--help").stdout
            self.assertIn("Examples:", text)
            self.assertLessEqual(max(map(len, (overview + text).splitlines())), 80, command)

    def test_version(self):
        self.assertRegex(self.gauntlet("--version").stdout, r"^gauntlet \d+\.\d+\.\d+\n$")

    def test_no_command_is_wrong_usage(self):
        self.assertIn("Usage:", self.gauntlet(status=2).stderr)

    def test_typos_get_a_suggestion(self):
        self.assertIn("did you mean compare?", self.gauntlet("compar", status=2).stderr)
        for typo, meant in [("--warmpu", "--warmup"), ("-runs", "--runs"),
                            ("--neighbor=x", "--neighbour"), ("-ajemaloc", "jemalloc")]:
            run = self.gauntlet("compare", typo, "--", "true", status=2)
            self.assertIn(f"did you mean {meant}?", run.stderr)

    def test_options_may_be_joined_to_their_values(self):
        run = self.race("-r2", "--allocator=system", "true", "--benchmark", "after")
        self.assertEqual(len(run.samples("system", "wall", "after")), 2)


class Refusals(tool.TestCase):
    def test_bad_options_are_refused_before_anything_runs(self):
        for options, message in [
            (["-r", "0"], "--runs"),
            (["-r"], "needs a value"),
            (["--timeout", "soon"], "not a time"),
            (["--keep-going=yes"], "takes no value"),
            (["--check"], "does not take --check"),
            (["-a", "system,system"], "two variants"),
            (["-a", "system,"], "not an allocator"),
            (["-n", "a", "-n", "b"], "2 names"),
            (["--env", "nobody:A=1"], "one of the variants"),
            (["--baseline", "nobody"], "nobody"),
            (["--fail-above", "nothing=5%"], "nothing"),
            (["--metric", "t=[0-9]+"], "no group"),
            (["--metric", r"t=(\d+)"], "[0-9]"),
            (["--metric", "wall=(1)"], "already a metric"),
            (["--expect", "("], "not a POSIX extended pattern"),
            (["--prepare", "a | b"], "--shell"),
            (["--prepare", "true\ntouch ran"], "starts a new line"),
            (["--setup", "a 'b"], "never closes"),
            (["--input", "missing"], "missing"),
            (["--pin", "100000"], "no CPU"),
            (["--server", "true"], "when the server is ready"),
            (["--ready", "true"], "add --server"),
            (["--neighbour", "true"], "add --memory"),
            (["--memory", "16"], "such as 16M"),
            (["--export-json", "no/such/folder.json"], "no/such/folder.json"),
            (["--export-csv", "."], "."),
        ]:
            with self.subTest(options):
                run = self.gauntlet("compare", *options, "--", "touch", "ran", status=2)
                self.assertIn(message, run.said)
                self.assertFalse((self.folder / "ran").exists())

    def test_a_backslash_continues_a_line(self):
        self.gauntlet("compare", "-r", 1, "-a", "system", "\ntouch \\\n one t\\\nwo\n")
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["one", "two"])

    def test_slips_in_giving_the_program(self):
        for words, message in [(["sh", "script.sh"], "put -- before"), (["ls", "-l"], "put -- before"),
                               (["--", "ls | wc"], "--shell"), (["ls", "--", "ls"], "before --"),
                               ([], "no program"), ([""], "empty")]:
            self.assertIn(message, self.gauntlet("compare", *words, status=2).said)

    def test_memory_is_never_unlimited_in_silence(self):
        broken = self.script("systemd-run", "echo 'Failed to connect to bus' >&2; exit 1")
        for options, path, message in [([], self.temporary, "systemd-run: not found"),
                                       ([], broken.parent, "Failed to connect to bus"),
                                       (["--cgroup", "."], self.temporary, "not a cgroup v2")]:
            run = self.gauntlet("compare", "--memory", "16M", *options, "--",
                                self.script("program", ": >ran"), env={"PATH": path}, status=2)
            self.assertIn(message, run.said)
            self.assertIn("--cgroup DIR", run.said)
            self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
