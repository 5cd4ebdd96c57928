"""What bash, zsh and fish offer for a half-typed command."""

import os
import pty
import re
import select
import subprocess
import unittest

import helptext
import tool
from installing import run

SHARE = tool.BUILD / "share"
PROMPT = "prompt>"


class Checks:
    """For a class that has offers(line)."""

    def setUp(self):
        super().setUp()
        self.variables = {"PATH": f"{tool.GAUNTLET.parent}:/usr/bin:/bin", "HOME": self.temporary}
        for name in "mine.yaml", "saved-1.json", "saved-2.json":
            (self.folder / name).touch()

    def test_commands(self):
        offered = {word for word in self.offers("gauntlet ") if not word.startswith("-")}
        self.assertEqual(offered, set(helptext.commands()))

    def test_each_command_has_its_own_options(self):
        for command in helptext.commands():
            offered = {word.partition("=")[0] for word in self.offers(f"gauntlet {command} -")}
            offered.discard("-")  # a command, to zsh
            self.assertEqual(offered, helptext.options(command), command)

    def test_allocators(self):
        self.assertLessEqual({"system", "gtmalloc", "classic"}, self.offers("gauntlet compare -a "))
        offered = self.offers("gauntlet suite --allocator system,g")
        self.assertEqual({word.rpartition(",")[2] for word in offered}, {"glibc", "gtmalloc"})

    def test_suites(self):
        self.assertEqual(self.offers("gauntlet suite "),
                         {"mine.yaml", *(path.stem for path in tool.SOURCE.glob("suites/*.yaml"))})

    def test_files_only_where_one_fits(self):
        self.assertEqual(self.offers("gauntlet compare --runs s"), set())
        for line in "report s", "compare --export-json s", "compare -- cat s":
            offered = self.offers(f"gauntlet {line}")
            self.assertEqual(offered, {"saved-1.json", "saved-2.json"}, line)

    def test_programs(self):
        self.assertIn("lua5.4", self.offers("gauntlet run -- lua"))


class AtTerminal(Checks):
    """Types into the SHELL, in which START makes the tab key list what is offered."""

    def setUp(self):
        super().setUp()
        self.terminal, far_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        shell = subprocess.Popen(
            self.SHELL, stdin=far_end, stdout=far_end, stderr=far_end, cwd=self.folder,
            start_new_session=True,
            env={**self.variables, "TERM": "vt100", "COLUMNS": "500", "LINES": "500"})
        os.close(far_end)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.type(f"PS1='{PROMPT} '; {self.START}\n")

    def type(self, keys):
        """Returns what the shell showed, up to its next prompt."""
        os.write(self.terminal, f"{keys}echo the''end\n".encode())
        shown = ""
        while not re.search(f"theend.*{PROMPT}", shown, re.S):
            self.assertTrue(select.select([self.terminal], [], [], tool.PATIENCE)[0], shown)
            shown += os.read(self.terminal, 1 << 16).decode()
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]|[\0\a]", "", shown.partition("theend")[0])

    def offers(self, line):
        erase_line = "\x01\x0b"
        lines = self.type(f"{line}\t{erase_line}").split("\n")[1:]
        return {word for shown in lines if PROMPT not in shown for word in shown.split()}


class Bash(AtTerminal, tool.TestCase):
    SHELL = "bash", "--norc", "--noprofile"
    START = (f". '{SHARE}/bash-completion/completions/gauntlet'; bind 'TAB: possible-completions'; "
             "bind 'set completion-query-items 0'; bind 'set page-completions off'")


class Zsh(AtTerminal, tool.TestCase):
    SHELL = "zsh", "--no-rcs"
    START = (f"fpath=('{SHARE}/zsh/site-functions' $fpath); autoload compinit; compinit -u -D; "
             "bindkey -e; bindkey '^I' list-choices; zstyle ':completion:*' verbose no; "
             "LISTMAX=1000; unsetopt always_last_prompt list_types prompt_sp")


class Fish(Checks, tool.TestCase):
    def offers(self, line):
        listing = run("fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]",
                      SHARE / "fish/vendor_completions.d/gauntlet.fish", line,
                      env=self.variables, cwd=self.folder).stdout
        return {entry.partition("\t")[0] for entry in listing.splitlines()}


if __name__ == "__main__":
    unittest.main()
