"""The ways to install that start from a clone, and so build the project again."""

import os
import re
import shutil
import unittest

import installing
import tool
from installing import contents, run


class Routes(installing.TestCase):
    def repository(self):
        """The URL of one that holds the source as it is now, committed or not."""
        origin = self.folder / "origin"
        shutil.copytree(tool.SOURCE, origin, ignore=lambda folder, names: [
            name for name in names
            if name == ".git" or os.path.exists(f"{folder}/{name}/CMakeCache.txt")])
        run("git", "init", "--initial-branch=main", cwd=origin)
        run("git", "add", ".", cwd=origin)
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org",
            "-c", "commit.gpgsign=false", "commit", "--message=Everything", cwd=origin)
        return origin.as_uri()

    def test_make_install_and_make_package_outlive_the_clone(self):
        clone, prefix, stage, packages = (self.folder / name
                                          for name in ("clone", "prefix", "stage", "packages"))
        run("git", "clone", self.repository(), clone)
        run("make", "install", f"PREFIX={prefix}", cwd=clone)
        run("make", "install", f"DESTDIR={stage}", cwd=clone)
        run("make", "package", cwd=clone)
        self.assertEqual(run("git", "status", "--porcelain", cwd=clone).stdout, "")
        (clone / "build/packages").rename(packages)
        shutil.rmtree(clone)

        with self.subTest("PREFIX"):
            self.check_and_uninstall(prefix, f"PREFIX={prefix}")
        with self.subTest("DESTDIR"):
            self.check_and_uninstall(stage / "usr/local", f"DESTDIR={stage}")
        with self.subTest("packages"):
            self.check_packages({path.name.split("_")[0]: path for path in packages.glob("*.deb")})

    def check_and_uninstall(self, prefix, setting):
        self.assert_all_works(prefix)
        run("make", "uninstall", setting, cwd=self.folder / "origin")
        self.assertFalse(prefix.exists())

    def check_packages(self, packages):
        def depends(name):
            field = run("dpkg-deb", "--field", packages[name], "Depends").stdout
            return {re.sub(r"t64$", "", entry.split()[0]) for entry in field.split(",")}

        self.assertEqual(set(packages), {"gauntlet", "libgtmalloc0", "libgtmalloc-dev"})
        self.assertEqual(depends("libgtmalloc0"), {"libc6"})
        self.assertEqual(depends("libgtmalloc-dev"), {"libgtmalloc0"})
        self.assertEqual(depends("gauntlet") - {"libelf1"},
                         {"libc6", "libdw1", "libgtmalloc0", "libjansson4", "libyaml-0-2"})
        run("lintian", "--fail-on", "error", *packages.values())

        root = self.folder / "root"
        for name in "libgtmalloc0", "gauntlet":
            run("dpkg-deb", "--extract", packages[name], root)
        self.assert_tool_works(root / "usr")
        run("dpkg-deb", "--extract", packages["libgtmalloc-dev"], root)
        self.assert_all_works(root / "usr")

    def test_fetch_content_builds_the_allocator_alone(self):
        # The tool finds its libraries through pkg-config.
        build = self.assert_cmake_links(
            f"-DREPOSITORY={self.repository()}", "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON",
            "-DCMAKE_C_FLAGS=-Wall -Wextra -Wpedantic -Werror", "-DCMAKE_BUILD_TYPE=Debug")
        self.assertEqual(os.listdir(build / "_deps/gtmalloc-build/src"), ["gtmalloc"])
        prefix = self.folder / "prefix"
        run("cmake", "--install", build, "--prefix", prefix)
        self.assertEqual(contents(prefix), set())
        run("cmake", "-DGAUNTLET_INSTALL=ON", build)
        run("cmake", "--build", build)
        run("cmake", "--install", build, "--prefix", prefix)
        self.assertIn("lib/libgtmalloc.so.0", contents(prefix))

    def test_the_allocator_installs_alone(self):
        build, prefix = self.folder / "build", self.folder / "prefix"
        run("cmake", "-S", tool.SOURCE, "-B", build, "-DGAUNTLET_TOOL=OFF",
            "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON")
        run("cmake", "--build", build)
        run("cmake", "--install", build, "--prefix", prefix)
        shutil.rmtree(build)
        self.assertFalse((prefix / "bin").exists())
        self.assert_pkg_config_links(prefix)
        self.assert_cmake_links(f"-DCMAKE_PREFIX_PATH={prefix}")


if __name__ == "__main__":
    unittest.main()
