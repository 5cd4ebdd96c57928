# shellcheck shell=bash
# Runs: inkscape
words 1500 | awk 'BEGIN { print "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"800\" height=\"600\">" }
    { printf "<text x=\"%d\" y=\"%d\" opacity=\"0.5\">%s</text>\n", $1 * 37 % 780, $1 % 600, $2 }
    END { print "</svg>" }' >words.svg
inkscape --export-filename=words.png words.svg >&2
convert words.png rgba:- | digest
