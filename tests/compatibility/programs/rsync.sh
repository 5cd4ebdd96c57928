# shellcheck shell=bash
# Runs: rsync
make_site
rsync -a site/ copy
sed -i 's/^7/seven/' site/*
rsync -az --checksum --no-whole-file site/ copy
cat copy/* | digest
