#!/usr/bin/env bats
# 2 sockets x 2 clusters x 2 cores and two nodes, where CPU N takes 200 x (N + 1) faults.
# shellcheck source=../lib/guest.bash
source "$BATS_TEST_DIRNAME/../lib/guest.bash"
# shellcheck source=../lib/stat.bash
source "$BATS_TEST_DIRNAME/../lib/stat.bash"

setup_file() {
    guest_run "$BATS_FILE_TMPDIR/out" --program tour --with pretally --inexact -- \
        -smp 8,sockets=2,clusters=2,cores=2,threads=1 \
        -object memory-backend-ram,id=m0,size=256M -numa node,memdev=m0,cpus=0-3 \
        -object memory-backend-ram,id=m1,size=256M -numa node,memdev=m1,cpus=4-7 <<'END'
export PRETALLY_EVENTS=page-faults
as_user 'pretally stat -x, -- true' 2>forbidden
echo 2 >/proc/sys/kernel/perf_event_paranoid
as_user "LD_PRELOAD=$SHIM PRETALLY_SPLIT=cpu PRETALLY_DIR=all tour 200"
as_user 'pretally stat -x, --per-cluster -o cluster.csv -- tour 200'
as_user 'pretally stat -x, -e faults,faults:u,software/config=2/,ref-cycles,cs -- true' 2>total-user.csv
as_user 'pretally stat -a -- true' 2>refused || echo "status $?" >>refused
pretally stat -a -C 1-4 -j --per-socket -o socket.json -- tour 200
cycles=$(for n in $(seq 2 8); do printf "r%0${n}d,r%0${n}d:uk,r%0${n}d:ukh," 11 11 11; done)
pretally stat -a -x, -o total.csv -e "$cycles" -- sleep 0.5
preloaded PRETALLY_SPLIT=cpu PRETALLY_DIR=crowded PRETALLY_EVENTS="${cycles}task-clock" tour 1000

# A meter for each socket, which really counts faults.
mount -t tmpfs none /sys/bus/event_source/devices
(mkdir -p /sys/bus/event_source/devices/power/events && cd /sys/bus/event_source/devices/power &&
    echo 1 >type && echo 0,4 >cpumask && echo config=2 >events/energy &&
    echo 5e-3 >events/energy.scale && echo Joules >events/energy.unit)
mkdir meter
pretally stat -x, -e power/energy/,r11 -a --per-socket -o meter/socket.csv -- tour 200
pretally stat -A -e energy -o meter/cpu.txt -- tour 200
pretally stat -C 1-3 -e energy -- true 2>meter/refused || true
umount /sys/bus/event_source/devices

echo 0-255 >/tmp/online
mount -o bind /tmp/online /sys/devices/system/cpu/online
for limit in 8200 8199; do
    (ulimit -n $limit && ulimit -Sn 1024 && preloaded PRETALLY_SPLIT=cpu PRETALLY_DIR=limit-$limit \
        PRETALLY_EVENTS=page-faults,r1,r2,r3,r4,r5,r6,r7 tour 200)
done
umount /sys/devices/system/cpu/online

echo 0 >/sys/devices/system/cpu/cpu2/online
preloaded PRETALLY_SPLIT=cpu PRETALLY_DIR=offline tour 200
END
}

setup() {
    common_setup
    cd "$BATS_FILE_TMPDIR/out" || return
}

# shares KEY [FOLDER]: each row's label, its number of CPUs, and its faults in units of 200.
shares() {
    report_value "[.rows[] | \"\(.key.${1%=*}):\(.key.cpus // 1):\($FAULTS / 200 | floor)\"] | join(\" \")" \
        --by "$1" "${2:-all}"
}

@test "an ordinary user's program gets the right share at every level" {
    assert_equal "$(shares cpu)" "0:1:1 1:1:2 2:1:3 3:1:4 4:1:5 5:1:6 6:1:7 7:1:8"
    assert_equal "$(shares core)" "S0-D0-C0:1:1 S0-D0-C1:1:2 S0-D0-C2:1:3 S0-D0-C3:1:4 \
S1-D0-C0:1:5 S1-D0-C1:1:6 S1-D0-C2:1:7 S1-D0-C3:1:8"
    assert_equal "$(shares cluster)" "S0-D0-CLS0:2:3 S0-D0-CLS1:2:7 S1-D0-CLS0:2:11 S1-D0-CLS1:2:15"
    # Only some kernels see a second level in QEMU.
    assert_equal "$(shares cache=L1)" "S0-D0-L1-ID0:1:1 S0-D0-L1-ID1:1:2 S0-D0-L1-ID2:1:3 \
S0-D0-L1-ID3:1:4 S1-D0-L1-ID4:1:5 S1-D0-L1-ID5:1:6 S1-D0-L1-ID6:1:7 S1-D0-L1-ID7:1:8"
    assert_equal "$(shares die)" "S0-D0:4:10 S1-D0:4:26"
    assert_equal "$(shares socket)" "S0:4:10 S1:4:26"
    assert_equal "$(shares node)" "N0:4:10 N1:4:26"
}

