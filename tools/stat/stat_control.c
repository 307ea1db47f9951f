#include "stat/stat_control.h"

#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 4096 };

/* perf sends the final NUL too, and its clients read five bytes. */
static const char acknowledgement[] = "ack\n";

static int given_descriptor(const char *word, bool is_input)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(word, 10, 0, INT_MAX, &number, NULL))
        fail("--control: '%s' is not a descriptor's number; write fd:3,4", word);
    int flags = fcntl((int)number, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == (is_input ? O_WRONLY : O_RDONLY))
        fail("--control: descriptor %s is not open for %s; open it first, as with %s<>FIFO", word,
             is_input ? "reading" : "writing", word);
    return (int)number;
}

/* With both ends open here, the other program may come and go. */
static int open_fifo(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        fail("--control: '%s' is not a FIFO; make one with mkfifo", path);
    int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        fail("--control: cannot open %s: %s; it must be readable and writable", path,
             g_strerror(errno));
    return fd;
}

struct stat_control stat_control_open(const char *spelling)
{
    struct stat_control control = {-1, -1, NULL};
    if (!spelling)
        return control;
    bool is_fifo = g_str_has_prefix(spelling, "fifo:");
    if ((!is_fifo && !g_str_has_prefix(spelling, "fd:")) || !strchr(spelling, ':')[1])
        fail("--control: '%s' is neither fd:CONTROL[,ACK] nor fifo:CONTROL[,ACK]", spelling);
    g_auto(GStrv) ends = g_strsplit(strchr(spelling, ':') + 1, ",", 2);
    control.input = is_fifo ? open_fifo(ends[0]) : given_descriptor(ends[0], true);
    if (ends[1] && ends[1][0])
        control.answers = is_fifo ? open_fifo(ends[1]) : given_descriptor(ends[1], false);
    control.unread = g_string_new(NULL);
    return control;
}

static bool parse_order(char *line, struct control_order *order)
{
    /* "stop" is for perf record; perf stat only acknowledges it. */
    static const struct {
        const char *word;
        struct control_order order;
    } verbs[] = {{"enable", {.verb = CONTROL_ENABLE}},
                 {"disable", {.verb = CONTROL_DISABLE}},
                 {"evlist", {.verb = CONTROL_LIST}},
                 {"ping", {.verb = CONTROL_NOTHING}},
                 {"stop", {.verb = CONTROL_NOTHING}}};
    size_t length = strcspn(line, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (strlen(verbs[i].word) != length || strncmp(line, verbs[i].word, length) != 0)
            continue;
        *order = verbs[i].order;
        order->event = line[length] ? g_strchug(line + length + 1) : NULL;
        return true;
    }
    return false;
}

static void take_line(struct stat_control *control,
                      void (*obey)(struct control_order order, void *context), void *context)
{
    char *line = g_strstrip(control->unread->str);
    struct control_order order;
    if (parse_order(line, &order)) {
        obey(order, context);
        if (control->answers >= 0 &&
            write(control->answers, acknowledgement, sizeof acknowledgement) < 0)
            notice("--control: cannot acknowledge '%s': %s", line, g_strerror(errno));
    } else if (line[0]) {
        notice("--control: '%.64s' is none of enable, disable, evlist and ping", line);
    }
    g_string_truncate(control->unread, 0);
}

void stat_control_serve(struct stat_control *control,
                        void (*obey)(struct control_order order, void *context), void *context)
{
    if (poll(&(struct pollfd){control->input, .events = POLLIN}, 1, 0) != 1)
        return;
    char bytes[LONGEST_LINE];
    ssize_t length = read(control->input, bytes, sizeof bytes);
    bool has_ended = length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\0')
            take_line(control, obey, context);
        else if (control->unread->len < LONGEST_LINE)
            g_string_append_c(control->unread, bytes[i]);
    }
    /* As in perf, an order needs no newline where a read would not wait for one. */
    if (has_ended || (length < LONGEST_LINE && fcntl(control->input, F_GETFL) & O_NONBLOCK))
        take_line(control, obey, context);
    if (has_ended)
        control->input = -1;
}
