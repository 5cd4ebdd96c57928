# shellcheck shell=bash
# Runs: ldbadd ldbsearch
# Its modules are loaded with RTLD_DEEPBIND.
words 3000 | awk '{ printf "dn: cn=%s,dc=test\nword: %s\n\n", $1, $2 }' | ldbadd --nosync -H base.ldb
ldbsearch -H base.ldb '(word=*a*)' word | grep -v '^#' | sort | digest
