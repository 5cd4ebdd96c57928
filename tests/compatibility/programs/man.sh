# shellcheck shell=bash
# Runs: man troff
# man runs its formatters under a seccomp filter.
words 20000 | awk 'BEGIN { print ".TH WORDS 1" } NR % 50 == 1 { print ".SH " $2 } { print $2 }' |
    gzip >words.1.gz
MANWIDTH=80 man -l words.1.gz | digest
