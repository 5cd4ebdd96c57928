# shellcheck shell=bash
# Runs: sox
sox -R -n -r 48000 -c 2 tone.flac synth 20 sine 100-4000 gain -9
sox -R tone.flac -t raw - reverb tempo 1.2 rate 22050 | digest
