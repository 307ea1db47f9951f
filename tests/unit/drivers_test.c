/* What the drivers of Intel's and AMD's PMUs, and KVM, do with our events. */
#include "core/ring/sample_source.h"
#include "made_up_driver.h"
#include "made_up_sysfs.h"
#include "reported_set.h"
#include "stat/stat_plan.h"
#include "unit.h"

#include <errno.h>
#include <math.h>

#define EVENT_FIELD "format/event=config:0-15\n"
#define TOP_DOWN                                                                   \
    "events/slots=event=0x400\nevents/topdown-retiring=event=0x8000\n"             \
    "events/topdown-bad-spec=event=0x8100\nevents/topdown-fe-bound=event=0x8200\n" \
    "events/topdown-be-bound=event=0x8300"

enum { E_CORES = 10, MSR = 12, SLOTS = 0x400, L1D_READ_MISS = 0x10000 };

__attribute__((constructor)) static void make_machines(void)
{
    sysfs_add_pmu("ice-lake", "cpu", EVENT_FIELD "type=4\n" TOP_DOWN);
    sysfs_add_pmu("ice-lake", "msr", EVENT_FIELD "type=12\nevents/tsc=event=0");
    sysfs_add_pmu("alder-lake", "cpu_core", EVENT_FIELD "type=4\ncpus=0-7\n" TOP_DOWN);
    sysfs_add_pmu("alder-lake", "cpu_atom",
                  EVENT_FIELD "type=10\ncpus=8-15\nevents/topdown-retiring=event=0xc2\n"
                              "events/topdown-bad-spec=event=0x73\n"
                              "events/topdown-fe-bound=event=0x71\n"
                              "events/topdown-be-bound=event=0x74");
    sysfs_add_pmu("neoverse", "arm_dsu_0",
                  EVENT_FIELD "type=7\ncpumask=0\nevents/bus_access=event=0x19\n"
                              "events/l3d_cache=event=0x2b");
    sysfs_add_pmu("neoverse", "armv8_pmuv3_0",
                  EVENT_FIELD "type=8\ncpus=0-3\nevents/bus_access=event=0x19");
}

static int intel(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
    if (attr->type == PERF_TYPE_HW_CACHE &&
        attr->config == ((uint64_t)E_CORES << PERF_PMU_TYPE_SHIFT | L1D_READ_MISS))
        return -ENOENT;
    if (attr->type == MSR && attr->exclude_guest)
        return -EINVAL;
    if (attr->precise_ip > 1)
        return -EOPNOTSUPP;
    bool is_top_down = attr->type == PERF_TYPE_RAW && attr->config >= 0x8000;
    return is_top_down && !(leader && leader->config == SLOTS) ? -EINVAL : 0;
}

/* A precise event goes to IBS, which has only cycles, and cannot leave the kernel out. */
static int amd(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
    (void)leader;
    return !attr->precise_ip                          ? 0
           : attr->config != PERF_COUNT_HW_CPU_CYCLES ? -ENOENT
           : attr->exclude_kernel                     ? -EINVAL
                                                      : 0;
}

static int amd_before_linux_6(const struct perf_event_attr *attr,
                              const struct perf_event_attr *leader)
{
    return attr->read_format ? -EINVAL : amd(attr, leader);
}

/* It lasts until the next call. */
static struct counter_set *open_on_intel(const struct event_plan *plan)
{
    static struct counter storage[32];
    static struct counter_set set;
    driver_install(intel);
    counters_close(&set);
    counters_open(&set, storage, plan, &(struct counter_target){.scope = SCOPE_THREAD});
    return &set;
}

static struct counter_set *opened(const char *machine, const char *list)
{
    const struct resolved *resolved = resolve_in(machine, list, NULL);
    assert_string_equal(resolved->why, "");
    return open_on_intel(&resolved->plan);
}

TEST(top_down_events_open_however_they_are_listed)
{
    static const char *const lists[] = {"topdown",
                                        "topdown:u",
                                        "topdown-retiring,topdown-be-bound",
                                        "slots,cycles,topdown-bad-spec",
                                        "{topdown-retiring,cycles}",
                                        "cpu/topdown-fe-bound/u"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const struct counter_set *set = opened("ice-lake", lists[i]);
        assert_true(set->plan->count > 1);
        for (size_t j = 0; j < set->plan->count; j++)
            assert_int_equal(set->counters[j].error, 0);
    }
    assert_string_equal(describe_plan(opened("ice-lake", "topdown-retiring:u")->plan),
                        "slots:u 4:400 topdown-retiring:u 4:8000");
    const struct counter_set *hybrid = opened("alder-lake", "topdown");
    assert_int_equal(hybrid->plan->count, 9);
    for (size_t i = 0; i < hybrid->plan->count; i++)
        assert_int_equal(hybrid->counters[i].error, 0);
}

