#include "model/machine_state.h"

#include <math.h>

static const char speed_key[] = "machine-speed", error_key[] = "machine-speed-error",
                  busy_key[] = "machine-busy";

void machine_state_record(struct facts *environment, struct machine_state state) {
    facts_setf(environment, speed_key, "%.5g", state.speed);
    facts_setf(environment, error_key, "%.3f", state.speed_error);
    facts_setf(environment, busy_key, "%.3f", fmin(state.busy, 0.999));
}

static double number_of(const struct facts *environment, const char *key) {
    const char *text = facts_get(environment, key);
    char *end = NULL;
    double number = text ? strtod(text, &end) : NAN;
    return end != text && !*end ? number : NAN;
}

bool machine_state_read(const struct facts *environment, struct machine_state *state) {
    *state = (struct machine_state){number_of(environment, speed_key),
                                    fmin(fmax(number_of(environment, error_key), 0), 1),
                                    number_of(environment, busy_key)};
    return isnormal(state->speed) && state->speed > 0 && state->busy >= 0 && state->busy < 1;
}
