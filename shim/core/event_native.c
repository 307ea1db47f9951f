#include "core/event_native.h"

#include "core/spelling.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>

/* musl has no dlmopen, and could not load the system's libpfm4 anyway. */
#pragma weak dlmopen

static struct {
    bool tried;
    bool ready;
    __typeof__(pfm_get_os_event_encoding) *encode;
    __typeof__(pfm_strerror) *describe_error;
    __typeof__(pfm_get_pmu_info) *pmu_info;
    __typeof__(pfm_get_event_info) *event_info;
    __typeof__(pfm_get_event_attr_info) *attribute_info;
    __typeof__(pfm_get_event_next) *next_event;
} pfm;

/* A namespace of its own keeps it from a host that uses libpfm4 too; and a plain dlopen() from
 * our constructor would initialise the host's libc with an empty environment. */
static bool load(void)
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
    pfm.ready = initialize && initialize() == PFM_SUCCESS;
    return pfm.ready;
}

struct mask_search {
    struct span event;
    struct spelling spelling;
};

static void offer_mask(const struct native_event *event, void *context)
{
    struct mask_search *search = context;
    if (!event->mask || !span_is_caseless(search->event, event->name))
        return;
    TEXT_ON_STACK(name, SPELLING_LONGEST_WORD + 1);
    text_add_all(&name, event->name, ":", event->mask);
    spelling_offer(&search->spelling, span_of(name.data));
}

enum event_problem event_native_encode(const char *name, struct event_code *code, struct text *why)
{
    if (!load())
        return EVENT_NO_LIBPFM;
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
    int result = pfm.encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request);
    if (result != PFM_SUCCESS) {
        if (result != PFM_ERR_NOTFOUND) {
            struct span rest = span_of(name);
            struct mask_search search = {span_take(&rest, ':'), {.typed = span_of(name)}};
            event_native_each(offer_mask, &search);
            text_add(why, pfm.describe_error(result));
            spelling_suggest(&search.spelling, why);
        }
        return EVENT_MISTYPED;
    }
    code->type = attr.type;
    code->config[0] = attr.config;
    code->config[1] = attr.config1;
    code->config[2] = attr.config2;
    if (attr.exclude_user || attr.exclude_kernel)
        code->flags |= EVENT_LEVELS_CHOSEN | EVENT_NO_HYPERVISOR;
    code->flags |= (attr.exclude_user ? EVENT_NO_USER : 0) |
                   (attr.exclude_kernel ? EVENT_NO_KERNEL : 0) | (attr.pinned ? EVENT_PINNED : 0) |
                   (attr.precise_ip ? EVENT_PRECISE : 0);
    if (attr.type == PERF_TYPE_TRACEPOINT)
        code->flags |= EVENT_KERNEL_ONLY;
    return EVENT_FINE;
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

bool event_native_each(void (*visit)(const struct native_event *event, void *context),
                       void *context)
{
    if (!load())
        return false;
    for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm.pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm.next_event(index))
            visit_event(pmu.name, index, visit, context);
    }
    return true;
}