TEST(a_group_that_slots_does_not_lead_is_explained)
{
    assert_contains(
        notes_of(report_on_set(opened("ice-lake", "{cycles,topdown-retiring}"), "total")),
        "its group must start with slots");
}

TEST(an_event_that_e_cores_refuse_is_not_scaled_and_is_in_no_ratio)
{
    struct counter_set *set = opened("alder-lake", "L1-dcache-loads,L1-dcache-load-misses");
    set->counters[0].count = (struct raw_count){9200, 1000, 920};
    set->counters[1].count = (struct raw_count){800, 1000, 80};
    set->counters[3].count = (struct raw_count){40, 1000, 80};
    const struct report *report = report_on_set(set, "total");
    assert_cell(report->table->total.sums.cells[0], STATUS_COUNTED, 10000);
    assert_cell(report->table->total.sums.cells[1], STATUS_COUNTED, 40);
    assert_contains(notes_of(report), "L1-dcache-load-misses covers only one type of core: it was "
                                      "counted 8.0% of the time, and is not scaled");
    const struct measure *rate = measures_find(report->measures, "l1d_miss_rate");
    assert_true(!rate || isnan(measure_value(rate, &report->table->total.sums)));
}

TEST(slots_on_an_e_core_is_no_zero)
{
    struct counter_set *set = opened("alder-lake", "slots");
    set->counters[0].count = (struct raw_count){0, 1000, 0};
    const struct report *report = report_on_set(set, "total");
    assert_cell(report->table->total.sums.cells[0], STATUS_NOT_COUNTED, 0);
    assert_contains(notes_of(report), "slots covers only one type of core: it was counted 0.0%");
}

TEST(a_count_that_a_hypervisor_filters_is_a_gap)
{
    struct counter_set *set = opened("ice-lake", "cycles,instructions,cache-misses");
    for (size_t i = 0; i < 3; i++)
        set->counters[i].count = (struct raw_count){i == 1, 1000, 1000};
    const struct report *report = report_on_set(set, "total");
    assert_contains(notes_of(report), "cycles ran and read 0, so a hypervisor may filter it");
    assert_null(strstr(notes_of(report), "cache-misses"));
    assert_true(report_has_gaps(report));
}

TEST(stat_leaves_guests_out_where_perf_does)
{
    static struct event_plan plan;
    plan = resolve_in("ice-lake", "cycles,cycles:u,cycles:k,cycles:GH,cs,tsc", NULL)->plan;
    stat_plan_adjust(&plan, &(struct stat_flags){0});
    const struct counter_set *set = open_on_intel(&plan);
    for (size_t i = 0; i < plan.count; i++)
        assert_int_equal(driver_attributes(set->counters[i].fd.number)->exclude_guest, i < 2);
}

static unsigned precision_of(made_up_driver *driver, const char *event)
{
    driver_install(driver);
    struct sample_ring ring;
    struct sample_source source = {.plan = &resolve_in("ice-lake", event, NULL)->plan,
                                   .rate_hz = 1000,
                                   .target = {.cpus = &(int){0}, .cpu_count = 1},
                                   .rings = &ring};
    assert_true(sample_source_open(&source));
    unsigned precision = driver_attributes(ring.fd.number)->precise_ip;
    sample_source_close(&source);
    return precision;
}

TEST(samples_are_as_precise_as_the_driver_allows)
{
    assert_int_equal(precision_of(intel, "cycles:P"), 1);
    assert_int_equal(precision_of(amd, "cycles:P"), 2);
    assert_int_equal(precision_of(amd, "instructions:P"), 0);
    assert_int_equal(precision_of(amd, "cycles:uP"), 0);
    assert_int_equal(precision_of(amd_before_linux_6, "cycles:P"), 2);
    assert_int_equal(precision_of(amd_before_linux_6, "instructions:P"), 0);
}

TEST(a_bare_name_means_the_cores_pmu_before_the_clusters)
{
    assert_string_equal(describe_plan(&resolve_in("neoverse", "bus_access,l3d_cache", NULL)->plan),
                        "bus_access 8:19 l3d_cache 7:2b");
}

RUN_TESTS(cmocka_unit_test(top_down_events_open_however_they_are_listed),
          cmocka_unit_test(a_group_that_slots_does_not_lead_is_explained),
          cmocka_unit_test(an_event_that_e_cores_refuse_is_not_scaled_and_is_in_no_ratio),
          cmocka_unit_test(slots_on_an_e_core_is_no_zero),
          cmocka_unit_test(a_count_that_a_hypervisor_filters_is_a_gap),
          cmocka_unit_test(stat_leaves_guests_out_where_perf_does),
          cmocka_unit_test(samples_are_as_precise_as_the_driver_allows),
          cmocka_unit_test(a_bare_name_means_the_cores_pmu_before_the_clusters))
