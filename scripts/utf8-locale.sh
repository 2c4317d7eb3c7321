# shellcheck shell=sh
# Sourced. Ansible refuses a locale that is not UTF-8, and images often name one that they do not have.
LC_ALL=$(locale -a 2>/dev/null | grep -iE '\.utf-?8$' | head -n 1)
export LC_ALL="${LC_ALL:-C.UTF-8}"
