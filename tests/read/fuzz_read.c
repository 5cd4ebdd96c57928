// Any bytes give either a sound result or a message that names the file.
#undef NDEBUG
#include "base/text.h"
#include "read/read.h"

#include <assert.h>
#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void check_series(const struct result *result, const struct series *series) {
    assert(result_find(result, series->benchmark, series->variant, series->metric) == series);
    vector_each(sample, &series->samples) {
        assert(isfinite(sample->value));
        assert(isfinite(sample->step) && sample->step >= 0);
        assert(sample->round >= NO_ROUND);
        assert(sample->source < result->sources.count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    struct error error = {""};
    struct result *result = read_result_bytes("input", bytes, length, &error);
    if (!result) {
        assert(text_starts_with(error.text, "input:"));
        return 0;
    }
    vector_each(series, &result->series) check_series(result, *series);
    result_free(result);
    return 0;
}
