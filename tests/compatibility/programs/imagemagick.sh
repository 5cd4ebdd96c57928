# shellcheck shell=bash
# Runs: convert
picture plasma.png
convert plasma.png -resize 150% -blur 0x2 -swirl 90 -colors 64 -depth 8 rgb:- | digest
