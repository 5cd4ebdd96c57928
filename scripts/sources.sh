#!/bin/sh
# Lists the project's C and C++ files. suites/programs holds inputs, which stay as they are.
cd "$(dirname "$0")/.." || exit
find . \( -name .git -o -path './build*' -o -path ./suites/programs \) -prune -o \
    \( -name '*.[ch]' -o -name '*.[ch]pp' \) -print | sort
