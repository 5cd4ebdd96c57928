"""The Rust crate, with Debian's cargo."""

import json
import os
import re
import unittest

import installing
import tool

MAIN = """
#[global_allocator]
static ALLOCATOR: gtmalloc::Gtmalloc = gtmalloc::Gtmalloc;

fn main() {
    let words: Vec<String> = (0..100_000).map(|n| n.to_string()).collect();
    println!("{}", words.concat().len());
}
"""


class TestCase(tool.TestCase):
    def cargo(self, *arguments, cwd, **options):
        variables = {"PATH": f"/usr/bin:{os.environ['PATH']}", "CARGO_HOME": self.folder / "home",
                     "CARGO_TARGET_DIR": self.folder / "target", **options.pop("env", {})}
        return installing.run("cargo", *arguments, cwd=cwd, env=variables, **options)

    def program(self, dependency):
        folder = self.folder / "words"
        (folder / "src").mkdir(parents=True, exist_ok=True)
        (folder / "src/main.rs").write_text(MAIN)
        (folder / "Cargo.toml").write_text(
            '[package]\nname = "words"\nversion = "1.0.0"\nedition = "2021"\n'
            f'[[test]]\nname = "allocator"\npath = "{tool.SOURCE}/tests/rust/allocator.rs"\n'
            f"[dependencies]\ngtmalloc = {{ {dependency} }}\n")
        return folder

    def assert_runs_on_gtmalloc(self, folder, *options):
        self.cargo("build", *options, cwd=folder)
        done = installing.run(self.folder / "target/debug/words", env={"GTMALLOC_STATS": "json"})
        self.assertEqual(done.stdout, "488890\n")
        self.assertGreater(json.loads(done.stderr)["in_use"]["peak"], 100_000 * (24 + 16))


class Crate(TestCase):
    def test_a_program_with_one_dependency_line(self):
        folder = self.program(f'path = "{tool.SOURCE}"')
        self.assert_runs_on_gtmalloc(folder, "--offline")
        self.assertIn("4 passed", self.cargo("test", "--offline", cwd=folder).stdout)

    def test_it_has_the_projects_version(self):
        version = re.search('^version = "(.*)"', (tool.SOURCE / "Cargo.toml").read_text(), re.M)[1]
        self.assertEqual(self.gauntlet("--version").stdout.split()[1], version)


if __name__ == "__main__":
    unittest.main()
