# shellcheck shell=bash
# Runs: emacs
words 60000 >input
emacs -Q --batch input --eval '(progn
    (while (re-search-forward "\\([0-9]+\\) \\(.*\\)" nil t) (replace-match "\\2 \\1"))
    (sort-lines nil (point-min) (point-max))
    (princ (md5 (current-buffer))))'
