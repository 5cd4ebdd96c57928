# shellcheck shell=bash
# Runs: gdb
gdb -nx -batch -ex 'info functions ^rl_' -ex 'disassemble execute_command' \
    -ex 'python print(sum(map(len, gdb.execute("info functions", to_string=True).split())))' \
    /bin/bash | digest
