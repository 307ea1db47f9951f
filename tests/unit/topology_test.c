/* From captured sysfs, through the shim's lines, to labels. */
#include "unit.h"

#include "core/machine/topology.h"
#include "machine/pmus.h"
#include "render/words.h"
#include "table/report.h"

#include <inttypes.h>

#define ACPI "arm64-acpi"
#define DEVICE_TREE "arm64-device-tree"
#define INTEL "x86-2socket-2die-smt"
#define AMD "x86-amd-no-clusters"

struct machine_copy {
    const char *capture;
    const char *without; /* a regular expression for the files to leave out */
    const char *changes; /* more lines like the capture's */
    const char *host;
};

static const char *unpack(struct machine_copy machine)
{
    static int copies;
    g_autofree char *copy = g_strdup_printf("sys%d", copies++);
    const char *root = scratch_path(copy);
    g_autofree char *path = g_strdup_printf("tests/data/topologies/%s.txt", machine.capture);
    g_autofree char *capture = NULL;
    assert_true(g_file_get_contents(path, &capture, NULL, NULL));
    g_autofree char *all = g_strconcat(capture, machine.changes, NULL);
    g_auto(GStrv) lines = g_strsplit(all, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ":", 2);
        if (!parts[0] || (machine.without && g_regex_match_simple(machine.without, parts[0], 0, 0)))
            continue;
        g_autofree char *name = g_strconcat(root, "/devices/system/", parts[0], NULL);
        g_autofree char *folder = g_path_get_dirname(name);
        assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
        FILE *file = fopen(name, "we");
        assert_non_null(file);
        fprintf(file, "%s\n", parts[1]);
        fclose(file);
    }
    return root;
}

/* A program that counts 2 to the power of N on CPU N, so that a sum in hex shows its CPUs. */
static void add_records(GString *lines, struct machine_copy machine)
{
    static int cpus[TOPOLOGY_MOST_CPUS], id;
    const char *sysfs = unpack(machine), *host = machine.host ? machine.host : "h";
    g_string_append_printf(lines,
                           "{'type':'start','id':'%d','program':0,'version':1,'pid':1,'exe':'a',"
                           "'host':'%s','split':'cpu','date_us':1,'time_us':1,"
                           "'events':[{'event':'cs'}]}\n",
                           ++id, host);
    size_t count = topology_list_cpus(cpus, sysfs);
    for (size_t i = 0, sum = 0; i <= count; i++) {
        TEXT_ON_STACK(line, 4096);
        if (i < count)
            topology_add_line(&line, host, cpus[i], sysfs);
        g_autofree char *cpu = i < count ? g_strdup_printf("%d", cpus[i]) : g_strdup("null");
        size_t value = i < count ? (size_t)1 << cpus[i] : sum;
        sum += value;
        g_string_append_printf(lines,
                               "%s{'type':'reading','id':'%d','program':0,'reason':'exit',"
                               "'time_us':2,'cpu':%s,'counts':[{'event':'cs','value':%zu,"
                               "'enabled_ns':1,'running_ns':1}]}\n",
                               line.data, id, cpu, value);
    }
}

static void add_row(GString *words, const struct table *table, const struct row *row)
{
    for (size_t i = 0; i < table->field_count; i++) {
        g_autofree char *word = words_for_key(&table->fields[i], &row->key[i]);
        if (field_is_shown(table, i))
            g_string_append_printf(words, "%s ", word);
    }
    g_string_append_printf(words, "%" PRIx64 "; ", row->sums.cells[0].value);
}

/* The rows, each as its key and its sum; then the notes, or else the error. */
static char *report_of(const char *lines, const char *keys)
{
    g_autoptr(Dataset) dataset = dataset_of(lines, 0);
    g_autoptr(GError) error = NULL;
    struct grouping grouping;
    g_autoptr(Report) report =
        grouping_parse(&grouping, keys, &error)
            ? report_build(dataset, &grouping, &(struct report_choices){0}, &error)
            : NULL;
    GString *words = g_string_new(error ? error->message : "");
    for (guint i = 0; report && i < report->table->rows->len; i++)
        add_row(words, report->table, report->table->rows->pdata[i]);
    for (guint i = 0; report && i < report->notes->len; i++)
        g_string_append(words, g_array_index(report->notes, struct note, i).text);
    grouping_clear(&grouping);
    return g_strchomp(g_string_free(words, FALSE));
}

static void expect(const GString *lines, const char *keys, const char *expected)
{
    g_autofree char *found = report_of(lines->str, keys);
    assert_string_equal(found, expected);
}

static void expect_part(const GString *lines, const char *keys, const char *part)
{
    g_autofree char *found = report_of(lines->str, keys);
    assert_contains(found, part);
}

#define RECORDS(name, ...)                        \
    g_autoptr(GString) name = g_string_new(NULL); \
    add_records(name, (struct machine_copy){.capture = __VA_ARGS__})

