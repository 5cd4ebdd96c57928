#!/bin/sh
# Checks the layout and the scripts, builds everything with gcc and clang with warnings as errors,
# and runs clang-tidy on every source file, tests included.
set -eu
cd "$(dirname "$0")/.."
build=${1:-build}
jobs=$(nproc)

echo "clang-format"
scripts/sources.sh | xargs clang-format --dry-run --Werror

echo "shellcheck"
find . \( -name .git -o -path './build*' \) -prune -o -name '*.sh' -print0 |
    xargs -0 shellcheck -x .ci/run

# Debian's, whose version is known: each release of clippy has new warnings.
echo "rustfmt and clippy"
PATH=/usr/bin:$PATH cargo fmt --check
PATH=/usr/bin:$PATH cargo clippy --quiet --offline --locked --all-targets \
    --target-dir "$build/lint-rust" -- --deny warnings

echo "flake8"
flake8 .

echo "mypy"
find . \( -name .git -o -path './build*' -o -path ./tests \) -prune -o -name '*.py' -print0 |
    xargs -0 mypy --no-error-summary

for compilers in gcc:g++ clang:clang++; do
    cc=${compilers%:*}
    echo "$cc -Werror"
    CC=$cc CXX=${compilers#*:} cmake -S . -B "$build/lint-$cc" --log-level=WARNING \
        -DGAUNTLET_TESTS=ON -DGAUNTLET_WERROR=ON -DCMAKE_RULE_MESSAGES=OFF >/dev/null
    cmake --build "$build/lint-$cc" --parallel "$jobs" >/dev/null
done

# One file a process: the analyzer of clang-tidy 14 misreads va_start in any file after the first.
echo "clang-tidy"
scripts/sources.sh | grep -E '\.(c|cpp)$' |
    xargs -P "$jobs" -n 1 clang-tidy --quiet -p "$build/lint-clang" --extra-arg=-fno-caret-diagnostics
