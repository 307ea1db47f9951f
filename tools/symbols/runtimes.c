#include "symbols/runtimes.h"

#include "core/base/files.h"

#include <glib.h>

/* One that is built on another, or that merely links it, comes before it. */
static const struct runtime runtimes[] = {
    {"Java", "pass -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit", {"libjvm.so"}},
    {".NET", "set DOTNET_PerfMapEnabled=1", {"libcoreclr.so", "libclrjit.so"}},
    {"Julia", "set ENABLE_JITPROFILING=1", {"libjulia*.so*"}},
    {"node", "pass --perf-prof", {"node", "nodejs", "libnode.so*"}},
    {"Deno", "pass --v8-flags=--perf-prof", {"deno"}},
    {"Chromium", "pass --js-flags=--perf-prof", {"chrome", "chromium", "electron"}},
    {"numba", "set NUMBA_ENABLE_PROFILING=1", {"libllvmlite.so"}},
    {"Mono", "pass --jitmap", {"mono", "mono-sgen", "libmonosgen-*"}},
    {"Erlang", "pass +JPperf true", {"beam.smp"}},
    {"Ruby", "pass --yjit-perf", {"ruby", "libruby*.so*"}},
    {"LuaJIT", "build it with -DLUAJIT_USE_PERFTOOLS", {"luajit*", "libluajit*.so*"}},
    {"PostgreSQL", "set jit_profiling_support = on", {"llvmjit.so"}},
    {"Wasmtime", "pass --profile=jitdump", {"wasmtime"}},
    {"QEMU", "pass -perfmap, in version 8 or later", {"qemu-*"}},
    {"lli", "pass -jit-kind=mcjit", {"lli", "lli-*"}},
    {"LLVM", "have the program register a perf or Intel JITEventListener", {"libLLVM*.so*"}},
};

const struct runtime *runtime_after_mapping(const struct runtime *before, const char *path)
{
    const struct runtime *end = before ? before : runtimes + G_N_ELEMENTS(runtimes);
    for (const struct runtime *runtime = runtimes; runtime < end; runtime++)
        for (const char *const *file = runtime->files; *file; file++)
            if (path_base_name(path)[0] == **file &&
                g_pattern_match_simple(*file, path_base_name(path)))
                return runtime;
    return before;
}

const struct runtime *runtime_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
        if (g_strcmp0(runtimes[i].name, name) == 0)
            return &runtimes[i];
    return NULL;
}
