# shellcheck shell=bash
# Runs: swipl
cat >work.pl <<'END'
:- table paths/3.
paths(0, _, 1) :- !.
paths(_, 0, 1) :- !.
paths(X, Y, N) :- A is X - 1, B is Y - 1, paths(A, Y, P), paths(X, B, Q), N is P + Q.
square(X, N) :- paths(X, X, N).
main :- concurrent_maplist(square, [60, 90, 120, 150], Counts), print(Counts), nl.
END
swipl -g main -t halt work.pl
