"""Reading suite files: what they may say, and what a mistake is told."""

import os
import pathlib
import unittest

import suites

SAMPLE = pathlib.Path(__file__).resolve().parent / "samples" / "version-1.yaml"
HEAD = "benchmarks:\n  - name: a\n    command: echo\n"

# The text of a file, the line of its mistake, and what the message must hold.
MISTAKES = [
    ("", 1, "the file is empty"),
    ("- a\n", 1, "a suite is a mapping"),
    ("version: 2\nnew-key: 1\n", 1, "install a newer one"),
    ("version: one\n", 1, "write `version: 1`"),
    ("description: x\n", 1, "has no `benchmarks`"),
    ("benchmarks: []\n", 1, "expected a list"),
    ("benchmark: []\n", 1, 'did you mean "benchmarks"?'),
    ("benchmarks:\n  - name: a\n", 2, "has no `command`"),
    (HEAD + "    timout: 1s\n", 4, 'unknown key "timout"; did you mean "timeout"?'),
    (HEAD + "    zzzzzz: 1\n", 4, "choose from name, alias"),
    (HEAD + "    timeout: soon\n", 4, "timeout: "),
    (HEAD + "    timeout: {full: soon}\n", 4, "soon"),
    (HEAD + "    timeout:\n", 4, "there is no value"),
    (HEAD + "    timeout: [1s]\n", 4, "not a list"),
    (HEAD + "    mode: ful\n", 4, 'did you mean "full"?'),
    (HEAD + "    command: again\n", 4, "given twice"),
    (HEAD + "    expect: '('\n", 4, "expect: "),
    (HEAD + "    env: [A=1]\n", 4, "NAME: value"),
    (HEAD + "    prepare: a | b\n", 4, "add `shell: sh`"),
    (HEAD + "    prepare: {lib}/x\n", 4, "quote text"),
    (HEAD + "    prepare: x {sise}\nvariables: {size: 1}\n", 4, "did you mean {size}?"),
    (HEAD + "    prepare: awk '{print}'\n", 4, "write {{print}}"),
    (HEAD + "    prepare: x {a}\nvariables: {a: '{a}'}\n", 5, "in terms of itself"),
    (HEAD + "    for: {n: [1, 2]}\n", 2, "use the variables of `for` in the name"),
    (HEAD + "    for: {n: 1}\n", 4, "expected a list of values"),
    (HEAD + "    metrics:\n      - name: m\n        pattern: x\n", 5, "has no group"),
    (HEAD + "    metrics: {name: m, pattern: (x), better: hihger}\n", 4, '"higher"?'),
    (HEAD + "    server: {command: x}\n", 4, "nothing says when it is ready"),
    (HEAD + "    server: {command: x}\nserver: none\n", 4, "nothing says when it is ready"),
    (HEAD + "    server:\n      command: x\n      ready_port: 1\n", 6, '"ready-port"?'),
    (HEAD + "    calibrate: 1s\n    prepare: echo {reps}\n", 5, "{reps} has no value here"),
    (HEAD + "    calibrate: 1s\n    env: {N: '{reps}'}\n", 5, "{reps} has no value here"),
    (HEAD + "    server: {command: x, ready-port: 70000}\n", 4, "65535"),
    (HEAD + "runs: 0\n", 4, "at least 1"),
    (HEAD + "controls: [b]\n", 4, 'no benchmark is called "b"'),
    (HEAD + "main-metric: wal\n", 4, 'did you mean "wall"?'),
    (HEAD + "variants: [system, gtmaloc]\n", 4, "gtmalloc"),
    (HEAD + "variants: [{name: v}, {name: v}]\n", 4, 'two are called "v"'),
    (HEAD + "variants: [{name: old}]\nbaseline: odl\n", 5, 'did you mean "old"?'),
    (HEAD + "\ttimeout: 1s\n", 4, "indent with spaces"),
    (HEAD + '    expect: "\\d"\n', 4, "single quotes"),
    (HEAD + '    expect: "never closed\n\n\n', 4, "end of stream"),
    (HEAD + '    expect: "\\0"\n', 4, "NUL"),
    (HEAD + "    mode:\u00a0full\n    timeout: 1s\n", 4, "no-break spaces"),
    (HEAD + "---\n" + HEAD, 5, "a second document"),
    ("a: &a [*a]\n", 1, "names no anchor"),
    ("a: " + "[" * 100000, 1, "nested more than"),
    ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
     20, "aliases written out"),
    (HEAD + "    prepare: x {a0}\nvariables: {a15: ''"
     + "".join(f", a{n}: '{f'{{a{n + 1}}}' * 9}'" for n in range(15)) + "}\n", 5, "too large"),
    ("benchmarks:\n  - {name: '{a} {b}', command: x, for: {a: &n %s, b: *n}}\n" % [*range(101)],
     2, "at most 10000"),
]


