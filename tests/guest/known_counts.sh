#!/bin/sh
# Records work of known size, in the guest or on this machine's own PMU. known_counts.bash checks it.
# Each pair of folders differs by the loop alone: even their names are as long.
record() {
    folder=$1
    shift
    env LD_PRELOAD="$SHIM" PRETALLY_EVENTS=instructions:u,cycles:u PRETALLY_DIR="$folder" "$@"
}

for kind in alone threads fork exec; do
    record $kind-1 instructions 1000000 $kind
    record $kind-3 instructions 3000000 $kind
done
record nothing instructions
