/* What a command line asks of a comparison: the options that every comparing command takes. */
#pragma once

#include "compare/comparison.h"
#include "core/config/settings.h"
#include "support/options.h"

/* Starts as zeros. */
struct compare_request {
    char *keys, *events;
    GString *thresholds; /* lines, as in struct gate_choices */
    const char *format;  /* NULL if none was named */
    size_t top;
    bool lists_all;
    bool skips_causes;             /* and so does not decode the samples */
    bool wants_contents;           /* from compare_output_check() */
    const char *config;            /* for the command to load */
    const char *config_thresholds; /* from compare_request_check() */
};

void compare_request_clear(struct compare_request *request);
typedef struct compare_request CompareRequest;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CompareRequest, compare_request_clear)

/* --by, -e, --threshold, --format, --top, --all and -c. Their tags are below the first free one. */
extern const struct option_spec compare_options[];
enum { COMPARE_FIRST_FREE_TAG = 7 };

/* Takes one of `compare_options`. `request` is a struct compare_request. */
void compare_take_option(const struct option_spec *option, const char *value, void *request);

/* Takes the thresholds of the settings, which must outlast the request, and refuses what is wrong
 * whatever the records hold. */
gboolean compare_request_check(struct compare_request *request, const struct settings *settings,
                               GError **error);

/* Reads both paths. The comparison owns all that was read. */
struct comparison *compare_paths(const struct compare_request *request, const char *base,
                                 const char *new, GError **error);
