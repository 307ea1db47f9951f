#include "core/machine/topology.h"

#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/base/sys.h"
#include "core/record/record_lines.h"

#define CPU_FOLDER "/devices/system/cpu"

enum { LONGEST_LIST = 4096, MOST_CACHES = 16 };

size_t topology_list_cpus(int *cpus, const char *sysfs)
{
    TEXT_ON_STACK(online, LONGEST_LIST);
    file_read_at(&online, sysfs, CPU_FOLDER "/online");
    /* A list that fills the buffer may have been cut, and would leave CPUs uncounted. */
    struct span rest = span_of(online.length + 1 < online.size ? online.data : "");
    size_t count = 0;
    for (uint64_t cpu, last; range_list_next(&rest, &cpu, &last);)
        for (; cpu <= last && cpu < TOPOLOGY_MOST_CPUS && count < TOPOLOGY_MOST_CPUS; cpu++)
            cpus[count++] = (int)cpu;
    return count;
}

/* A negative id, which means none, is no number here. */
static void put_number(struct text *text, const char *key, const char *folder, const char *file)
{
    TEXT_ON_STACK(content, 32);
    uint64_t number;
    if (file_read_at(&content, folder, file) == 0 &&
        span_number(span_of(content.data), 10, &number) && number <= INT32_MAX)
        json_put_number(text, key, number);
}

static void put_string(struct text *text, const char *key, const char *folder, const char *file)
{
    TEXT_ON_STACK(content, LONGEST_LIST);
    if (file_read_at(&content, folder, file) == 0 && content.length > 0)
        json_put_string(text, key, content.data);
}

static void put_node(const char *name, void *text)
{
    struct span rest = span_of(name);
    uint64_t node;
    if (span_skip(&rest, "node") && span_number(rest, 10, &node))
        json_put_number(text, "node", node);
}

static void put_caches(struct text *text, struct text *folder)
{
    json_add_key(text, "caches");
    text_add_char(text, '[');
    text_add(folder, "/cache/index");
    size_t stem = folder->length;
    for (uint64_t index = 0; index < MOST_CACHES; index++) {
        text_truncate(folder, stem);
        text_add_decimal(folder, index);
        if (sys_call(SYS_faccessat, AT_FDCWD, folder->data, F_OK) != 0)
            break;
        json_add_comma(text);
        text_add_char(text, '{');
        put_number(text, "level", folder->data, "/level");
        put_string(text, "kind", folder->data, "/type");
        put_number(text, "cache_id", folder->data, "/id");
        put_string(text, "cpus", folder->data, "/shared_cpu_list");
        text_add_char(text, '}');
    }
    text_add_char(text, ']');
}

void topology_add_line(struct text *text, const char *host, int cpu, const char *sysfs)
{
    TEXT_ON_STACK(folder, 1024);
    text_add_all(&folder, sysfs, CPU_FOLDER "/cpu");
    text_add_decimal(&folder, (uint64_t)cpu);
    text_add(text, "{\"type\":\"" LINE_TOPOLOGY "\"");
    json_put_string(text, "host", host);
    json_put_number(text, "cpu", (uint64_t)cpu);
    put_number(text, "socket", folder.data, "/topology/physical_package_id");
    put_number(text, "die", folder.data, "/topology/die_id");
    put_number(text, "cluster", folder.data, "/topology/cluster_id");
    put_number(text, "core", folder.data, "/topology/core_id");
    put_string(text, "core_cpus", folder.data, "/topology/thread_siblings_list");
    folder_each(folder.data, put_node, text);
    put_caches(text, &folder);
    line_end(text);
}
