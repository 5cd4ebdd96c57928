# shellcheck shell=bash
# Runs: gst-launch-1.0
gst-launch-1.0 -q videotestsrc num-buffers=60 pattern=ball ! video/x-raw,width=640,height=360 ! \
    queue ! theoraenc ! queue ! theoradec ! videoconvert ! video/x-raw,format=RGB ! fdsink | digest
