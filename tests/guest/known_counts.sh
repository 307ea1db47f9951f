#!/bin/sh
# Records work of known size, in the guest or on this machine's own PMU. known_counts.bash checks it.
# usage: known_counts.sh CROWD LONG_LOOP, with $SHIM set, and instructions, perf and pretally at hand

# record FOLDER EVENTS COMMAND...
record() {
    folder=$1 events=$2
    shift 2
    env LD_PRELOAD="$SHIM" PRETALLY_EVENTS="$events" PRETALLY_DIR="$folder" "$@"
}

# Each pair of folders differs by the loop alone: even their names are as long.
for size in 1 3; do
    for kind in alone threads fork exec; do
        record $kind-$size instructions:u,cycles:u instructions ${size}000000 $kind
    done
    record signal-$size instructions:u,cycles:u instructions ${size}000000 signal || test $? = 143
    record group-$size '{instructions,cycles}:u' instructions ${size}000000
    perf stat --no-scale -x, -o perf-$size -e instructions:u instructions ${size}000000
done
record nothing instructions:u,cycles:u instructions

crowd=$(seq -s, "$1" | sed 's|[0-9][0-9]*|instructions/name=copy&/u|g')
record crowd-long "$crowd" instructions "$2"
record crowd-short "$crowd" instructions

record long instructions:u instructions 200000000
pretally stat -x, -o stat-long -e instructions:u instructions 200000000
perf stat --no-scale -x, -o perf-long -e instructions:u instructions 200000000
