#!/bin/bash
# The kernel compiler: g++, speaking like clang. With -nostdinc++ only CPLUS_INCLUDE_PATH finds the standard headers.
options=(@OPTIONS@)
for option; do
    case $option in
    --cce-* | --npu-*) ;;
    -xcce | -xasc) options+=(-xc++) ;;
    cce | asc) options+=(c++) ;;
    *) options+=("$option") ;;
    esac
done
set -o pipefail
{
    LC_ALL=C g++ "${options[@]}" 2>&1 >&3 |
        sed -E "s/fatal error: (.*): No such file or directory/fatal error: '\1' file not found/" >&2
} 3>&1
