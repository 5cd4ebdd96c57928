# shellcheck shell=bash
# Runs: guile
cat >work.scm <<'END'
(use-modules (ice-9 threads) (ice-9 regex))
(define (factorial n) (if (= n 0) 1 (* n (factorial (- n 1)))))
(define (sevens n) (length (list-matches "7+" (number->string (factorial n)))))
(display (par-map sevens (iota 60 100 25)))
END
guile work.scm
