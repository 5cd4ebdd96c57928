#include "base/file.h"
#include "base/index.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <setjmp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static void assert_made(char *made, const char *expected) {
    assert_string_equal(made, expected);
    free(made);
}

static void quantities_parse_whole_or_not_at_all(void **state) {
    (void)state;
    struct error error;
    double value = 0;
    uint64_t bytes = 0;
    assert_true(parse_time("250ms", &value, &error) && value == 0.25);
    assert_true(parse_time("2m", &value, &error) && value == 120);
    assert_true(parse_percent("5%", &value, &error) && value == 0.05);
    assert_true(parse_size("1.5GiB", &bytes, &error) && bytes == 3ULL << 29);
    static const char *const bad[] = {"", "-1", "nan", "inf", "1e999", "0x10", "5 apples", "."};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_time(bad[i], &value, &error));
        assert_false(parse_percent(bad[i], &value, &error));
        assert_false(parse_size(bad[i], &bytes, &error));
        assert_false(parse_count(bad[i], 0, 100, &bytes, &error));
    }
}

static void figures_round_into_the_next_unit(void **state) {
    (void)state;
    assert_string_equal(format_time(0.9996).text, "1.00 s");
    assert_string_equal(format_time(0.0005124).text, "512 us");
    assert_string_equal(format_size(3 << 20).text, "3.00 MiB");
    assert_string_equal(format_value(4.1e6, "1/s").text, "4.10M/s");
    assert_string_equal(format_percent(0.0996).text, "10%");
    assert_string_equal(format_duration(200).text, "3 min 20 s");
}

static void exact_figures_read_back(void **state) {
    (void)state;
    assert_string_equal(format_exact(0.51).text, "0.51");
    assert_string_equal(format_exact(-1200).text, "-1200");
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        double digits = i % 2 ? random_unit(&random) : (double)random_below(&random, 100000);
        double value = digits / pow(10, (double)random_below(&random, 40) - 15);
        assert_true(strtod(format_exact(value).text, NULL) == value);
    }
}

static void text_is_made_safe(void **state) {
    (void)state;
    assert_made(utf8_repair("a\xc0\xaf\0\xc3\xa9\xe2", 7), "aÀ¯ éâ");
    assert_made(text_printable("\xed\xa0\x80 \xf4\x90\x80\x80 é"),
                "\\xed\\xa0\\x80 \\xf4\\x90\\x80\\x80 é");
    assert_made(text_printable("\x1b[2J\xc2\x9b\n"), "\\x1b[2J\\x9b\\x0a");
    assert_made(text_printable_lines("a\r\nb\rc"), "a\nb\\x0dc");
    assert_made(text_shorten("abcdefghijklmnop", 9), "abc...nop");
    char *wide = text_shorten("日本語のベンチマーク", 10);
    assert_in_range(text_width(wide), 7, 10);
    free(wide);
}

static void misspellings_get_a_suggestion(void **state) {
    (void)state;
    static const char *const words[] = {"runs", "warmup", "export-json"};
    assert_string_equal(text_nearest("wamrup", words, 3), "warmup");
    assert_string_equal(text_nearest("export", words, 3), "export-json");
    assert_null(text_nearest("colour", words, 3));
}

static void index_numbers_keys_in_order(void **state) {
    (void)state;
    struct index index = {0};
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < 5000; i++)
            assert_int_equal(index_add_bytes(&index, &i, sizeof i), i);
    assert_true(index_find(&index, "absent") == NOT_FOUND);
    index_free(&index);
}

static void replacing_keeps_links_and_modes(void **state) {
    (void)state;
    char folder[] = "/tmp/gauntlet-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    struct error error;
    struct stat status;
    struct buffer contents = {0};
    assert_true(file_replace("file", "old", 3, &error));
    assert_int_equal(chmod("file", 0640) | symlink("file", "link"), 0);
    assert_true(file_check_writable("link", &error) && file_replace("link", "newer", 5, &error));
    assert_true(file_read("file", 5, &contents, &error));
    assert_string_equal(buffer_text(&contents), "newer");
    assert_true(stat("file", &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_true(file_same("./link", "file"));
    assert_false(file_read("file", 4, &contents, &error));
    assert_false(file_check_writable("no/such", &error) || file_check_writable(".", &error));
    // The folder goes only if no draft was left in it.
    assert_int_equal(unlink("link") | unlink("file") | chdir("/") | rmdir(folder), 0);
    buffer_free(&contents);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_parse_whole_or_not_at_all),
        cmocka_unit_test(figures_round_into_the_next_unit),
        cmocka_unit_test(exact_figures_read_back),
        cmocka_unit_test(text_is_made_safe),
        cmocka_unit_test(misspellings_get_a_suggestion),
        cmocka_unit_test(index_numbers_keys_in_order),
        cmocka_unit_test(replacing_keeps_links_and_modes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
