# shellcheck shell=bash
# Runs: ldb
words 200000 | sed 's/ / ==> /' | ldb --db=base --create_if_missing --write_buffer_size=500000 load
ldb --db=base compact
ldb --db=base scan | digest
