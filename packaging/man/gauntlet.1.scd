gauntlet(1) "Gauntlet" "Gauntlet manual"

# NAME

gauntlet - race allocators, builds and kernels on a real program or server

# SYNOPSIS

@synopsis@
*gauntlet* *--help* | *--version*

# DESCRIPTION

*gauntlet* answers one question: would another malloc make this program faster
or smaller, and is that really why?

A _variant_ is one of the things compared: an allocator, a build, a setting or a
kernel. The first is the _baseline_. A _benchmark_ is one piece of work, and a
_metric_ one figure of it. A _round_ runs every variant once, in a shuffled
order.

Each ratio is variant over baseline, with a 95% interval and a verdict. *same*
means that the interval lies within the margin. *better* and *worse* are
corrected for the number of comparisons. *unclear* comes with the rounds that
would settle it.

# COMMANDS

@commands@
# OPTIONS

Each ends with the commands that take it.

@options@
# EXIT STATUS

*0*
	Done.

*1*
	A variant failed, or could not be verified.

*2*
	Wrong usage, or unreadable input.

*3*
	*--fail-above* found a regression.

*4*
	*--fail-above* could not tell, or had nothing to compare.

Where several apply, the status is the first of 2, 1, 3 and 4. After an
interruption it is 128 plus the signal. *gauntlet run* passes on its program's.

# ENVIRONMENT

*LD_LIBRARY_PATH*
	More folders in which to look for allocators.

*TMPDIR*
	Where output and each sample's {dir} are kept.

*NO_COLOR*, *COLUMNS*
	Turn colour off, and set the width of tables.

# FILES

These are relative to the folder above the program's, so the tree can move.

_lib/gauntlet_
	The programs and libraries that the tool starts and preloads.

_share/gauntlet/suites_
	The built-in suites.

_share/gauntlet/candidates.yaml_
	The settings that *tune* tries.

_share/doc/gauntlet_
	The manual. Start with _docs/choosing.md_.

# EXAMPLES

@examples@
# SEE ALSO

*gauntlet-suite*(5), *gtmalloc*(3), *hyperfine*(1), *ld.so*(8)
