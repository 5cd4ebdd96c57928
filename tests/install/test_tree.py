"""Installing the finished build, moving the tree, and removing it."""

import os
import stat
import unittest

import installing
import tool
from installing import contents, install, run

UNINSTALL = "make", "-C", tool.SOURCE, "uninstall"


class Tree(installing.TestCase):
    def test_a_staged_tree_works_after_a_move(self):
        install("/opt/gauntlet", env={"DESTDIR": self.folder / "stage"})
        moved = (self.folder / "stage/opt/gauntlet").rename(self.folder / "moved")
        self.assert_all_works(moved)
        run(*UNINSTALL, f"PREFIX={moved}")
        self.assertFalse(moved.exists())

    def test_it_has_what_users_look_for_and_all_may_read_it(self):
        prefix = self.folder / "with a space"
        install(prefix, umask=0o077)
        self.assertLessEqual({
            "bin/gauntlet", "include/gtmalloc.h", "include/gtmalloc.hpp", "lib/libgtmalloc.a",
            "lib/libgtmalloc.so", "share/man/man1/gauntlet.1", "share/man/man3/gtmalloc.3",
            "share/man/man5/gauntlet-suite.5", "share/bash-completion/completions/gauntlet",
            "share/zsh/site-functions/_gauntlet", "share/fish/vendor_completions.d/gauntlet.fish",
            "share/doc/gauntlet/docs/api.md", "share/doc/gauntlet/examples/scratch_pool.c"},
            contents(prefix))
        self.assertIn("soname: [libgtmalloc.so.0]",
                      run("readelf", "--dynamic", prefix / "lib/libgtmalloc.so").stdout)
        for path in prefix.rglob("*"):
            self.assertTrue(path.stat().st_mode & stat.S_IROTH, path)

    def test_nothing_in_it_points_to_where_it_was_built_or_put(self):
        prefix = self.folder / "prefix"
        install(prefix)
        for path in filter(os.path.isfile, prefix.rglob("*")):
            data = path.read_bytes()
            if data.startswith((b"\x7fELF", b"!<arch>")):  # debugging information names the source
                data = run("readelf", "--dynamic", path).stdout.replace(str(path), "").encode()
            for folder in tool.BUILD, tool.SOURCE, prefix:
                self.assertNotIn(os.fsencode(f"{folder}/"), data, path)

    def test_uninstall_leaves_what_was_there(self):
        stage = self.folder / "stage"
        for folder in "usr/bin", "usr/lib":
            (stage / folder).mkdir(parents=True)
        (stage / "usr/lib/libother.so").touch()
        before = contents(stage)
        for _ in range(2):
            install("/usr", env={"DESTDIR": stage})
        (stage / "usr/include/later.h").touch()
        run(*UNINSTALL, "PREFIX=/usr", f"DESTDIR={stage}")
        self.assertEqual(contents(stage), before | {"usr/include", "usr/include/later.h"})

    def test_a_tilde_is_the_home_folder(self):
        install("~/x", env={"HOME": self.folder}, cwd=self.folder)
        self.assertTrue((self.folder / "x/bin/gauntlet").exists())
        run(*UNINSTALL, "PREFIX=~/x", env={"HOME": self.folder})
        self.assertEqual(contents(self.folder), set())

    def test_a_wrong_prefix_is_named_with_the_fix(self):
        (self.folder / "file").touch()
        self.assertRegex(install(self.folder / "file/x", status=1).stderr,
                         "Cannot write to .*/file/x. Use sudo, or another folder")
        self.assertIn(f"not installed in {self.folder}",
                      run(*UNINSTALL, f"PREFIX={self.folder}", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
