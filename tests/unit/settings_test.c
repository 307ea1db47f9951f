#include "core/config/config_file.h"
#include "core/config/handoff.h"
#include "core/config/settings_sources.h"
#include "unit.h"

static char message[8192];

/* Each has memory of its own until the fourth after it. */
static struct settings fresh_settings(void)
{
    static char memory[4][SETTINGS_ARENA_SIZE];
    static struct arena arenas[4];
    static size_t turn;
    turn = (turn + 1) % 4;
    arenas[turn] = (struct arena){memory[turn], memory[turn] + SETTINGS_ARENA_SIZE};
    return (struct settings){.arena = &arenas[turn]};
}

static struct settings parsed(const char *content)
{
    struct settings settings = fresh_settings();
    struct text why = text_over(message, sizeof message);
    bool good = config_parse(&settings, "my.ini", span_of(content), NULL, &why);
    assert_int_equal(good, message[0] == '\0');
    return settings;
}

static const char *label_of(const char *content)
{
    struct settings settings = parsed(content);
    assert_string_equal(message, "");
    return settings_get(&settings, SETTING_LABEL);
}

static void load(struct settings *settings, char *const *envp)
{
    struct text why = text_over(message, sizeof message);
    settings_load(settings, &(struct settings_sources){.envp = envp}, &why);
}

