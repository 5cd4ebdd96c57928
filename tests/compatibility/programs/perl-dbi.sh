# shellcheck shell=bash
# Runs: perl
words 50000 >input
perl - <<'END'
use DBI;
my $base = DBI->connect('dbi:SQLite:dbname=words.db', '', '', {RaiseError => 1, AutoCommit => 0});
$base->do('create table words (n integer, word text)');
my $insert = $base->prepare('insert into words values (?, ?)');
open my $input, '<', 'input';
$insert->execute(split) while <$input>;
$base->commit;
print "@$_\n" for @{$base->selectall_arrayref('select word, sum(n) from words group by 1')};
$base->disconnect;
END
