"""Which make targets install packages. apt, dpkg and sudo are stand-ins that only keep a log."""

import os
import shutil
import unittest

import installing
import tool


class Setup(tool.TestCase):
    def make(self, *targets):
        """Returns what make said, and the commands that would have changed the machine."""
        shutil.copy(tool.SOURCE / "Makefile", self.folder)
        shutil.copytree(tool.SOURCE / "scripts", self.folder / "scripts", dirs_exist_ok=True)
        (self.folder / "bin").mkdir(exist_ok=True)
        (self.folder / "log").write_text("")
        for name in "build", "install", "demo":
            self.script(f"scripts/{name}.sh", "true")
        for name in "sudo", "apt-get":
            self.script(f"bin/{name}", f'echo {name} "$@" >>{self.folder}/log')
        for name, output in ("id", "1000"), ("dpkg-query", "installed cmake"), ("ctest", ""):
            self.script(f"bin/{name}", f"echo {output}")
        self.script("bin/apt-cache", "echo Package:")
        done = installing.run("make", *targets, cwd=self.folder,
                              env={"PATH": f"{self.folder}/bin:{os.environ['PATH']}"})
        return done.stderr, "\n".join(self.lines("log"))

    def test_building_and_installing_only_name_what_is_missing(self):
        for targets in [], ["install"]:
            said, log = self.make(*targets)
            self.assertEqual(log, "")
            self.assertRegex(said, "libyaml-dev(?s:.*)make setup")
            self.assertNotIn("cmake", said)

    def test_the_others_install_it(self):
        for target, package in ("setup", "scdoc"), ("demo", "ngspice"), ("test", "libcmocka-dev"):
            _, log = self.make(target)
            self.assertRegex(log, f"sudo .*apt-get install .*{package}")
            self.assertIn("libyaml-dev", log)


if __name__ == "__main__":
    unittest.main()