TEST(a_file_as_people_save_it_reads_as_a_clean_one)
{
    static const char *const files[] = {
        "[output]\nlabel=a b",
        "[output]\r\nargs = on\r\nlabel = a b\r\n",
        "[output]\rlabel = a b\r",
        "\xEF\xBB\xBF[output]\nlabel = a b\n",
        "  [ Output ]  \n  args = on\n\tLABEL\t=\ta b  \n",
        "[output] ; records\nlabel = a b ; why\n",
        "# first\n[output]\n  # second\nlabel = a b # why\n",
        "[output]\nlabel = \"a b\"\n",
        "[output]\nlabel = 'a b' # why\n",
        "[output]\nlabel: a b\n",
        "\u00A0[output]\n\u00A0\n\u00A0label\u00A0=\u00A0a\u00A0b\u00A0; why\n",
        "[output]\nlabel = a b\n[filter]\n[output]\nlabel = a b\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_string_equal(label_of(files[i]), "a b");
}

TEST(a_value_keeps_what_only_looks_like_syntax)
{
    assert_string_equal(label_of("[output]\nlabel = PR #42"), "PR #42");
    assert_string_equal(label_of("[output]\nlabel = a;b=c"), "a;b=c");
    assert_string_equal(label_of("[output]\nlabel = \" a ; b \""), " a ; b ");
    assert_string_equal(label_of("[output]\nlabel = 'a\u00A0b'"), "a\u00A0b");
    assert_string_equal(label_of("[output]\nlabel = it's é"), "it's é");
}

TEST(a_line_may_have_4096_bytes_and_no_more)
{
    g_autofree char *value = g_strnfill(4096 - strlen("label="), 'x');
    g_autofree char *longest = g_strconcat("[output]\r\nlabel=", value, "\r\n", NULL);
    assert_string_equal(label_of(longest), value);
    g_autofree char *too_long = g_strconcat("[output]\nlabel=x", value, "\nargs=off", NULL);
    struct settings settings = parsed(too_long);
    assert_string_equal(message, "my.ini:2: the line is longer than 4096 bytes; shorten it");
    assert_null(settings_get(&settings, SETTING_LABEL));
    assert_false(settings_on(&settings, SETTING_ARGS));
}

TEST(a_mistake_is_named_with_its_line_and_the_nearest_word)
{
    static const char *const cases[][3] = {
        {"\n[countres]\n\nevents = cycles", "my.ini:2: unknown section", "'counters'"},
        {"[counters]\nevnts = cycles", "my.ini:2: unknown key 'evnts'", "'events'"},
        {"[output]\nevents = cycles", "my.ini:2: ", "the section [counters]"},
        {"events = cycles", "my.ini:1: ", "the section [counters]"},
        {"[counters]\nsplit = threads", "my.ini:2: split: ", "'thread'"},
        {"[output]\nargs = of", "my.ini:2: args: ", "did you mean"},
        {"[counters]\ninterval = 0.5", "my.ini:2: interval: ", "whole number"},
        {"[counters]\ninterval = -1", "my.ini:2: interval: ", "whole number"},
        {"[counters]\nsample_rate = 0", "my.ini:2: sample_rate: ", "from 1"},
        {"[output]\nfile = %x", "my.ini:2: file: unknown pattern '%x'", "%q{VAR}"},
        {"[output]\nfile = a%", "my.ini:2: file: unknown pattern '%'", "%%"},
        {"[output]\nfile = %q{A", "my.ini:2: file: unknown pattern", "%q{VAR}"},
        {"[output]\nfile = a/b", "my.ini:2: file: ", "dir setting"},
        {"[filter]\nexclude = ./solver", "my.ini:2: exclude: ", "base names"},
        {"[filter]\ninclude = \"cc1\", \"as\"", "my.ini:2: include: ", "inner quotes"},
        {"[output]\nlabel = \"open", "my.ini:2: ", "quote"},
        {"[output]\nlabel = a\nlabel = b", "my.ini:3: ", "on line 2"},
        {"[counters]\nevents = cycles,\n  instructions", "my.ini:3: ", "on one line"},
        {"[output\nlabel = a", "my.ini:1: ", "'[section]'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        parsed(cases[i][0]);
        assert_contains(message, cases[i][1]);
        assert_contains(message, cases[i][2]);
    }
}

TEST(a_file_that_is_no_config_is_refused)
{
    g_autofree char *huge = g_strnfill(CONFIG_LARGEST_FILE + 1, '\n');
    const char *const cases[][2] = {
        {scratch_path("missing.ini"), "cannot read the config"},
        {scratch_path(""), "cannot read the config"},
        {scratch_file("huge.ini", huge), "larger than 256 KiB"},
        {"/dev/zero", "larger than 256 KiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct settings settings = fresh_settings();
        struct text why = text_over(message, sizeof message);
        assert_false(config_file_read(&settings, cases[i][0], NULL, &why));
        assert_contains(message, cases[i][1]);
    }
}

TEST(words_and_units_are_normalised)
{
    struct settings settings = parsed("[counters]\nsplit = CPU\ninterval = 50 ms\nsample = Yes\n"
                                      "sample_rate = 99Hz\n[output]\nargs = FALSE\ndir =\n");
    assert_string_equal(message, "");
    assert_string_equal(settings_get(&settings, SETTING_SPLIT), "cpu");
    assert_int_equal(settings_number(&settings, SETTING_INTERVAL), 50);
    assert_true(settings_on(&settings, SETTING_SAMPLE));
    assert_int_equal(settings_number(&settings, SETTING_SAMPLE_RATE), 99);
    assert_string_equal(settings_get(&settings, SETTING_ARGS), "off");
    assert_string_equal(settings_get(&settings, SETTING_DIR), "pretally.out");
}

TEST(the_commented_config_shows_the_real_defaults)
{
    g_autofree char *content = NULL;
    assert_true(g_file_get_contents("config/pretally.ini", &content, NULL, NULL));
    g_autoptr(GRegex) switched_off = g_regex_new("^#(?=[a-z])", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *live = g_regex_replace(switched_off, content, -1, 0, "", 0, NULL);
    struct settings settings = parsed(live);
    assert_string_equal(message, "");
    for (size_t i = 0; i < SETTING_COUNT; i++)
        assert_int_equal(g_strcmp0(settings.values[i], setting_definitions[i].fallback), 0);
}

TEST(a_bad_variable_is_named_and_leaves_the_file_in_force)
{
    g_autofree char *config = g_strconcat(
        "PRETALLY_CONFIG=", scratch_file("a.ini", "[counters]\nsplit=cpu\nevents=cs"), NULL);
    struct settings settings = fresh_settings();
    load(&settings, (char *[]){config, "PRETALLY_SPLIT=thred", "PRETALLY_EVENTS=", NULL});
    assert_contains(message, "PRETALLY_SPLIT: 'thred'");
    assert_string_equal(settings_get(&settings, SETTING_SPLIT), "cpu");
    assert_string_equal(settings_get(&settings, SETTING_EVENTS), "cs");
}

static struct settings inherited_from(const struct settings *parent, struct handoff *handoff)
{
    TEXT_ON_STACK(value, 8192);
    handoff_encode(&value, handoff, parent);
    struct settings child = fresh_settings();
    *handoff = (struct handoff){0};
    assert_true(handoff_decode(value.data, handoff, &child));
    return child;
}

TEST(a_config_given_anew_does_not_beat_an_inherited_variable)
{
    struct settings parent = fresh_settings();
    load(&parent, (char *[]){"PRETALLY_LABEL=variable", NULL});
    struct settings child = inherited_from(&parent, &(struct handoff){0});
    g_autofree char *config = g_strconcat(
        "PRETALLY_CONFIG=", scratch_file("b.ini", "[output]\nlabel=file\nargs=off"), NULL);
    load(&child, (char *[]){"PRETALLY_LABEL=variable", config, NULL});
    assert_string_equal(settings_get(&child, SETTING_LABEL), "variable");
    assert_false(settings_on(&child, SETTING_ARGS));
}

TEST(any_bytes_reach_a_child_unchanged)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int turn = 0; turn < 2000; turn++) {
        char label[24] = "x";
        for (int i = g_rand_int_range(random, 1, 23); i > 0; i--)
            label[i] = (char)(g_rand_boolean(random) ? ";=~@3b"[g_rand_int_range(random, 0, 6)]
                                                     : g_rand_int_range(random, 1, 256));
        struct settings parent = fresh_settings();
        parent.values[SETTING_LABEL] = label;
        struct handoff handoff = {.run = UINT64_MAX, .pid = 7, .record = label};
        struct settings child = inherited_from(&parent, &handoff);
        assert_string_equal(settings_get(&child, SETTING_LABEL), label);
        assert_string_equal(handoff.record, label);
        assert_true(handoff.run == UINT64_MAX && handoff.pid == 7 && handoff.id == 0);
    }
}

RUN_TESTS(cmocka_unit_test(a_file_as_people_save_it_reads_as_a_clean_one),
          cmocka_unit_test(a_value_keeps_what_only_looks_like_syntax),
          cmocka_unit_test(a_line_may_have_4096_bytes_and_no_more),
          cmocka_unit_test(a_mistake_is_named_with_its_line_and_the_nearest_word),
          cmocka_unit_test(a_file_that_is_no_config_is_refused),
          cmocka_unit_test(words_and_units_are_normalised),
          cmocka_unit_test(the_commented_config_shows_the_real_defaults),
          cmocka_unit_test(a_bad_variable_is_named_and_leaves_the_file_in_force),
          cmocka_unit_test(a_config_given_anew_does_not_beat_an_inherited_variable),
          cmocka_unit_test(any_bytes_reach_a_child_unchanged))
