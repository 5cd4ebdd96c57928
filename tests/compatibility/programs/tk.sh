# shellcheck shell=bash
# Runs: wish
start_display
wish <<'END'
pack [canvas .canvas -width 700 -height 500]
for {set i 0} {$i < 4000} {incr i} {
    .canvas create text [expr {$i * 37 % 700}] [expr {$i % 500}] -text $i -tags t[expr {$i % 9}]
    if {$i % 400 == 0} { .canvas delete t3; update }
}
update
puts [zlib crc32 [exec import -window root rgb:- | sha256sum]]
exit
END
stop_server