TEST(acpi_has_sparse_ids_and_no_dies)
{
    RECORDS(lines, ACPI);
    expect(lines, "socket", "S36 8 ff; S336 8 ff00;");
    expect(lines, "die", "S36-D0 8 ff; S336-D0 8 ff00;");
    expect(lines, "cluster",
           "S36-D0-CLS56 4 f; S36-D0-CLS196 4 f0; S336-D0-CLS356 4 f00; S336-D0-CLS496 4 f000;");
    expect(lines, "core",
           "S36-D0-C76 2 3; S36-D0-C136 2 c; S36-D0-C216 2 30; S36-D0-C276 2 c0; "
           "S336-D0-C376 2 300; S336-D0-C436 2 c00; S336-D0-C516 2 3000; S336-D0-C576 2 c000;");
    expect(lines, "cache", "S36-D0-L2-ID0 8 ff; S336-D0-L2-ID0 8 ff00;");
    expect(lines, "node", "N0 16 ffff;");
}

TEST(a_device_tree_repeats_core_ids_in_each_cluster)
{
    RECORDS(lines, DEVICE_TREE);
    expect(lines, "core",
           "S0-D0-C0 2 3; S0-D0-C1 2 c; S0-D0-C2 2 30; S0-D0-C3 2 c0; "
           "S1-D0-C0 2 300; S1-D0-C1 2 c00; S1-D0-C2 2 3000; S1-D0-C3 2 c000;");
    expect(lines, "cluster",
           "S0-D0-CLS0 4 f; S0-D0-CLS1 4 f0; S1-D0-CLS0 4 f00; S1-D0-CLS1 4 f000;");
    expect_part(lines, "cache", "S0-D0-L1-ID7 1 80; S1-D0-L1-ID8 1 100;");
    expect(lines, "cache=L3", "S0-D0-L3-ID-1 8 ff; S1-D0-L3-ID-1 8 ff00;");
}

TEST(siblings_tell_cores_apart_where_no_cluster_does)
{
    RECORDS(
        lines, DEVICE_TREE, "cluster_id",
        "cpu/online:0-1,4-5\n"
        "cpu/cpu0/topology/thread_siblings_list:0-1\ncpu/cpu1/topology/thread_siblings_list:0-1\n"
        "cpu/cpu4/topology/thread_siblings_list:4\ncpu/cpu5/topology/thread_siblings_list:5");
    expect(lines, "core", "S0-D0-C0 2 3; S0-D0-C1 1 10; S0-D0-C2 1 20;");
    expect(lines, "cluster", "S0-D0-CLS0 4 33;");
}

TEST(several_clusters_share_one_cache)
{
    RECORDS(lines, INTEL);
    expect(lines, "die", "S0-D0 4 f; S0-D1 4 f0; S1-D0 4 f00; S1-D1 4 f000;");
    expect(lines, "cache",
           "S0-D0-L3-ID0 4 f; S0-D1-L3-ID4 4 f0; S1-D0-L3-ID8 4 f00; S1-D1-L3-ID12 4 f000;");
    expect_part(lines, "cache=l2", "S0-D0-L2-ID2 2 c; S0-D1-L2-ID4 2 30;");
    expect_part(lines, "core", "S0-D1-C3 2 c0; S1-D0-C0 2 300;");
    expect_part(lines, "cache,cluster",
                "S0-D0-L3-ID0 2 S0-D0-CLS0 3; S0-D0-L3-ID0 2 S0-D0-CLS2 c; S0-D1-L3-ID4 2 ");
    expect_part(lines, "cluster,exe,socket", "S0-D0-CLS0 2 a S0 3; S0-D0-CLS2 2 a S0 c;");
}

TEST(a_machine_without_clusters_has_one_for_each_die)
{
    RECORDS(lines, AMD);
    expect(lines, "cluster", "S0-D0-CLS65535 8 ff; S1-D1-CLS65535 8 ff00;");
    expect(lines, "cache", "S0-D0-L3-ID0 8 ff; S1-D1-L3-ID8 8 ff00;");
    RECORDS(negative, AMD, .changes = "cpu/online:0\ncpu/cpu0/topology/cluster_id:-1");
    expect(negative, "cluster", "S0-D0-CLS0 1 1;");
}

TEST(offline_cpus_are_in_no_count)
{
    RECORDS(lines, INTEL, "cpu(1|4|5|6|7)/", "cpu/online:0,2-3,8-15\ncpu/cpu8/node3/id:");
    expect(lines, "die", "S0-D0 3 d; S1-D0 4 f00; S1-D1 4 f000;");
    expect(lines, "node", "N0 10 fe0d; N3 1 100;");
    expect_part(lines, "cpu", "0 1; 2 4; 3 8; 8 100;");
}

