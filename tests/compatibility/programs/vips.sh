# shellcheck shell=bash
# Runs: vips
picture plasma.png
vips resize plasma.png large.tif 4
vips gaussblur large.tif soft.v 3
vips rawsave soft.v soft.raw
digest <soft.raw
