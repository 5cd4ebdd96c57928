# shellcheck shell=bash
# Runs: beam.smp
erl -noshell -eval '
    Main = self(),
    Work = fun(N) ->
        Text = term_to_binary(lists:seq(1, N * 50)),
        Main ! {N, erlang:crc32(zlib:uncompress(zlib:compress(Text)))}
    end,
    [spawn(fun() -> Work(N) end) || N <- lists:seq(1, 200)],
    io:format("~w~n", [[receive {N, Sum} -> Sum end || N <- lists:seq(1, 200)]]),
    halt().'
