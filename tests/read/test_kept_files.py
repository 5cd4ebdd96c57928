"""Files as people keep them, and files that hold no results."""

import gzip
import subprocess
import tempfile
import unittest

import keeping
from reading import SAMPLES, SHOW_RESULT, ReadTest, sample


class Kept(ReadTest):
    def test_every_sample_reads_as_the_clean_one(self):
        ways = {**keeping.WAYS, "collapsed": keeping.collapsed}
        for path in sorted(SAMPLES.iterdir()):
            text = sample(path.name)
            clean = self.read(text).shown
            self.assertTrue(clean["series"])
            for name, keep in ways.items():
                with self.subTest(sample=path.name, way=name):
                    self.assertEqual(self.read(keep(text)).shown, clean)

    def test_text_in_a_saved_ci_log(self):
        for path in sorted(SAMPLES.glob("*.txt")):
            with self.subTest(path.name):
                logged = keeping.quoted(sample(path.name), "2024-05-06T07:08:09.1234567Z ")
                self.assertEqual(self.read(logged).shown, self.read(sample(path.name)).shown)

    def test_web_pages_terminals_and_windows(self):
        text = sample("lmbench-summary.txt").replace("alder", "ald\xe9r")
        clean = self.read(text).shown
        for kept in (text.replace(" ", "\u00a0"), text.replace("2400", "\x1b[1;32m2400\x1b[0m"),
                     text.encode("cp1252"), text.encode("utf-32")):
            self.assertEqual(self.read(kept).shown, clean)

    def test_names_that_differ_only_in_stray_bytes_stay_apart(self):
        rows = b"".join(b"a,v%c,%d\n" % (byte, byte) for byte in range(0x80, 0x100) if byte != 0xa0)
        self.assertEqual(len(self.read(b"benchmark,variant,value\n" + rows).variants), 127)

    def test_a_second_format_is_pointed_out(self):
        result = self.read(sample("go.txt") + sample("x11perf.txt"))
        self.assertEqual(result["warnings"], ["unread-results"])


class Refused(ReadTest):
    def test_what_holds_no_results(self):
        self.assertRefused(" \n", None, "empty")
        self.assertRefused(keeping.in_mail(""), None, "no results found")
        self.assertRefused(gzip.compress(b"a,x,1\n"), None, "zcat")
        self.assertRefused(b"\x7fELF" + bytes(60), None, "binary")
        self.assertRefused("a,x,1\n".encode("utf-16") + b"\x00\xd8a\x00", None, "UTF-16")

    def test_unmarked_utf16_gets_the_command_that_converts_it(self):
        for order in "LE", "BE":
            self.assertRefused("a,x,1\n".encode(f"utf-16-{order}"), None,
                               f"iconv -f UTF-16{order} -t UTF-8")

    def test_limits(self):
        self.assertRefused("a,x,1\n" + "b" * 70000 + ",x,1\n", 2, "limit of 64 KiB")
        self.assertRefused("\n" * 100000 + "a,x,1\n", None, "near the start")
        with tempfile.NamedTemporaryFile() as file:
            file.truncate(513 << 20)
            done = subprocess.run([SHOW_RESULT, file.name], capture_output=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"limit of 512 MiB", done.stderr)


if __name__ == "__main__":
    unittest.main()
