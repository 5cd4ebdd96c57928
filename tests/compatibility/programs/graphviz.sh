# shellcheck shell=bash
# Runs: dot
words 300 | awk 'BEGIN { print "digraph {" } { print "n" int($1 / 3), "->", "n" $1, "[label=" $2 "]" }
    END { print "}" }' | dot -Tpng | digest
