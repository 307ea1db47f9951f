/* Lists that the linker gathers, so that a command, a key or a format is one file and no more. */
#pragma once

#define REGISTER(kind, object)                          \
    static const struct kind *const registered_##object \
        __attribute__((used, section("registry_" #kind))) = &(object)

#define DECLARE_REGISTRY(kind)                                                       \
    extern const struct kind *const __start_registry_##kind[] __attribute__((weak)); \
    extern const struct kind *const __stop_registry_##kind[] __attribute__((weak))

#define REGISTRY_SIZE(kind) ((size_t)(__stop_registry_##kind - __start_registry_##kind))
#define REGISTRY_AT(kind, index) (__start_registry_##kind[index])
