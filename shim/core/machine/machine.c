#include "core/machine/machine.h"

#include "core/base/files.h"
#include "core/base/optional_symbol.h"
#include "core/base/sys.h"

#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <sys/platform/x86.h>

/* Since glibc 2.33. */
OPTIONAL_SYMBOL(__x86_get_cpuid_feature_leaf);

/* In a virtual machine each cpuid traps to the host, and glibc has asked for this one already. */
static unsigned read_signature(void)
{
    if (__x86_get_cpuid_feature_leaf)
        return __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0];
    unsigned words[4];
    __cpuid(1, words[0], words[1], words[2], words[3]);
    return words[0];
}

/* Clouds give many generations one brand string, so the family and model follow it. */
static void add_cpu_model(struct text *model)
{
    unsigned brand[13] = {0};
    const char *name = (const char *)brand;
    for (size_t i = 0; i < 3 && strlen(name) == 16 * i; i++)
        __cpuid(0x80000002 + (unsigned)i, brand[4 * i], brand[4 * i + 1], brand[4 * i + 2],
                brand[4 * i + 3]);
    text_add_span(model, span_trim(span_of(name)));

    unsigned signature = read_signature();
    text_add(model, " (");
    text_add_decimal(model, (signature >> 8 & 0xF) + (signature >> 20 & 0xFF));
    text_add_char(model, '/');
    text_add_decimal(model, (signature >> 4 & 0xF) | (signature >> 12 & 0xF0));
    text_add_char(model, ')');
}
#else
static void add_cpu_model(struct text *model)
{
    TEXT_ON_STACK(midr, 32);
    text_add(model, "arm64");
    if (file_read(&midr, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") == 0)
        text_add_all(model, " MIDR ", midr.data);
}
#endif

static uint64_t fingerprint_of(const struct utsname *system, const char *cpu_model)
{
    TEXT_ON_STACK(all, 320);
    text_add_all(&all, system->nodename, system->release, system->version, cpu_model);
    return span_hash(span_of(all.data));
}

void machine_recognise(struct machine *machine, const char *cpu_model, uint64_t fingerprint)
{
    struct utsname system = {0};
    sys_call(SYS_uname, &system);
    struct text host = text_over(machine->host, sizeof machine->host);
    text_add(&host, system.nodename);
    struct text model = text_over(machine->cpu_model, sizeof machine->cpu_model);
    if (cpu_model && fingerprint_of(&system, cpu_model) == fingerprint)
        text_add(&model, cpu_model);
    else
        add_cpu_model(&model);
    machine->fingerprint = fingerprint_of(&system, machine->cpu_model);
}

void machine_identify(struct machine *machine)
{
    machine_recognise(machine, NULL, 0);
}

uint64_t machine_new_id(void)
{
    uint64_t id = 0;
    /* Early in boot, and under some seccomp filters, there are no random bytes. */
    if (sys_call(SYS_getrandom, &id, sizeof id, GRND_NONBLOCK) != sizeof id) {
        uint64_t seed[] = {sys_clock_us(CLOCK_REALTIME), (uint64_t)sys_getpid(), (uintptr_t)&id};
        id = span_hash((struct span){(const char *)seed, sizeof seed});
    }
    return id ? id : 1;
}
