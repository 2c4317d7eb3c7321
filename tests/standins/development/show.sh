#!/bin/sh
# msdebug and msprof: they print what they were given.
echo "program=${0##*/}"
printf 'argument=%s\n' "$@"
env
