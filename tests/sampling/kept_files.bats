#!/usr/bin/env bats
# Code whose files are private to its process, or gone when the run ends.
# shellcheck disable=SC2016
# shellcheck source=../lib/sampling.bash
source "$BATS_TEST_DIRNAME/../lib/sampling.bash"

# `run` must see a program while it lives, also on a loaded machine.
WORK_MS=200

need_namespaces() {
    unshare --map-root-user --mount --pid --fork true || skip "user namespaces are not allowed here"
}

# in_container SCRIPT: with pids and a /tmp of its own, which is also the working directory. The
# programs, the shim and the records may lie below our /tmp, so they are brought along.
in_container() {
    need_namespaces
    sampled unshare --map-root-user --mount --pid --fork --mount-proc sh -ec '
        exec 3<"$1" 4<"$2"
        mount -t tmpfs none /tmp
        mkdir -p "$1" "$2"
        mount -c --bind /proc/self/fd/3 "$1"
        mount -c --bind /proc/self/fd/4 "$2"
        cd /tmp
        eval "$3"' sh "$BUILD" "$PWD" "$1"
}

# In a user namespace, even root may not follow /proc/PID/map_files.
sampled_without_privileges() {
    need_namespaces
    unshare --map-root-user pretally run -q --sample=cpu-clock:u "$@"
}

@test "a program that is deleted or rebuilt before the run ends has its names and lines" {
    for id in sha1 none; do
        for name in deleted overwritten last; do
            cc -g -D_GNU_SOURCE -Dfirst=$name -Wl,--build-id=$id -pthread -o $name \
                "$ROOT/tests/programs/hot.c" -ldl
        done
        sampled sh -c 'mv deleted hot; ./hot $0; rm hot
            cp overwritten hot; ./hot $0; cp last hot; ./hot $0' first=$WORK_MS
        assert_equal "$(hot symbol)" "deleted | last | overwritten"
        assert_equal "$(hot line)" "$(line_with "the first line" hot.c)"
        assert_silent notes_of "no names"
    done
}

@test "a program that only a container can see has its names and lines" {
    in_container "cp '$PROGRAMS/hot' private && ./private first=$WORK_MS"
    assert_equal "$(hot symbol,line)" "first $(line_with "the first line" hot.c)"
}

@test "a library that is deleted once it is loaded has its exported names, and its callers" {
    cp "$PROGRAMS/libhot.so" .
    sampled_without_privileges --stacks -- "$PROGRAMS/vanishing" deleted ./libhot.so
    assert_equal "$(hot symbol)" in_library
    assert_contains "$(hot stack)" ";main;in_library"
}

@test "a library that is loaded from a memfd has its lines" {
    cp "$PROGRAMS/libhot.so" .
    sampled_without_privileges -- "$PROGRAMS/vanishing" memfd ./libhot.so
    assert_contains "$(hot symbol,line)" "in_library libhot.c:"
}

@test "a jitdump and a perf map are read though the command deletes them" {
    for interface in jitdump map; do
        sampled sh -c '"$@" & wait; rm -f jit-$!.dump /tmp/perf-$!.map' sh \
            "$PROGRAMS/tiny_jit" $interface load=early run=$WORK_MS slot=1 load=late run=40
        assert_equal "$(hot symbol)" "early | late"
    done
}

@test "the jitdump and the perf map of a container are read, also when it shares a pid" {
    for interface in jitdump map; do
        in_container "for name in one other; do
            unshare --mount --pid --fork sh -c 'mkdir \$1 && cd \$1 && shift && exec \"\$@\"' sh \
                \$name '$PROGRAMS/tiny_jit' $interface load=\$name run=$WORK_MS
            rm -rf \$name perf-1.map
        done"
        assert_equal "$(hot symbol)" "one | other"
    done
}
