# shellcheck shell=dash
# The guest's half of counters.bats.
sh -e /known_counts.sh 12 200000000

# count FOLDER EVENTS [ARGUMENT]...
count() {
    preloaded PRETALLY_DIR="$1" PRETALLY_EVENTS="$2" instructions "$3" "${4-}"
}

count_as_user() {
    as_user "LD_PRELOAD=$SHIM PRETALLY_DIR=$1 PRETALLY_EVENTS=$2 instructions 2000000"
}

doctor_as_user() {
    as_user "pretally doctor -o /tmp $*; echo status \$?"
}

native=INST_RETIRED:u,r8:u,armv8_pmuv3/event=8,long=0/u,armv8_pmuv3/inst_retired/u
for size in 1 3; do
    count bare-$size $native,arm_ac57::CPU_CYCLES:u ${size}000000 exec
    pretally run -q -o run-$size -e $native,arm_ac57::CPU_CYCLES:u instructions ${size}000000 exec
done
for turn in 1 2 3 4 5 6; do
    count again-$turn instructions:u 1000 exec
done
count unimplemented L1D_CACHE_REFILL,r3 1000
count mixed-levels instructions:u,cycles 1000

seven=$(seq -s, 7 | sed 's|[0-9]|instructions/name=copy&/u|g')
count pinned "$seven,instructions:uD" 20000000
count all-pinned "$(echo "$seven" | sed 's|/u|/uD|g')" 20000000
count large-group "{$seven}" 20000000
count weak-group "{$seven}:W" 20000000
count two-groups "{instructions,cycles}:u,{instructions,r8}:u,$seven" 100000000
cp /usr/bin/rust_harness /tmp/demo-0123456789abcdef
preloaded PRETALLY_DIR=rust-tests PRETALLY_EVENTS="${seven%,*,*}" /tmp/demo-0123456789abcdef
pretally stat -x, -o stat-groups -e '{cycles,instructions},{cycles,r8}' instructions 1000
pretally doctor -e "$seven,r3" >doctor-crowd

# Newer kernels have it on, and doctor would name it.
sysctl -qw kernel.nmi_watchdog=0 2>/dev/null || true
for level in 3 -1 0 1 2; do
    echo $level >/proc/sys/kernel/perf_event_paranoid
    count_as_user paranoid$level page-faults,cs,instructions,INST_RETIRED,cycles:k
    [ $level -lt 1 ] || doctor_as_user -e ipc >doctor$level
done
pretally list >list-text
pretally list --format json >list-root
as_user 'pretally list --format json' >list-user

count no-tracefs sched:sched_switch 0
mount -t tracefs tracefs /sys/kernel/tracing
count tracepoints 'sched:sched_process_fork,task:task_newtas?' 0 threads
count_as_user closed-tracefs sched:sched_switch
pretally list 'sched:*' >list-tracepoints
pretally env -e sched:sched_swich 2>mistyped-tracepoint || test $? = 2

cp /usr/bin/instructions /tmp/setuid
chmod 4755 /tmp/setuid
doctor_as_user /tmp/setuid >doctor-setuid

# This kernel has no NMI watchdog to turn on.
echo 1 >/tmp/watchdog
mount --bind /tmp/watchdog /proc/sys/kernel/nmi_watchdog
pretally doctor >doctor-watchdog

rm /usr/lib/aarch64-linux-gnu/libpfm.so.4
count no-libpfm instructions:u,r8:u,L1D_CACHE 0
pretally doctor >doctor-no-libpfm
