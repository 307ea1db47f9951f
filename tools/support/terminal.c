#include "support/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, BAR_WIDTH = 24 };

static bool progress_shown;

size_t terminal_width(FILE *stream)
{
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

static bool takes_escapes(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool terminal_has_colour(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return takes_escapes(stream) && !(no_colour && no_colour[0]);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

void progress_show(const char *activity, size_t done, size_t total)
{
    if (!takes_escapes(stderr) || total == 0)
        return;
    g_autofree char *bar = g_strnfill(MIN(done, total) * BAR_WIDTH / total, '#');
    g_autofree char *line =
        g_strdup_printf("%s [%-*s] %zu%%", activity, BAR_WIDTH, bar, done * 100 / total);
    fprintf(stderr, "\r%.*s\033[K\r", (int)terminal_width(stderr) - 1, line);
    progress_shown = true;
}

void progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}
