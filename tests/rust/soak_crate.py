"""The other ways to use the crate, each of which builds the allocator again."""

import shutil
import unittest

import test_crate
import tool
from installing import run


class Routes(test_crate.TestCase):
    def test_replacing_malloc(self):
        self.cargo("test", "--offline", "--locked", "--release", "--features", "replace-malloc",
                   cwd=tool.SOURCE)

    def test_by_git_url_and_vendored(self):
        origin = self.folder / "origin"
        origin.mkdir()
        for name in "cmake", "include", "rust", "src", "tests/rust":
            shutil.copytree(tool.SOURCE / name, origin / name)
        for name in "CMakeLists.txt", "Cargo.toml":
            shutil.copy(tool.SOURCE / name, origin)
        run("git", "init", cwd=origin)
        run("git", "add", ".", cwd=origin)
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org",
            "-c", "commit.gpgsign=false", "commit", "--message=The crate", cwd=origin)
        folder = self.program(f'git = "{origin.as_uri()}"')
        self.assert_runs_on_gtmalloc(folder)

        (folder / ".cargo").mkdir()
        (folder / ".cargo/config.toml").write_text(self.cargo("vendor", cwd=folder).stdout)
        for stale in origin, self.folder / "home", self.folder / "target":
            shutil.rmtree(stale)
        self.assert_runs_on_gtmalloc(folder, "--offline")


if __name__ == "__main__":
    unittest.main()
