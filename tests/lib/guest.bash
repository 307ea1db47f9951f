# Boots an arm64 guest under QEMU's emulation, whose kernel has a real PMU driver.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

GUEST=$BUILD/guest

# guest_run FOLDER [OPTION]... [-- QEMU_ARGUMENT...] <SCRIPT
#
# Runs the script as root under busybox's `sh -e`, and copies what it leaves in its working folder
# into FOLDER, with its output as job.log. Fails if the script does. A boot takes seconds: do it
# once, in setup_file.
#
#   --program NAME     tests/programs/NAME.c, on the PATH; the host's copy is $GUEST/programs/NAME
#   --with TOOL        pretally or perf, on the PATH
#   --file FILE:PLACE  any file, at an absolute path
#   --inexact          no -icount: faster on several CPUs, but instructions cannot be counted
#
# QEMU's arguments come last, so that they replace the defaults: one cortex-a57, and 512 MiB.
# The script can use $SHIM, `preloaded [NAME=value]... COMMAND` and `as_user 'COMMAND LINE'`.
# busybox is static, so the shim never loads into it.
guest_run() {
    local folder=$1 work parts=("$GUEST/base.cpio") programs=() clock=(-icount "shift=1,sleep=off")
    shift
    work=$(mktemp -d "$BATS_FILE_TMPDIR/guest.XXXXXX")
    mkdir -p "$folder" "$work/tree/usr/bin"
    { guest_prelude && cat; } >"$work/tree/job"
    while (($# > 0)); do
        case $1 in
        --program) programs+=("$GUEST/programs/$2") && shift ;;
        --with) parts+=("$GUEST/$2.cpio") && shift ;;
        --file) install -D "${2%:*}" "$work/tree${2##*:}" && shift ;;
        --inexact) clock=() ;;
        --) shift && break ;;
        *) fail "guest_run: unknown option $1" || return ;;
        esac
        shift
    done

    guest_make "${parts[@]}" "${programs[@]}" || return
    ((${#programs[@]} == 0)) || cp "${programs[@]}" "$work/tree/usr/bin"
    chmod -R a+rX "$work/tree"
    (cd "$work/tree" && find . | cpio --quiet -o -H newc -R 0:0) |
        cat "${parts[@]}" - >"$work/initrd"
    timeout 400 qemu-system-aarch64 -M virt -accel tcg -cpu cortex-a57 -m 512 "${clock[@]}" \
        -nodefaults -nic none -display none -no-reboot -serial "file:$work/console" \
        -kernel "$GUEST/root/vmlinuz" -initrd "$work/initrd" \
        -append "console=ttyAMA0 quiet loglevel=1 panic=-1 cryptomgr.notests" "$@" </dev/null || true
    rm "$work/initrd"
    guest_collect "$work/console" "$folder"
}

guest_prelude() {
    cat <<'END'
export SHIM=/usr/lib/libpretally.so
preloaded() { env LD_PRELOAD="$SHIM" "$@"; }
as_user() { su -m user -c "$1"; }
END
}

# Suites run side by side, and share the build folder. make knows it by the name that it was given.
guest_make() {
    mkdir -p "$GUEST"
    flock "$GUEST/lock" make -s -C "$ROOT" O="${BUILD#"$ROOT"/}" "${@#"$ROOT"/}"
}

guest_collect() {
    grep -q '^@end' "$1" || fail "the guest did not finish: $(tail -n 30 "$1")" || return
    tr -d '\r' <"$1" | sed -n '/^@begin$/,/^@end$/{/^@/!p}' | base64 -d |
        tar -xzm --no-same-owner --no-same-permissions -C "$2"
    [[ $(<"$2/job.status") == 0 ]] || fail "the guest's script failed: $(<"$2/job.log")"
}
