# shellcheck shell=bash
# Runs: gawk
words 200000 | gawk -M -l ordchr -l rwarray '
    { sums[$2] += $1 ^ 4 + ord($2); lines[$2] = lines[$2] " " $1 }
    END { writea("saved", lines); reada("saved", again); asorti(sums, order)
          for (i = 1; i in order; i++) print order[i], sums[order[i]], length(again[order[i]]) }'
