/* Intervals whose counts a late reading took away. */
#include "table/report.h"

static void note_late_readings(struct report *report)
{
    guint count = report_count_lacking_rows(report);
    if (count > 0)
        report_add_note(report, "late", true,
                        "%u of the rows lack counts, since a reading came late or not at all (a "
                        "busy machine, or a stopped process); those counts are in the total, and "
                        "under no interval; try a longer interval",
                        count);
}

static const struct inspection late_readings = {note_late_readings};
REGISTER(inspection, late_readings);
