#!/bin/sh
# read.sh BUILD: the time and peak memory of `gauntlet report` on a million samples in each format
# that can hold so many, as the median of three runs.
set -eu
gauntlet=${1:-build}/bin/gauntlet
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure NAME PROGRAM: the awk program prints the file; noise() is near 1.
measure() {
    awk "function noise() { return 1 + rand() / 10 } BEGIN { srand(1); $2 }" >"$work/input"
    for _ in 1 2 3; do
        env time -f '%e %M' -o "$work/usage" "$gauntlet" report "$work/input" >/dev/null
        cat "$work/usage"
    done >"$work/runs"
    sort -n "$work/runs" | awk -v name="$1" -v bytes="$(wc -c <"$work/input")" 'NR == 2 {
        printf "| %s | %.0f MiB | %.2f s | %.0f MiB |\n", name, bytes / 2^20, $1, $2 / 2^10 }'
}

echo '| Format | File | Time | Peak memory |'
echo '| --- | ---: | ---: | ---: |'

measure 'Our own JSON' '
    print "{\"format\": \"gauntlet\", \"version\": 1, \"series\": ["
    for (s = 0; s < 200; s++) {
        printf "%s{\"benchmark\": \"b%d\", \"variant\": \"v%d\", ", s ? "," : "", s / 2, s % 2
        printf "\"metric\": \"wall\", \"unit\": \"s\", \"race\": \"r\", \"rounds\": [0"
        for (i = 1; i < 5000; i++) printf ", %d", i
        printf "], \"samples\": [1"
        for (i = 1; i < 5000; i++) printf ", %.9f", noise()
        print "]}"
    }
    print "]}"'

measure 'CSV' '
    print "benchmark,variant,value"
    for (i = 0; i < 1e6; i++) printf "b%d,v%d,%.6f\n", i / 2 % 100, i % 2, noise()'

measure 'CSV, 16,666 rows of 30 a side, heavily tied' '
    print "benchmark,variant,value"
    for (i = 0; i < 16666 * 60; i++) printf "b%d,v%d,%d\n", i / 60, i % 2, 100 * noise()'

measure 'CSV, 50,000 rows of 10 a side' '
    print "benchmark,variant,value"
    for (i = 0; i < 1e6; i++) printf "b%d,v%d,%.6f\n", i / 20, i % 2, noise()'

measure 'CSV, 500,000 rows of one a side' '
    print "benchmark,variant,value"
    for (i = 0; i < 1e6; i++) printf "b%d,v%d,%.6f\n", i / 2, i % 2, noise()'

measure 'hyperfine 1 JSON' '
    print "{\"results\": ["
    for (c = 0; c < 2; c++) {
        printf "%s{\"command\": \"c%d\", \"times\": [1", c ? "," : "", c
        for (i = 1; i < 5e5; i++) printf ",\n%.17g", noise()
        print "]}"
    }
    print "]}"'

measure 'hyperfine 2 JSON' '
    print "{\"schema_version\": 2, \"results\": ["
    for (c = 0; c < 2; c++) {
        printf "%s{\"command\": \"c%d\", \"measurements\": [", c ? "," : "", c
        for (i = 0; i < 5e5; i++)
            printf "%s{\"time_wall_clock\": {\"value\": %.17g, \"unit\": \"second\"}, %s}\n",
                i ? "," : "", noise(), "\"exit_code\": 0"
        print "]}"
    }
    print "]}"'

measure 'Google Benchmark' '
    print "{\"benchmarks\": ["
    for (i = 0; i < 5e5; i++)
        printf "%s{\"name\": \"BM_%d\", %s, \"real_time\": %.16e, \"cpu_time\": %.16e, %s}\n",
            i ? "," : "", i / 5000, "\"run_type\": \"iteration\", \"iterations\": 1000",
            noise(), noise(), "\"time_unit\": \"ns\""
    print "]}"'

measure 'Go' '
    for (i = 0; i < 1e6; i++) {
        if (i % 5e5 == 0) print "commit: " i
        printf "BenchmarkB%d-8\t 1000000\t %.1f ns/op\n", i / 5000 % 100, 500 * noise()
    }'

measure 'x11perf' '
    for (i = 0; i < 1e6; i++) {
        if (i % 5e5 == 0) print i ? "After:" : "Before:"
        printf "1000 reps @ 1.0 msec (%.1f/sec): Test %d\n", 90 * noise(), i / 5000 % 100
    }'

measure 'lmbench summary' '
    print "Host OS Mhz null null open slct sig sig fork exec sh"
    for (i = 0; i < 1e5; i++) {
        printf "host Linux 6.%d.0 2400", i % 2
        for (c = 0; c < 10; c++) printf " %.2f", 5 * noise()
        print ""
    }'

measure 'mimalloc-bench' '
    for (i = 0; i < 1e6 / 6; i++)
        printf "b%d a%d %.2f %d %.2f %.2f 1 %d\n", i / 2 % 100, i % 2,
            9 * noise(), 5000 * noise(), 8 * noise(), noise(), 400 * noise()'
