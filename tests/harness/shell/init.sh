#!/bin/bash
# Process 1 of a host. Usage: init.sh FOLDER memory|disk NAME [SOURCE TARGET]...
set -eu
umask 022
[ $$ = 1 ]
state=$1/state
mkdir "$state"
# The size is only a limit. It is large so that checks for room pass.
[ "$2" = disk ] || mount -t tmpfs -o size=64g,mode=755 tmpfs "$state"
echo "$3" >/proc/sys/kernel/hostname
shift 3

cd "$state"
fresh=(usr/local root home opt run tmp var/tmp var/log)
mkdir -p upper work top "${fresh[@]/#/fresh/}"
mount -t overlay -o "lowerdir=/,upperdir=$state/upper,workdir=$state/work" overlay top
for folder in "${fresh[@]}"; do mount --bind "fresh/$folder" "top/$folder"; done
cd top
mkdir -p usr/local/{bin,sbin,lib,share} run/{sshd,lock,old}
chmod 700 root

mount -t proc proc proc
mount --bind -o ro /sys sys
mount -t tmpfs -o mode=755 tmpfs dev
cp -a /dev/{null,zero,full,random,urandom,tty,fd,stdin,stdout,stderr} dev/
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
ln -s pts/ptmx dev/ptmx
chmod 1777 tmp var/tmp run/lock dev/shm

while [ $# -gt 0 ]; do
    mkdir -p ".$2"
    mount --bind -o ro "$1" ".$2"
    shift 2
done

pivot_root . run/old
cd /
umount --lazy /run/old
echo mounted

read -r _
/usr/sbin/sshd -f /etc/ssh/sshd_config -E /var/log/sshd.log </dev/null >/dev/null
# The end of input means that the owner is gone. Leaving then ends every process of the host.
read -r _ || true