@test "the shares add up to the unsplit total, and nothing is scaled" {
    assert_between "$(event_total page-faults all)" 7200 7230
    assert_equal "$(report_value "[.rows[] | $FAULTS] | add" --by cluster all)" \
        "$(event_total page-faults all)"
    assert_equal "$(report_value '[.rows[].events[].status] | unique' -A all)" '["counted"]'
}

@test "an offline CPU is in no count" {
    assert_equal "$(shares cluster offline)" \
        "S0-D0-CLS0:2:3 S0-D0-CLS1:1:4 S1-D0-CLS0:2:11 S1-D0-CLS1:2:15"
}

@test "stat gives an ordinary user the clusters, and explains what takes privileges" {
    assert_equal "$(perf_value "map([.cluster, ($VALUE / 200 | floor)]) | flatten | join(\" \")" \
        cluster.csv)" "S0-D0-CLS0 3 S0-D0-CLS1 7 S1-D0-CLS0 11 S1-D0-CLS1 15"
    assert_contains "$(<refused)" perf_event_paranoid
    assert_contains "$(<refused)" "status 2"
    assert_contains "$(<forbidden)" "<not counted>,,page-faults"
    assert_contains "$(<forbidden)" perf_event_paranoid
}

@test "an ordinary user's events have perf's names, and no false 0" {
    assert_equal "$(perf_value 'map(.event) | join(" ")' total-user.csv)" \
        "faults:u faults:u software/config=2/u ref-cycles:u cs:u"
    assert_equal "$(perf_value "[.[0] == .[1], (.[2] | $VALUE > 0), .[3:][][\"counter-value\"]]" \
        total-user.csv)" '[true,true,"<not supported>","<not counted>"]'
}

@test "stat -C leaves the other CPUs out of their sockets" {
    assert_equal "$(perf_value "map([.socket, .[\"aggregate-number\"], ($VALUE / 200 | floor)])" \
        socket.json)" '[["S0","3",9],["S1","1",5]]'
}

# The emulated cycle counter goes at 1 GHz, so a count above its running time has been scaled.
@test "stat -a scales each CPU's multiplexed counts" {
    assert_equal "$(perf_value 'map(.["pcnt-running"] | tonumber) | add / length < 50' total.csv)" true
    assert_equal "$(perf_value "(map($VALUE) | add) / (map(.[\"event-runtime\"] | tonumber) | add)
        | . > 1.3 and . < 4" total.csv)" true
}

@test "a split by CPU is still scaled for real multiplexing, and adds up" {
    local cycles='[.events | to_entries[] | select(.key | startswith("r")).value]'
    assert_equal "$(report_value ".total | $cycles | map(.status) | unique" -A crowded)" '["scaled"]'
    assert_equal "$(report_value "[.rows[] | $cycles | map(.value // 0)] | transpose | map(add)" \
        --by cluster crowded)" "$(report_value ".total | $cycles | map(.value)" crowded)"
    # Unscaled, they would be a third of the clock; scaled for the other CPUs too, eight times it.
    assert_equal "$(report_value ".total | ($cycles | map(.value) | add / length)
        / .events[\"task-clock\"].value | . > 0.5 and . < 2" -A crowded)" true
}

@test "stat counts a socket's own PMU once, in its unit, and without being told -a" {
    assert_equal "$(perf_value 'map([.socket, .["aggregate-number"], .unit] | join(" "))' \
        meter/socket.csv)" '["S0 1 Joules","S0 4 ","S1 1 Joules","S1 4 "]'
    assert_equal "$(perf_value "map([.cpu, .event, $VALUE])" meter/cpu.txt)" \
        '[["CPU0","energy [power]",1],["CPU4","energy [power]",5]]'
    assert_contains "$(<meter/refused)" "only on CPUs 0,4"
}

@test "eight events on 256 CPUs take a hard limit of 8,200; below it, counts stay whole" {
    assert_equal "$(shares cpu limit-8200)" "$(shares cpu)"
    assert_between "$(event_total page-faults limit-8199)" 7200 7230
    run -2 pretally report --by cpu limit-8199
    assert_contains "$output" "2050 descriptors"
}
