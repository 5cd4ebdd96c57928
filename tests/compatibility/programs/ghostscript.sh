# shellcheck shell=bash
# Runs: gs pdftotext pdftoppm
words 6000 | awk 'BEGIN { print "/Times-Roman findfont 9 scalefont setfont" }
    { print 40 + NR % 10 * 50, 40 + NR % 700, "moveto (" $2 ") show" }
    NR % 700 == 0 { print "showpage" }' >words.ps
gs -q -dBATCH -dNOPAUSE -sDEVICE=pdfwrite -o words.pdf words.ps
pdftotext words.pdf - | digest
pdftoppm -r 100 words.pdf | digest
