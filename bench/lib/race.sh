# shellcheck shell=sh
# Sourced by the allocator's benchmarks, with the build folder in $1. Finds the peers, and defines
# `race`, `table` and `in_full`. Results are kept in BUILD/bench, for `gauntlet report`.

bench=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${1:-build}" && pwd)
work=$build/bench
peers=$work/peers
mkdir -p "$work"

if [ ! -e "$peers/shim.so" ] && command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$peers" -c conda-forge gperftools=2.18 mimalloc=3 >&2
    cc -O2 -fno-plt -fPIC -shared -o "$peers/shim.so" "$bench/lib/mimalloc_shim.c" \
        "$peers/lib/libmimalloc.so.3" -Wl,-rpath,"$peers/lib"
fi
if [ -e "$peers/shim.so" ]; then
    allocators=glibc=system,gtmalloc,jemalloc,tcmalloc=$peers/lib/libtcmalloc_minimal.so.4
    allocators=$allocators,mimalloc2=mimalloc,mimalloc3=$peers/shim.so
else
    echo "Install micromamba to race tcmalloc 2.18 and mimalloc 3; using the system's peers." >&2
    allocators=glibc=system,gtmalloc,jemalloc,tcmalloc,mimalloc
fi

# in_full FULL BRIEF: prints the second if BRIEF is set in the environment, or else the first.
in_full() {
    if [ -n "${BRIEF:-}" ]; then echo "$2"; else echo "$1"; fi
}

# race NAME SUITE ROUNDS [OPTION...]: leaves $work/NAME.json. ROUNDS in the environment overrides.
# A peer that times out is a result, which the table shows.
race() {
    name=$1 suite=$2 rounds=${ROUNDS:-$3}
    shift 3
    rm -f "$work/$name.json"
    "$build/bin/gauntlet" suite "$suite" -a "$allocators" --runs "$rounds" --warmup 0 \
        --keep-going --export-json "$work/$name.json" "$@" >"$work/$name.txt" ||
        { [ $? = 1 ] && [ -s "$work/$name.json" ]; }
}

table() {
    python3 -B "$bench/lib/table.py" "$@"
    echo
}
