"""What a person sees at a terminal, and in a pipe."""

import fcntl
import os
import re
import struct
import termios
import unittest

import tool

RACE = ("compare", "-r", 7, "-n", "a name that goes on " * 5, "-n", "\033[2J", "sleep 0.02", "sleep 0.03")


class Terminal(tool.TestCase):
    def at_terminal(self, **variables):
        ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        process = self.start(*RACE, stdout=theirs, stderr=theirs, env={"TERM": "xterm", **variables})
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:
            pass  # how a terminal says that its other end has closed
        os.close(ours)
        self.finish(process)
        return shown.decode()

    def test_progress_then_a_table_within_80_columns(self):
        shown = self.at_terminal()
        self.assertRegex(shown, r"\[=* *\] round \d/7, \d+ s left")
        self.assertRegex(shown, r"\033\[[0-9;]+m")
        self.assertNotIn("\033[2J", shown)
        lines = re.split(r"[\r\n]", re.sub(r"\033\[[0-9;]*[mK]", "", shown))
        self.assertLessEqual(max(map(len, lines)), 80)

    def test_no_color(self):
        self.assertNotRegex(self.at_terminal(NO_COLOR=1), r"\033\[[0-9;]*m")

    def test_a_pipe_gets_plain_text_and_no_progress(self):
        run = self.gauntlet(*RACE)
        self.assertEqual(run.stderr, "")
        self.assertNotIn("\033", run.stdout)


if __name__ == "__main__":
    unittest.main()
