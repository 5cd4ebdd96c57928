# Indexes generated lines by their words, then joins and sorts the index.
use strict;
use warnings;

my ($state, %lines_of) = (1);
for my $line (1 .. 60000) {
    my @words = map { $state = $state * 16807 % 2147483647; "w" . $state % 90001 } 1 .. 8;
    push @{ $lines_of{$_} }, "$line:$words[0]" for split / /, ucfirst join " ", @words;
}
my @rows = sort map { "$_ " . join ",", @{ $lines_of{$_} } } keys %lines_of;
print scalar(@rows), " ", length(join "\n", @rows), "\n";
