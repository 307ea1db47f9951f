#include "core/events/event_native.h"

#include "core/base/optional_symbol.h"
#include "core/base/spelling.h"
#include "core/events/event_generic.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

/* Before glibc 2.34 they are in libdl. musl has no dlmopen, and could not load the system's libpfm4
 * anyway. */
OPTIONAL_SYMBOL(dlmopen);
OPTIONAL_SYMBOL(dlsym);
OPTIONAL_SYMBOL(dlerror);

static struct {
    bool tried;
    bool ready;
    __typeof__(pfm_get_os_event_encoding) *encode;
    __typeof__(pfm_strerror) *describe_error;
    __typeof__(pfm_get_pmu_info) *pmu_info;
    __typeof__(pfm_get_event_info) *event_info;
    __typeof__(pfm_get_event_attr_info) *attribute_info;
    __typeof__(pfm_get_event_next) *next_event;
    __typeof__(pfm_find_event) *find_event;
} pfm;

/* A namespace of its own keeps it from a host that uses libpfm4 too; and a plain dlopen() from
 * our constructor would initialise the host's libc with an empty environment. */
bool event_native_load(void)
{
    if (pfm.tried || !dlmopen)
        return pfm.ready;
    pfm.tried = true;
    void *library = dlmopen(LM_ID_NEWLM, "libpfm.so.4", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        dlerror();
        return false;
    }
    __typeof__(pfm_initialize) *initialize = dlsym(library, "pfm_initialize");
    pfm.encode = dlsym(library, "pfm_get_os_event_encoding");
    pfm.describe_error = dlsym(library, "pfm_strerror");
    pfm.pmu_info = dlsym(library, "pfm_get_pmu_info");
    pfm.event_info = dlsym(library, "pfm_get_event_info");
    pfm.attribute_info = dlsym(library, "pfm_get_event_attr_info");
    pfm.next_event = dlsym(library, "pfm_get_event_next");
    pfm.find_event = dlsym(library, "pfm_find_event");
    pfm.ready = initialize && initialize() == PFM_SUCCESS;
    return pfm.ready;
}

bool event_native_lacks_libdl(void)
{
    return !dlsym;
}

static void visit_event(const char *pmu, int index,
                        void (*visit)(const struct native_event *event, void *context),
                        void *context)
{
    pfm_event_info_t info = {.size = sizeof info};
    if (pfm.event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS)
        return;
    visit(&(struct native_event){pmu, info.name, NULL, info.desc}, context);
    for (int i = 0; i < info.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm.attribute_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK)
            visit(&(struct native_event){pmu, info.name, mask.name, mask.desc}, context);
    }
}

static void offer_mask(const struct native_event *event, void *spelling)
{
    if (!event->mask)
        return;
    TEXT_ON_STACK(name, SPELLING_LONGEST_WORD + 1);
    text_add_all(&name, event->name, ":", event->mask);
    spelling_offer(spelling, span_of(name.data));
}

/* In "pmu::EVENT:MASK" and "EVENT.MASK", what precedes the masks. */
static void explain(const char *name, int result, struct text *why)
{
    const char *after_pmu = strstr(name, "::");
    const char *event = after_pmu ? after_pmu + 2 : name;
    TEXT_ON_STACK(bare, EVENT_LONGEST_NAME + 1);
    text_add_bytes(&bare, name, (size_t)(event - name) + strcspn(event, ":."));
    TEXT_ON_STACK(with_colons, EVENT_LONGEST_NAME + 1);
    for (const char *letter = event; *letter; letter++)
        text_add_char(&with_colons, *letter == '.' ? ':' : *letter);
    struct spelling spelling = {.typed = span_of(with_colons.data)};
    visit_event(NULL, pfm.find_event(bare.data), offer_mask, &spelling);
    if (result == PFM_ERR_UMASK) {
        text_add_all(why, "it needs a mask, as in '", spelling.nearest, "'");
        return;
    }
    text_add(why, result == PFM_ERR_ATTR ? "unknown mask or modifier" : pfm.describe_error(result));
    if (spelling_is_a_slip(&spelling))
        spelling_suggest(&spelling, why);
    else
        text_add_all(why, "; `pretally list ", bare.data, "` shows its masks");
}

