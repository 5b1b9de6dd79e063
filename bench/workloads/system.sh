#!/bin/sh
# Repeats one job in BusyBox's shell, and prints each round's start, end and checksum. Usage: system.sh JOB ROUNDS
# qemu can't exec a MIPS program, so the jobs keep to applets that the shell runs in a fork of itself.

forks() {
    i=0
    while [ $((i += 1)) -le 200 ]; do
        (:)
    done
    echo $i
}

pipe() { dd if=/dev/zero bs=64k count=4096 status=none | dd of=/dev/null bs=64k status=none && echo moved; }

file() {
    dd if=/dev/zero of=data bs=64k count=2048 status=none && dd if=data of=/dev/null bs=64k status=none &&
        rm data && echo moved
}

script() {
    for n in $(seq 40); do
        name=$(basename "/some/folder/file$n.txt" .txt)
        seq "$n" 7 2000 | awk '{ print $1 % 97, $1 }' | sort -n | cut -d ' ' -f 2 | head -n 50 >"$name"
        while read -r value; do
            case $value in *5) sum=$((sum + value)) ;; *) text=${text#?}${value%?} ;; esac
        done <"$name"
        rm "$name"
    done
    echo "$sum$text" | md5sum | cut -c 1-8
}

for _ in $(seq "$2"); do
    # shellcheck disable=SC3028 # BusyBox has it.
    start=$EPOCHREALTIME result=$($1) end=$EPOCHREALTIME
    echo "$start $end $result"
done
