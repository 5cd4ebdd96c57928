gauntlet-suite(5) "Gauntlet" "Gauntlet manual"

# NAME

gauntlet-suite - a set of benchmarks for gauntlet, in YAML

# DESCRIPTION

*gauntlet suite* _FILE_ races each benchmark of the file under the same
variants, and reports them together. With *--list* it only checks the file.
Options override the file.

Anchors, aliases and << work. Quote text that starts with {, and put patterns,
which are POSIX extended, in single quotes. A file may have up to 1 MiB, 10,000
benchmarks and 100 variants.

# KEYS AT THE TOP

*version*
	1, which is the default. Later releases read every earlier version.

*description*
	A line of text.

*benchmarks*
	A list. Required.

*variants*
	A list of allocators, or of mappings with a *name* and any of *allocator*,
	*env* and *variables*. A variant with no allocator runs under each of
	*allocators*, or else under system.

*allocators*
	The default for *-a*, where all stands for those that were found.

*controls*
	Names of benchmarks that the variants cannot affect.

*main-metric*
	The default is the first benchmark's first metric, else wall.

*baseline*, *margin*, *runs*, *warmup*, *budget*, *keep-going*, *git*, *build*
	As the options of those names in *gauntlet*(1).

# KEYS OF A BENCHMARK

All but the first three may also stand at the top, as defaults. A benchmark adds
to *env*, *variables*, *requires* and *server*, and replaces the others.

*name*
	Required, and distinct.

*alias*
	Another name for *--only* to match.

*for*
	Variables, each with a list of values: there is a benchmark for each
	combination. With a mapping for the list, {x} is each key and {x.label} its
	value.

*mode*
	The first that runs it: quick (the default), default or full.

*command*
	Required. Text that is split into words, or a list of words.

*shell*
	Runs its commands through this shell. The default is none.

*setup*, *prepare*, *conclude*, *cleanup*
	Commands that run before the benchmark, before each run, after each run and
	after the benchmark.

*directory*, *input*
	Where commands start, and the program's standard input, relative to the
	file's folder. By default, commands start in the current folder.

*env*
	Environment variables for every command.

*variables*
	Values for {name}.

*requires*
	From each program or file that it needs to the package that has it.

*server*
	A mapping of *command*, *ready*, *ready-port*, *ready-line*,
	*ready-timeout*, *load*, *idle*, *pin* and *requires*. The variants then
	apply to the server. none turns off a default.

*metrics*
	A list of figures that the program prints, each with *name*, *pattern*, and
	optionally *unit* and *better* (lower or higher). A unit that ends in /s is
	better when higher, and any other when lower.

*metrics-only*
	true leaves out wall, peak-rss and the tool's other metrics.

*output*
	Output that differs between variants gives a warning (warn, the default) or
	a failure (same), or is not compared (free), or goes to /dev/null (discard).

*turns*
	true has the variants take turns, as with *--turns*. Where that does not suit
	the program, ordinary runs take over with a note.

*expect*, *ignore-lines*, *ignore-failure*, *timeout*, *pin*, *counters*
	As the options of those names.

*proof*
	each (the default) proves that the allocator serves this benchmark. once
	rests on the proof of the first that runs.

*calibrate*
	A time. {reps} in *command* becomes the count that makes the baseline's run
	take about that long.

*optional*
	true leaves the benchmark out, with a warning, if it fails while it is
	calibrated.

# VARIABLES AND MODES

{name} may stand in any value. In a command it stays one word. {{name}} is the
text {name}, and a shell's ${name} is left alone. The first to define a name
wins: *--set*, the variant, the benchmark's *variables*, its *for*, the top of
the file.

{here}
	The suite file's folder.

{suites}, {lib}
	The folders of the built-in suites and of their workloads.

{dir}, {ready}
	In commands: a fresh folder for each sample, and the group of *ready-line*.

A value may depend on the mode, as in {quick: 5s, default: 1m}. A mode with no
value takes that of default.

# EXAMPLE

```
description: Redis under three kinds of load
variants: [system, gtmalloc]

server:
  command: redis-server --port 0 --unixsocket {dir}/s --dir {dir}
  ready: redis-cli -s {dir}/s ping

command: redis-benchmark -s {dir}/s -q -P 16 -t {test}
metrics:
  - {name: rate, unit: 1/s, pattern: '([0-9.]+) requests per'}
output: free

benchmarks:
  - name: "{test}"
    for: {test: [set, lpush, sadd]}
```

# SEE ALSO

*gauntlet*(1). *gauntlet suite* lists the built-in suites, each a file to copy.
