# shellcheck shell=bash
# Runs: tclsh
tclsh <<'END'
package require sqlite3
sqlite3 base :memory:
base eval {create table squares (n, digits)}
for {set n 0} {$n < 30000} {incr n} {
    set digits [lsort [split [expr {$n ** 5}] {}]]
    base eval {insert into squares values ($n, $digits)}
}
puts [base eval {select count(distinct digits), max(digits) from squares}]
END
