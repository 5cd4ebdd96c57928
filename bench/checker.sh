#!/bin/bash
# The checker beside valgrind's memcheck: their times and leaks on the six programs, then what each
# catches of the faults in tests/check. Names after the build folder choose rows of the first table,
# or `faults` for the second.
set -euo pipefail
export LC_ALL=C
source=$(realpath "$(dirname "$0")/..")
gauntlet=$(realpath "${1:-build}")/bin/gauntlet
chosen=${*:2}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$source/suites/programs"

is_chosen() {
    [[ -z $chosen || " $chosen " == *" $1 "* ]]
}

# timed LOG COMMAND...: prints its seconds. Status 23 is the checker's for having found something.
timed() {
    local log=$scratch/$1 start=$EPOCHREALTIME
    "${@:2}" </dev/null >"$log.out" 2>"$log" || [ $? = 23 ] || { cat "$log" >&2; return 1; }
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}

# Without its tracking of undefined values, which the checker has no match for, memcheck is faster.
race() {
    is_chosen "$1" || return 0
    local plain ours theirs
    plain=$(timed plain "${@:2}")
    ours=$(timed ours "$gauntlet" run --check -- "${@:2}")
    theirs=$(timed theirs valgrind --undef-value-errors=no --leak-check=full --num-callers=16 \
        --trace-children=yes "${@:2}")
    awk -v name="$1" -v plain="$plain" -v ours="$ours" -v theirs="$theirs" '
        /^gtmalloc-check: / {
            if (sub(/^gtmalloc-check: (indirect )?leak: /, "")) our_bytes += $1; else others++
        }
        /^==.* (definitely|indirectly) lost: / { gsub(/,/, ""); their_bytes += $4 }
        END {
            printf "| %s | %.2f s | %.2f s | %.1f s | %.1f | %d | %d | %d |\n", name, plain, ours,
                theirs, theirs / ours, our_bytes, their_bytes, others
        }' "$scratch/ours" "$scratch/theirs"
}

# fault DESCRIPTION SUBJECT CASE: here memcheck has all its checks.
fault() {
    local ours=no theirs=no
    { "$gauntlet" run --check -- "$scratch/$2" "$3" || true; } &>"$scratch/ours"
    { valgrind --leak-check=full "$scratch/$2" "$3" || true; } &>"$scratch/theirs"
    if grep -q '^gtmalloc-check: ' "$scratch/ours"; then ours=yes; fi
    if grep -q 'ERROR SUMMARY: [1-9]' "$scratch/theirs"; then theirs=yes; fi
    echo "| $1 | $ours | $theirs |"
}

echo "| Program | Unchecked | Checker | $(valgrind --version) | Times faster" \
    "| Bytes leaked: checker | valgrind | Other reports |"
echo "| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |"
race ngspice ngspice -b chain.cir
race lua lua5.4 trees.lua
PYTHONMALLOC=malloc race python /usr/bin/python3 records.py
race sqlite sqlite3 :memory: ".read orders.sql"
race jq jq -n -f groups.jq
race clang clang++ -fsyntax-only containers.cpp

is_chosen faults || exit 0
flags=(-O1 -gdwarf-4 -D_GNU_SOURCE -fno-builtin -pthread)
cc "${flags[@]}" "$source/tests/check/faults.c" -o "$scratch/faults"
cc "${flags[@]}" "$source/tests/check/leaks.c" -o "$scratch/leaks" -ldl
c++ "${flags[@]}" -std=c++17 "$source/tests/check/operators.cpp" -o "$scratch/operators"

printf '\n| Fault | Checker | valgrind |\n| --- | --- | --- |\n'
fault "Double free" faults double_free_after_reuse
fault "Free inside a block" faults free_inside
fault "Free of a stack address" faults free_of_stack
fault "Write one byte past a block" faults write_past
fault "Write one byte before a block" faults write_before
fault "Write after free" faults write_after_free
fault "Write through the old pointer after realloc" faults write_after_realloc
fault "Wrong size in a sized delete" operators delete_as_base
fault "Aligned new, plain delete" operators aligned_then_plain
fault "new, then free" operators new_then_free
fault "new[], then delete" operators objects_then_delete
fault "Lost block" leaks lost_block
fault "Lost cycle" leaks lost_cycle
fault "Block lost by a thread that has ended" leaks lost_by_an_ended_thread
fault "Following a pointer read from a freed block" faults follow_freed_pointer
fault "Other read after free" faults read_after_free
fault "Read past a block" faults read_past
fault "Branch on an uninitialised byte" faults read_uninitialised
fault "Write that lands inside another live block" faults write_into_another_block
