#!/bin/bash
folder=$(dirname "$(dirname "$(readlink -f "$0")")")
name=${folder##*/}
config=${folder%/*}/config.ini
chmod -R u+w "$folder"
rm -rf "$folder"
# After an install with --install-path there is no config.ini, so a complete removal still fails.
[ -f "$config" ] || exit 1
order=$(sed -n 's/^load_priority=//p' "$config" | tr , '\n' | grep -vxF "$name" | paste -sd, -)
echo "load_priority=$order" >"$config"