static int encode(const char *name, struct event_code *code)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
    int result = pfm.encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request);
    if (result != PFM_SUCCESS)
        return result;
    code->type = attr.type;
    code->config[0] = attr.config;
    code->config[1] = attr.config1;
    code->config[2] = attr.config2;
    /* libpfm4 leaves guests out unasked, which some PMUs refuse. */
    bool host_only = attr.exclude_guest && strstr(name, ":mh");
    bool has_levels = attr.exclude_user || attr.exclude_kernel;
    code->flags =
        (has_levels ? EVENT_LEVELS_CHOSEN | EVENT_NO_HYPERVISOR : 0) |
        (attr.exclude_user ? EVENT_NO_USER : 0) | (attr.exclude_kernel ? EVENT_NO_KERNEL : 0) |
        (attr.exclude_host ? EVENT_NO_HOST : 0) |
        (host_only ? EVENT_NO_GUEST | EVENT_GUESTS_CHOSEN : 0) | (attr.pinned ? EVENT_PINNED : 0) |
        (attr.exclusive ? EVENT_EXCLUSIVE : 0) | (attr.precise_ip ? EVENT_PRECISE : 0) |
        (attr.type == PERF_TYPE_TRACEPOINT ? EVENT_KERNEL_ONLY : 0);
    return result;
}

/* Newer releases look for an Arm core's PMU under names that not every kernel gives it. The number
 * alone serves as well, but cannot carry a modifier. */
static bool encode_as_arm_number(const char *name, struct event_code *code)
{
    enum { ARM_EVENT_BITS = 0xFFFF };
    uint64_t number;
    pfm_pmu_encode_arg_t request = {.codes = &number, .size = sizeof request, .count = 1};
    pfm_event_info_t event = {.size = sizeof event};
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    if (strchr(name, '=') || pfm.encode(name, PFM_PLM3, PFM_OS_NONE, &request) != PFM_SUCCESS ||
        pfm.event_info(request.idx, PFM_OS_NONE, &event) != PFM_SUCCESS ||
        pfm.pmu_info(event.pmu, &pmu) != PFM_SUCCESS || pmu.type != PFM_PMU_TYPE_CORE ||
        strncmp(pmu.name, "arm_", strlen("arm_")) != 0)
        return false;
    code->type = PERF_TYPE_RAW;
    code->config[0] = number & ARM_EVENT_BITS;
    code->flags = 0;
    return true;
}

/* A letter may be a mask, as the I of L2_LINES_IN:I is, so libpfm4 sees the whole name first. */
static int encode_with_perf_modifiers(struct span name, struct event_code *code)
{
    TEXT_ON_STACK(whole, EVENT_LONGEST_NAME + 1);
    text_add_span(&whole, name);
    int result = encode(whole.data, code);
    struct span bare = name;
    if (result != PFM_ERR_ATTR && result != PFM_ERR_NOTSUPP)
        return result;
    if (!event_modifiers_take_last(&bare, &(uint16_t){0}))
        return result == PFM_ERR_NOTSUPP && encode_as_arm_number(whole.data, code) ? PFM_SUCCESS
                                                                                   : result;
    result = encode_with_perf_modifiers(bare, code);
    event_modifiers_take_last(&name, &code->flags);
    return result;
}

enum event_problem event_native_encode(const char *name, struct event_code *code, struct text *why)
{
    if (!event_native_load())
        return EVENT_NO_LIBPFM;
    int result = encode_with_perf_modifiers(span_of(name), code);
    if (result == PFM_ERR_NOTSUPP) {
        text_add(why, "libpfm4 finds no PMU for it here");
        return EVENT_NO_SUCH_PMU;
    }
    if (result != PFM_SUCCESS && result != PFM_ERR_NOTFOUND)
        explain(name, result, why);
    return result == PFM_SUCCESS ? EVENT_FINE : EVENT_MISTYPED;
}

/* Up to the library's own last PMU, since it may be newer than its header was. */
static bool next_core_pmu(pfm_pmu_t *id, pfm_pmu_info_t *pmu)
{
    for (int result = PFM_SUCCESS; result != PFM_ERR_INVAL;) {
        *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
        result = pfm.pmu_info(++*id, pmu);
        if (result == PFM_SUCCESS && pmu->is_present && pmu->type == PFM_PMU_TYPE_CORE)
            return true;
    }
    return false;
}

void event_native_each(void (*visit)(const struct native_event *event, void *context),
                       void *context)
{
    pfm_pmu_info_t pmu;
    for (pfm_pmu_t id = PFM_PMU_NONE; event_native_load() && next_core_pmu(&id, &pmu);)
        for (int index = pmu.first_event; index != -1; index = pfm.next_event(index))
            visit_event(pmu.name, index, visit, context);
}

/* Every Intel CPU has the few architectural events, whether libpfm4 knows its model or not. */
const char *event_native_cpu(void)
{
    pfm_pmu_info_t pmu;
    for (pfm_pmu_t id = PFM_PMU_NONE; event_native_load() && next_core_pmu(&id, &pmu);)
        if (id != PFM_PMU_INTEL_X86_ARCH)
            return pmu.desc;
    return NULL;
}
