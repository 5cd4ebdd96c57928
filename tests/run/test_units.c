#include "base/random.h"
#include "base/text.h"
#include "process/command.h"
#include "process/variables.h"
#include "race/gauge.h"
#include "race/order.h"
#include "trial/readings.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MOST_VARIANTS = 9 };

static void each_variant_takes_each_place_once_in_a_block(void **state) {
    (void)state;
    for (size_t count = 1; count <= MOST_VARIANTS; count++) {
        for (size_t block = 0; block < 20; block++) {
            int places[MOST_VARIANTS][MOST_VARIANTS] = {0};
            int follows[MOST_VARIANTS][MOST_VARIANTS] = {0};
            for (size_t row = 0; row < count; row++) {
                size_t order[MOST_VARIANTS];
                order_of_round(7, block * count + row, order, count);
                for (size_t i = 0; i < count; i++) assert_int_equal(++places[order[i]][i], 1);
                for (size_t i = 1; i < count && count % 2 == 0; i++)
                    assert_int_equal(++follows[order[i - 1]][order[i]], 1);
            }
        }
    }
}

static void no_variant_is_favoured_in_the_first_round(void **state) {
    (void)state;
    int first[5] = {0};
    for (uint64_t seed = 0; seed < 5000; seed++) {
        size_t order[5];
        order_of_round(seed, 0, order, 5);
        first[order[0]]++;
    }
    for (size_t i = 0; i < 5; i++) assert_in_range(first[i], 900, 1100);
}

static void assert_words(const char *text, const char *shell, const char *joined) {
    struct command command;
    struct error error;
    assert_true(command_parse(text, shell, &command, &error));
    string_list words = command_expand(&command, &(struct placeholders){"/d", "a b;'"});
    struct buffer all = {0};
    vector_each(word, &words) buffer_printf(&all, "[%s]", *word);
    assert_string_equal(buffer_text(&all), joined);
    buffer_free(&all);
    string_list_free(&words);
    command_free(&command);
}

static void commands_split_as_in_a_shell(void **state) {
    (void)state;
    assert_words("  a  'b c'\t\"d'e\" f\\ g '' ", NULL, "[a][b c][d'e][f g][]");
    assert_words("a '$x|*' \"\\$y \\n\" b=c x$ a#b", NULL, "[a][$x|*][$y \\n][b=c][x$][a#b]");
    assert_words("a {dir}/s :{ready} {other}", NULL, "[a][/d/s][:a b;'][{other}]");
    assert_words("a | b {dir} ${dir}", "bash -e", "[bash][-e][-c][a | b /d ${dir}]");
}

static void shell_syntax_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"a | b", "a>f",   "a;b",      "a && b", "a $HOME", "a *.c",
                                        "a `b`", "A=1 b", "a \"$x\"", "~/a",    "a $(b)"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct command command;
        struct error error;
        assert_false(command_parse(texts[i], NULL, &command, &error));
        assert_non_null(strstr(error.text, "--shell"));
    }
}

static void padded_environments_are_equal_in_size(void **state) {
    (void)state;
    struct random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        string_list lists[4] = {0};
        struct variables_size size = {0};
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            for (int left = (int)random_below(&random, 4); left > 0; left--)
                vector_push(&lists[i],
                            xformat("V%d=%*s", left, (int)random_below(&random, 60), ""));
            variables_make_room(&size, &lists[i]);
        }
        size_t bytes[COUNT_OF(lists)] = {0}, extra = random_below(&random, 3);
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            variables_pad(&lists[i], size, extra);
            vector_each(entry, &lists[i]) bytes[i] += strlen(*entry);
            assert_int_equal(lists[i].count, size.count);
            assert_int_equal(bytes[i], bytes[0]);
            string_list_free(&lists[i]);
        }
    }
}

// -1 if there is none.
static double figure_in(const char *pattern, const char *out, const char *err) {
    struct figure_rule rule = {.metric = "m", .pattern = (char *)pattern};
    struct benchmark_plan benchmark = {.figures = {&rule, 1, 1}};
    reading_list readings = {0};
    struct error why;
    bool read = readings_from_output(&readings, &benchmark, (struct slice){out, strlen(out)},
                                     (struct slice){err, strlen(err)}, &why);
    double value = read ? readings.items->value : -1;
    vector_free(&readings);
    return value;
}

static void the_last_match_gives_the_figure(void **state) {
    (void)state;
    assert_true(figure_in("t=([0-9]+)", "t=1\nt=2 t=34\nend\n", "") == 34);
    assert_true(figure_in("^t=([0-9]+)$", "t=1\rt=2\r\nxt=3", "") == 2);
    assert_true(figure_in("t=([0-9.e-]+)", "", "t=1.5e-3") == 1.5e-3);
    assert_true(figure_in("([0-9]*)", "a 12 b", "") == 12);
    assert_true(figure_in("t=(.*)", "t=1,234,567.5", "") == 1234567.5);
    static const char *const no_numbers[] = {"t=1,5", "t=0,125", "t=nan", "t=inf",
                                             "t=",    "t=1x",    ""};
    for (size_t i = 0; i < COUNT_OF(no_numbers); i++)
        assert_true(figure_in("t=(.*)", no_numbers[i], "") == -1);
}

static size_t load_warnings(struct machine_load used) {
    struct result *result = result_new();
    warn_if_busy(result, used, 2);
    size_t count = result->warnings.count;
    result_free(result);
    return count;
}

static void only_other_work_makes_the_machine_busy(void **state) {
    (void)state;
    assert_int_equal(load_warnings((struct machine_load){.clock = 10, .busy = 21, .ours = 20}), 0);
    assert_int_equal(load_warnings((struct machine_load){.clock = 10, .busy = 1e4, .ours = 9}), 1);
    assert_int_equal(load_warnings((struct machine_load){.clock = 10, .stolen = 4}), 1);
    assert_int_equal(load_warnings((struct machine_load){.clock = 0.1, .busy = 100}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_takes_each_place_once_in_a_block),
        cmocka_unit_test(no_variant_is_favoured_in_the_first_round),
        cmocka_unit_test(commands_split_as_in_a_shell),
        cmocka_unit_test(shell_syntax_is_refused),
        cmocka_unit_test(padded_environments_are_equal_in_size),
        cmocka_unit_test(the_last_match_gives_the_figure),
        cmocka_unit_test(only_other_work_makes_the_machine_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
