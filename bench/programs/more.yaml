# Appended to the built-in suite's list. {work} holds the inputs that programs.sh makes.
  - name: perl
    command: perl {bench}/programs/words.pl

  - name: git repack
    command: git -C {work}/history.git -c pack.threads=2 repack -adfq

  - name: lld
    command: ld.lld --threads=2 -r -z muldefs -o /dev/null --whole-archive @{work}/archives

  - name: zstd
    command: zstd -q -T2 -9 -c {work}/history
    output: discard
