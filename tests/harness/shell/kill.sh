# Runs inside a host, where /proc shows only that host's processes. Usage: kill.sh PATTERN
read -r listener </run/sshd.pid
declare -A stopped
# Stop them all first, so that none forks away or reacts to the death of another.
found=yes
while [ -n "$found" ]; do
    found=""
    for process in /proc/[0-9]*; do
        pid=${process#/proc/}
        case $pid in 1 | "$listener" | $$) continue ;; esac
        if [ -z "${stopped[$pid]-}" ] && read -r name <"$process/comm" && [[ $name == $1 ]]; then
            kill -STOP "$pid"
            stopped[$pid]=yes found=yes
        fi
    done
done
for pid in "${!stopped[@]}"; do kill -KILL "$pid"; done
# Locks are released only once their holders have gone.
for pid in "${!stopped[@]}"; do
    while read -r _ _ state _ <"/proc/$pid/stat" && [ "$state" != Z ] && [ "$SECONDS" -lt 5 ]; do sleep 0.01; done
done
exit 0
