#include "symbols/symbols.h"

#include "base/text.h"

#include <setjmp.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <link.h>

static __attribute__((noinline)) uint64_t calling_address(void) {
    Dl_info info;
    struct link_map *map;
    assert_true(dladdr1(__builtin_return_address(0), &info, (void **)&map, RTLD_DL_LINKMAP));
    return (uintptr_t)__builtin_return_address(0) - 1 - map->l_addr;
}

enum { INLINED_LINE = __LINE__ + 2 };
static inline __attribute__((always_inline)) uint64_t inlined(void) {
    return calling_address();
}

static void names_inlined_functions_and_lines(void **state) {
    (void)state;
    struct symbols symbols = {0};
    int line = __LINE__ + 1;
    place_list places = symbols_find(&symbols, "/proc/self/exe", inlined());
    assert_int_equal(places.count, 2);
    assert_string_equal(places.items[0].function, "inlined");
    assert_int_equal(places.items[0].line, INLINED_LINE);
    assert_string_equal(places.items[1].function, __func__);
    assert_int_equal(places.items[1].line, line);
    assert_true(text_ends_with(places.items[1].file, "symbols_test.c"));
    place_list_free(&places);
    symbols_free(&symbols);
}

static void knows_nothing_of_what_it_cannot_read(void **state) {
    (void)state;
    const char *paths[] = {"/no/such/file", "/", "CMakeLists.txt", "/proc/self/exe"};
    struct symbols symbols = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        place_list places = symbols_find(&symbols, paths[i], UINT64_MAX / 2);
        assert_int_equal(places.count, 1);
        assert_null(places.items[0].function);
        assert_null(places.items[0].file);
        place_list_free(&places);
    }
    symbols_free(&symbols);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_inlined_functions_and_lines),
                                       cmocka_unit_test(knows_nothing_of_what_it_cannot_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
