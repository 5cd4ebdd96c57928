# shellcheck shell=bash
# Runs: ffmpeg
ffmpeg -v error -f lavfi -i testsrc2=size=640x360:duration=3 -f lavfi -i sine=duration=3 \
    -c:v libx264 -preset veryfast -threads 4 -c:a libopus film.mkv
ffmpeg -v error -i film.mkv -vf scale=320:-1,unsharp -f framemd5 -