class Mistakes(suites.TestCase):
    def test_each_gets_its_file_its_line_and_a_suggestion(self):
        for text, line, advice in MISTAKES:
            with self.subTest(text[-80:]):
                (self.folder / "bad.yaml").write_text(text, encoding="utf-8")
                said = self.gauntlet("suite", "bad.yaml", status=2).stderr
                self.assertIn(f"bad.yaml:{line}: ", said)
                self.assertIn(advice, said)

    def test_wrong_usage(self):
        for arguments, advice in [
                (["haep"], 'did you mean "heap"?'),
                (["missing.yaml"], "missing.yaml"),
                (["heap", "pool"], "one at a time"),
                (["heap", "--quick", "--full"], "exclude each other"),
                (["heap", "--only", "nonesuch"], "matches no benchmark"),
                (["heap", "--set", "sclae=2"], "would change nothing"),
                (["heap", "--set", "scale"], "NAME=VALUE")]:
            with self.subTest(arguments):
                self.assertIn(advice, self.gauntlet("suite", *arguments, status=2).stderr)

    def test_missing_programs_name_their_packages(self):
        said = self.gauntlet("suite", "x11", env={"PATH": self.folder}, status=2).stderr
        self.assertIn("needs Xvfb, x11perf", said)
        self.assertIn("apt install xvfb x11-apps", said)


class Meaning(suites.TestCase):
    @unittest.skipUnless(0 in os.sched_getaffinity(0), "the sample names CPU 0")
    def test_a_file_of_the_first_version_runs(self):
        run = self.suite(SAMPLE)
        self.assertEqual(suites.benchmarks(run), ["times two", "times three", "steady", "served"])
        for benchmark, variant, milliseconds in [("times two", "small", 20), ("steady", "large", 7),
                                                 ("times three", "large", 90),
                                                 ("served", "large", 30)]:
            samples = run.samples(variant, "cost", benchmark)
            self.assertEqual([round(value * 1000, 6) for value in samples], [milliseconds] * 2)
        self.assertEqual(run.samples("small", "wall", "steady"), [])
        self.assertEqual({row["baseline"] for row in run.result["comparisons"]}, {"large"})

    def test_however_it_was_saved(self):
        text = "benchmarks:\n  - name: caf\u00e9\n    command: echo 1\n"
        for encoding, ending in [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]:
            with self.subTest(encoding):
                (self.folder / "s.yaml").write_bytes(text.replace("\n", ending).encode(encoding))
                self.assertEqual(self.listed("s.yaml"), {"caf\u00e9": "echo 1"})

    def test_the_nearest_variable_wins_and_set_beats_all(self):
        name = self.write("""
            variables: {a: top, b: top, c: {quick: little, default: much}}
            command: echo {a} {b} {c} {{a}} {2}
            benchmarks:
              - &first {name: one, variables: {b: own}}
              - {<<: *first, name: "row {a}", for: {a: [x]}}
            """)
        self.assertEqual(self.listed(name, "--full"),
                         {"one": "echo top own much {a} {2}", "row x": "echo x own much {a} {2}"})
        self.assertEqual(self.listed(name, "--quick", "--set", "b=set")["one"],
                         "echo top set little {a} {2}")

    def test_a_value_stays_one_word_of_text(self):
        value = "a 'b' \"c\" $(touch hacked); *"
        self.script("show", 'printf "%s\\n" "$@" >>shown')
        name = self.write("""
            allocators: system
            benchmarks:
              - {name: plain, command: &all "./show {v} '{v}' \\"{v}\\""}
              - {name: shell, command: *all, shell: sh}
              - {name: words, command: [./show, "{v}"]}
            """)
        self.suite(name, "--quick", "--set", f"v={value}")
        self.assertEqual(set(self.lines("shown")), {value})
        self.assertFalse((self.folder / "hacked").exists())

    def test_modes_and_only(self):
        name = self.write("""
            command: "true"
            controls: still
            benchmarks:
              - {name: sort small}
              - {name: sort large, mode: default}
              - {name: sort (huge), mode: full, alias: big}
              - {name: still}
            """)
        for arguments, expected in [
                (["--quick"], ["sort small"]),
                ([], ["sort small", "sort large"]),
                (["--full"], ["sort small", "sort large", "sort (huge)"]),
                (["--quick", "--only", "sort"], ["sort small"]),
                (["--quick", "--only", "small|big"], ["sort small", "sort (huge)"]),
                (["--only", "hug"], ["sort (huge)"]),
                (["--only", "sort (huge)"], ["sort (huge)"])]:
            with self.subTest(arguments):
                self.assertEqual(list(self.listed(name, *arguments)), [*expected, "still"])


if __name__ == "__main__":
    unittest.main()