TEST(missing_files_merge_no_cores)
{
    RECORDS(lines, AMD, "topology|cache", "cpu/online:0-2");
    expect(lines, "core", "S0-D0-C0 1 1; S0-D0-C1 1 2; S0-D0-C2 1 4;");
    expect(lines, "cache,cluster", "S0-D0-L0-ID-1 3 S0-D0-CLS0 7;");
    RECORDS(gappy, AMD, "index0/level");
    expect(gappy, "cache", "S0-D0-L3-ID0 8 ff; S1-D1-L3-ID8 8 ff00;");
}

TEST(hosts_are_kept_apart)
{
    RECORDS(lines, AMD, .changes = "cpu/online:0-1", .host = "one");
    add_records(lines, (struct machine_copy){INTEL, .changes = "cpu/online:0-2", .host = "two"});
    expect(lines, "socket", "one S0 2 3; two S0 3 7;");
    expect(lines, "cpu", "one 0 1; one 1 2; two 0 1; two 1 2; two 2 4;");
    add_records(lines, (struct machine_copy){ACPI, .host = "one"});
    expect_part(lines, "socket", "give one more than one topology");
}

TEST(a_lack_of_topology_names_the_remedy)
{
    RECORDS(lines, AMD, .changes = "cpu/online:0-1");
    g_string_replace(lines, "\"cpu\":1", "\"cpu\":9", 0);
    expect_part(lines, "core", "S0-D0-C0 1 1; (unknown)  2; no topology for the CPUs of 1 of");
    g_string_replace(lines, "\"topology\"", "\"other\"", 0);
    expect_part(lines, "core", "name the whole folder");
    expect(lines, "cpu", "0 1; 1 2;");
    g_string_replace(lines, "'split':'cpu',", "", 0);
    expect_part(lines, "cluster", "PRETALLY_SPLIT=cpu");
    expect_part(lines, "thread", "PRETALLY_SPLIT=thread");
    expect_part(lines, "interval", "PRETALLY_INTERVAL=");
}

TEST(bad_keys_are_explained)
{
    RECORDS(lines, AMD, .changes = "cpu/online:0");
    expect_part(lines, "cache=L9", "'L9' is no cache level");
    expect_part(lines, "cache=", "'' is no cache level");
    expect_part(lines, "cache=L2,cache=L3", "given twice");
    expect_part(lines, "core=L2", "takes no value");
    expect_part(lines, "core,thread", "never both");
    expect(lines, " Cache = 2 ,cache=2", "S0-D0-L2-ID0 1 1;");
}

TEST(a_shared_pmu_is_opened_on_its_own_cpus_alone)
{
    scratch_file("pmus/bus/event_source/devices/imc/type", "12\n");
    scratch_file("pmus/bus/event_source/devices/imc/cpumask", "0,8\n");
    scratch_file("pmus/bus/event_source/devices/cpu/type", "4\n");
    g_autoptr(GHashTable) pmus = pmus_read(scratch_path("pmus"));
    static const struct event_plan plan = {
        2, .codes = {{"reads", .type = 12}, {"cycles", .type = 4, .flags = EVENT_ONE_CORE_TYPE}}};
    g_autofree struct event_plan *first = pmus_narrow_plan(pmus, &plan, 8);
    g_autofree struct event_plan *second = pmus_narrow_plan(pmus, &plan, 9);
    assert_int_equal(first->count, 2);
    assert_int_equal(second->count, 1);
    assert_string_equal(second->codes[0].name, "cycles");
    assert_int_equal(second->codes[0].flags, 0);
}

TEST(an_event_has_the_unit_of_its_name_in_sysfs)
{
    scratch_file("power/events/energy-pkg.scale", "2.3283064365386962890625e-10\n");
    scratch_file("power/events/energy-pkg.unit", "Joules\n");
    g_autofree char *folder = g_strdup(scratch_path("power"));
    const struct pmu pmu = {.folder = folder};
    double scale;
    g_autofree char *named = pmu_read_unit(&pmu, "power/name=e, energy-pkg/", &scale);
    assert_string_equal(named, "Joules");
    assert_true(scale == 0x1p-32);
    g_autofree char *raw = pmu_read_unit(&pmu, "power/event=2/", &scale);
    assert_string_equal(raw, "");
    assert_true(scale == 1);
}

RUN_TESTS(cmocka_unit_test(acpi_has_sparse_ids_and_no_dies),
          cmocka_unit_test(a_device_tree_repeats_core_ids_in_each_cluster),
          cmocka_unit_test(siblings_tell_cores_apart_where_no_cluster_does),
          cmocka_unit_test(several_clusters_share_one_cache),
          cmocka_unit_test(a_machine_without_clusters_has_one_for_each_die),
          cmocka_unit_test(offline_cpus_are_in_no_count),
          cmocka_unit_test(missing_files_merge_no_cores), cmocka_unit_test(hosts_are_kept_apart),
          cmocka_unit_test(a_lack_of_topology_names_the_remedy),
          cmocka_unit_test(bad_keys_are_explained),
          cmocka_unit_test(a_shared_pmu_is_opened_on_its_own_cpus_alone),
          cmocka_unit_test(an_event_has_the_unit_of_its_name_in_sysfs))
