#!/bin/sh
# Prints the tables of docs/performance.md, and then those of every other page.
# With BRIEF=1 it prints only the first page's, from fewer rounds, in about ten minutes.
set -eu
here=$(dirname "$0")
build=${1:-build}

# The count of locks depends on the scheduler, so it too has the machine to itself.
timed='programs probes huge_pages threads locks'
for name in $timed; do "$here/$name.sh" "$build"; done

# These count pages, and so can share the machine.
counted='memory idle generated'
jobs=
for name in $counted; do
    "$here/$name.sh" "$build" >"$build/bench/$name.md" &
    jobs="$jobs $!"
done
status=0
for job in $jobs; do wait "$job" || status=1; done
for name in $counted; do cat "$build/bench/$name.md"; done

[ -z "${BRIEF:-}" ] || exit $status
for script in "$here"/*.sh; do
    case " run $timed $counted " in *" $(basename "$script" .sh) "*) continue ;; esac
    printf '\n## %s\n\n' "$script"
    "$script" "$build"
done
exit $status
