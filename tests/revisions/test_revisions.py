"""--git and --build, on repositories made here. Each revision's program prints its own cost."""

import json
import os
import shutil
import signal
import subprocess
import unittest

import tool

os.environ.update(
    GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", GIT_AUTHOR_NAME="test",
    GIT_AUTHOR_EMAIL="test@example.invalid", GIT_COMMITTER_NAME="test",
    GIT_COMMITTER_EMAIL="test@example.invalid", GIT_CONFIG_COUNT="1",
    GIT_CONFIG_KEY_0="protocol.file.allow", GIT_CONFIG_VALUE_0="always")

BUILD = "echo \"#!/bin/sh\necho cost $(cat cost)\" >app && chmod +x app"
BY_COST = ("--metric", "cost=cost ([0-9]+)")


def git(folder, *arguments):
    return subprocess.run(["git", *map(str, arguments)], cwd=folder, check=True, text=True,
                          capture_output=True).stdout.strip()


def commit(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(f"{text}\n")
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


def snapshot(folder):
    """Every file under it, git's own included, with its contents and its time."""
    # git touches an object that it would have written again.
    return {path: (path.read_bytes(), "objects" in path.parts or path.stat().st_mtime_ns)
            for path in folder.rglob("*") if path.is_file()}


class Revisions(tool.TestCase):
    """self.top has `main`, which costs 100, and is on `topic`, which costs 120."""

    def setUp(self):
        super().setUp()
        self.outside = self.folder.parent
        self.top = self.folder
        git(self.top, "init", "-b", "main")
        self.main = commit(self.top, cost=100, **{".gitignore": "app"})
        git(self.top, "switch", "-c", "topic")
        self.head = commit(self.top, cost=120)

    def compare(self, revisions, *arguments, build=BUILD, program="./app", command="compare",
                **options):
        """Races them from self.folder, and checks that nothing of the user's has changed."""
        before = snapshot(self.top)
        saved = self.outside / "result.json"
        saved.unlink(missing_ok=True)
        run = self.gauntlet(command, "--git", revisions, "--build", build, "--export-json", saved,
                            *arguments, *([*BY_COST, "--", program] if program else []), **options)
        self.assertEqual(snapshot(self.top), before)
        if saved.exists():
            run.result = json.loads(saved.read_text())
        return run

    def costs(self, revisions, *arguments, **options):
        run = self.compare(revisions, "-r", 1, *arguments, **options)
        self.last = run
        return {variant: run.samples(variant, "cost")[0] for variant in run.variants}

    def other_repository(self, name, **files):
        folder = self.outside / name
        git(self.outside, "init", "-b", "main", name)
        commit(folder, **files)
        return folder

    def clone(self, *options):
        git(self.outside, "clone", *options, f"file://{self.top}", "clone")
        self.top = self.folder = self.outside / "clone"


class Racing(Revisions):
    def test_it_is_a_whole_gate(self):
        run = self.compare("main,HEAD", "--fail-above", "3%", status=3)
        self.assertEqual([(each["name"], each["commit"]) for each in run.result["variants"]],
                         [("main", self.main), ("HEAD", self.head)])
        self.compare("HEAD,main", "--fail-above", "3%")

    def gate_by_allocator(self, before, after, *arguments, revisions="main,HEAD", status=0):
        """Each revision has a cost under the first allocator, and one under the second."""
        git(self.top, "switch", "main")
        commit(self.top, cost=f"$((SECOND ? {before[1]} : {before[0]}))")
        git(self.top, "switch", "-C", "topic")
        commit(self.top, cost=f"$((SECOND ? {after[1]} : {after[0]}))")
        return self.compare(revisions, "-a", "system,glibc", "--env", "glibc:SECOND=1",
                            "--fail-above", "3%", *arguments, status=status)

    def test_a_gate_does_not_blame_a_change_for_a_slow_allocator(self):
        run = self.gate_by_allocator((100, 150), (100, 150))
        self.assertIn("ruled out under each allocator", " ".join(run.stdout.split()))
        self.gate_by_allocator((100, 150), (100, 150), revisions="main,main,.")

    def test_a_fast_allocator_does_not_hide_a_regression(self):
        run = self.gate_by_allocator((100, 50), (100, 60), status=3)
        self.assertIn("HEAD/glibc, against main/glibc,", " ".join(run.stdout.split()))
        self.gauntlet("report", self.outside / "result.json", "--fail-above", "3%", status=3)
        self.gate_by_allocator((100, 50), (110, 50), status=3)

    def test_a_named_baseline_chooses_the_revision_for_every_allocator(self):
        self.gate_by_allocator((100, 50), (100, 60), "--baseline", "HEAD/glibc")
        self.gate_by_allocator((100, 60), (100, 50), "--baseline", "HEAD/system", status=3)

    def test_two_builds_of_one_commit_are_told_apart(self):
        def gate(new, old, status):
            programs = [f"sh -c 'echo cost $((SECOND ? {cost} : 100))'" for cost in (new, old)]
            self.compare("HEAD,HEAD", "-n", "new", "-n", "old", "-a", "system,glibc", "--env",
                         "glibc:SECOND=1", "--baseline", "old/system", "--fail-above", "3%",
                         *BY_COST, *programs, program=None, status=status)

        gate(60, 50, status=3)
        gate(50, 60, status=0)

    def test_a_gate_on_one_revision_judges_the_allocators(self):
        self.gate_by_allocator((1, 1), (100, 150), revisions="HEAD", status=3)

    def test_a_dot_is_the_working_tree_as_it_stands(self):
        commit(self.top, gone=1000, staged=0)
        (self.top / "gone").unlink()
        (self.top / "staged").write_text("1\n")
        git(self.top, "add", "staged")
        (self.top / "cost").write_text("130\n")
        (self.top / "new file").write_text("2\n")
        (self.top / "link").symlink_to("new file")
        (self.top / "app").write_text("ignored, and stale")
        build = f"! [ -e app ] && cat cost gone staged link 2>&- | awk '{{s += $1}} END {{print s}}' " \
                f">sum; mv sum cost; {BUILD}"
        self.assertEqual(self.costs("HEAD,.", build=build), {"HEAD": 1120, ".": 133})
        head, tree = self.last.result["variants"]
        self.assertEqual((tree["commit"], tree["uncommitted"]), (head["commit"], "yes"))
        self.assertNotIn("uncommitted", head)

    def test_a_stale_program_that_is_not_ignored_is_built_again(self):
        commit(self.top, **{".gitignore": ""})
        self.script("app", "echo cost 1")
        self.assertEqual(self.costs("main,.", build=f"[ app -nt cost ] || {{ {BUILD}; }}"),
                         {"main": 100, ".": 120})

    def test_commands_start_in_the_users_subfolder_of_equally_long_copies(self):
        self.folder = self.top / "deep" / "untracked"
        self.folder.mkdir(parents=True)
        log = self.outside / "log"
        note = self.script("../../../note", f'echo "$1 $(pwd -P)" >>{log}; touch "$1"')
        self.costs("main,topic~0,.", "--setup", f"{note} setup", "--prepare", f"{note} prepare",
                   "--cleanup", f"{note} cleanup",
                   build=f'{note} build; cp ../../cost .; {BUILD}; touch "$(printenv PWD)/made"')
        roles, folders = zip(*(line.split() for line in log.read_text().splitlines()))
        self.assertEqual([roles.count(role) for role in ("build", "setup", "cleanup")], [3, 3, 3])
        self.assertEqual((len(set(folders)), len(set(map(len, folders)))), (3, 1))
        self.assertTrue(all(folder.endswith("/work/deep/untracked") for folder in folders))

    def test_a_server_is_each_revisions_own(self):
        run = self.compare("main,HEAD", "-r", 1, *BY_COST, "--server", "sh -c './app; sleep 99'",
                           "--ready-line", "cost ([0-9]+)", "--idle", "1ms", "--", "echo", "cost",
                           "{ready}", program=None)
        self.assertEqual([run.samples(name, "cost") for name in run.variants], [[100], [120]])

    def test_names_and_allocators(self):
        self.assertEqual(self.costs("main,HEAD", "-n", "old"), {"old": 100, "HEAD": 120})
        self.assertEqual(list(self.costs("main,HEAD", "-a", "system,glibc")),
                         ["main/system", "main/glibc", "HEAD/system", "HEAD/glibc"])
        self.assertEqual(list(self.costs("HEAD,HEAD")), ["HEAD", "HEAD #2"])
        self.assertIn("same commit", self.last.said)
        self.assertEqual(self.costs("main"), {"main": 100})

    def test_a_sweep_stays_in_the_copies(self):
        run = self.compare("main,HEAD", "-r", 1, "-L", "n", "1,2", *BY_COST, "./app {n}",
                           program=None)
        self.assertEqual(run.samples("HEAD", "cost", "app n=2"), [120])
        run = self.compare("main", "-r", 1, "-L", "n", "1,2", *BY_COST, "./app {n}", program=None)
        self.assertEqual([run.samples(value, "cost") for value in "12"], [[100], [100]])

    def test_a_suite_has_the_same_keys(self):
        (self.top / "bench").mkdir()
        commit(self.top, **{"bench/keep": ""})
        suite = self.top / "bench" / "suite.yaml"
        suite.write_text(f"git: [main, HEAD]\nbuild: |\n  {BUILD.replace(chr(10), chr(10) + '  ')}\n"
                         "runs: 1\nbenchmarks:\n  - name: app\n    command: ./app\n"
                         "    directory: ..\n    metrics: [{name: cost, pattern: 'cost (.*)'}]\n")
        run = self.race(suite, command="suite")
        self.assertEqual([run.samples(name, "cost") for name in ("main", "HEAD")], [[100], [120]])

    def test_git_in_a_build_sees_the_copy_even_from_a_hook(self):
        git(self.top, "tag", "-a", "-m", "First", "v7", "main")
        build = ("git diff --quiet HEAD && git describe | cut -c2,4 >cost && git commit -qam Mine && "
                 f"git branch mine && {BUILD}")
        hook = {"GIT_DIR": self.top / ".git", "GIT_INDEX_FILE": ".git/index"}
        self.assertEqual(self.costs("v7,HEAD", build=build, env=hook), {"v7": 7, "HEAD": 71})

    def test_a_linked_sparse_working_tree(self):
        git(self.top, "worktree", "add", self.outside / "linked", "main")
        self.folder = self.outside / "linked"
        git(self.folder, "sparse-checkout", "set", "--no-cone", "/.gitignore")
        git(self.folder, "config", "core.splitIndex", "true")
        self.assertEqual(self.costs("HEAD,topic"), {"HEAD": 100, "topic": 120})

    def test_the_copies_may_lie_inside_the_tree(self):
        (self.top / "scratch").mkdir()
        self.assertEqual(self.costs("main,.", env={"TMPDIR": self.top / "scratch"}),
                         {"main": 100, ".": 120})


class Submodules(Revisions):
    """The cost comes from a submodule's submodule: 10 on `before`, and 20 at HEAD."""
    BUILD = f"cat lib*/inner/cost >cost && {BUILD}"

    def setUp(self):
        super().setUp()
        self.inner = self.other_repository("inner", cost=10)
        self.lib = self.other_repository("lib")
        git(self.lib, "submodule", "add", "../inner")
        commit(self.lib)
        git(self.top, "submodule", "add", "../lib")
        git(self.top, "submodule", "update", "--init", "--recursive")
        git(self.top, "branch", "before", commit(self.top))
        commit(self.inner, cost=20)
        git(self.lib / "inner", "pull")
        commit(self.lib)
        git(self.top / "lib", "pull", "--recurse-submodules")
        commit(self.top)
        git(self.top, "config", "submodule.recurse", "true")

    def lose_origins(self):
        shutil.rmtree(self.lib)
        shutil.rmtree(self.inner)

    def test_each_revision_gets_its_own_with_no_fetch(self):
        self.lose_origins()
        (self.top / "lib" / "inner" / "cost").write_text("30\n")
        self.assertEqual(self.costs("before,HEAD,.", build=self.BUILD),
                         {"before": 10, "HEAD": 20, ".": 30})

    def test_one_that_has_since_been_removed(self):
        self.lose_origins()
        git(self.top, "rm", "lib")
        commit(self.top)
        self.assertEqual(self.costs("before,HEAD~", build=self.BUILD), {"before": 10, "HEAD~": 20})

    def test_one_that_the_clone_lacks_is_fetched_into_the_copy(self):
        self.clone()
        self.assertEqual(self.costs("before,HEAD,.", build=self.BUILD),
                         {"before": 10, "HEAD": 20, ".": 20})
        self.lose_origins()
        failed = self.compare("before,HEAD", build=self.BUILD, status=1)
        self.assertIn("git submodule update --init --recursive", failed.stderr)
        self.assertEqual(self.costs("before,HEAD"), {"before": 120, "HEAD": 120})
        self.assertIn("missing-submodule", self.last.warnings)


class Refusing(Revisions):
    def test_a_failed_build_shows_its_last_lines(self):
        build = "echo early >&2; seq -f %0300g 50; grep -q 100 cost || { echo no good; exit 7; }"
        said = self.compare("main,HEAD", build=build, status=1).stderr
        self.assertRegex(said, r"(?s)build of HEAD failed.*status 7.*050\s+no good\n$")
        self.assertNotIn("early\n", said)

    def test_a_shallow_clone_gets_the_command_that_fetches(self):
        git(self.top, "tag", "-a", "-m", "First", "v1", "main")
        origin = self.top
        for name in "main", "origin/main", "v1", "HEAD~1", "main^0", self.main, self.main[:9]:
            with self.subTest(name):
                self.top = origin
                shutil.rmtree(self.outside / "clone", ignore_errors=True)
                self.clone("--depth=1", "--no-tags")
                said = self.compare(f"HEAD,{name}", status=2).stderr
                self.assertIn("shallow clone lacks", said)
                self.assertNotIn("Building", said)
                subprocess.run(said.splitlines()[-1], shell=True, cwd=self.top, check=True,
                               capture_output=True)
                self.assertEqual(self.costs(f"HEAD,{name}"), {"HEAD": 120, name: 100})

    def test_the_users_own_program_is_not_raced_against_itself(self):
        shutil.copy("/bin/true", self.top / "app")
        run = self.compare("main,HEAD", program=self.top / "app", status=2)
        self.assertIn("write ./app", run.stderr)

    def test_mistakes(self):
        for revisions, message in [("main,nope", 'no revision "nope"'), ("main..HEAD", "commas"),
                                   ("main,--all", "no revision"), ("HEAD:cost,HEAD", "no revision"),
                                   ("main,", "empty")]:
            with self.subTest(revisions):
                self.assertIn(message, self.compare(revisions, status=2).stderr)
        self.assertIn("add --git", self.gauntlet("compare", "--build", "make", "--", "true",
                                                 status=2).stderr)
        self.assertIn("--build", self.gauntlet("compare", "--git", "main,HEAD", "--", "./app",
                                               status=2).stderr)
        self.assertIn("for each revision",
                      self.compare("main,HEAD,.", "true", "false", program=None, status=2).stderr)
        self.folder = self.outside / "plain"
        self.folder.mkdir()
        run = self.compare("main,HEAD", status=2, env={"GIT_CEILING_DIRECTORIES": self.outside})
        self.assertIn("not a git repository", run.stderr)

    def test_an_interrupted_build_leaves_nothing(self):
        pid = self.outside / "pid"
        process = self.start("compare", "--git", "main,HEAD", "--build",
                             f"echo $$ >{pid}.new; mv {pid}.new {pid}; exec sleep 100", "--", "true")
        tool.wait_until(pid.exists)
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        self.assert_ended(pid)


if __name__ == "__main__":
    unittest.main()
