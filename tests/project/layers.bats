#!/usr/bin/env bats
# The check of the layers, on a tree that breaks them.
# shellcheck source=../lib/common.bash
source "$BATS_TEST_DIRNAME/../lib/common.bash"

@test "an include against the layers, a second user of libpfm4 or yajl, and an unknown folder are named" {
    mkdir -p docs shim/core tools/{records,stray}
    cp "$ROOT/docs/architecture.md" docs
    printf '#include "core/base/text.h"\n#include "records/model.h"\n' >tools/records/good.c
    "$ROOT/scripts/lint/layers"

    echo '#include "render/json.h"' >tools/records/upward.c
    printf '#include "process/process.h"\n#include <perfmon/pfmlib_perf_event.h>\n' >shim/core/outward.c
    echo '#include <yajl/yajl_tree.h>' >tools/records/parser.c
    touch tools/stray/file.c
    run -1 "$ROOT/scripts/lint/layers"
    assert_contains "$output" "tools/records/upward.c may not include render/json.h"
    assert_contains "$output" "shim/core/outward.c may not include process/process.h"
    assert_contains "$output" "shim/core/outward.c may not use pfmlib_perf_event.h"
    assert_contains "$output" "tools/records/parser.c may not use yajl"
    assert_contains "$output" "tools/stray/file.c is in no layer"
}

@test "modules that include each other through a third are named" {
    mkdir -p shim/room
    printf '#include "room/a.h"\n#include "room/b.h"\n' >shim/room/a.c
    echo '#include "room/c.h"' >shim/room/b.h
    "$ROOT/scripts/lint/cycles" shim

    echo '#include "room/a.h"' >shim/room/c.c
    run -1 "$ROOT/scripts/lint/cycles" shim
    assert_contains "$output" "room/a"
    assert_contains "$output" "room/b"
    assert_contains "$output" "room/c"
}
