#include "process/interrupt.h"

#include "process/clock.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t latest, count;

static void record(int number) {
    latest = number;
    count++;
}

void interrupt_catch(void) {
    clock_skip_suspensions();
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) continue; // under nohup
        sigaction(numbers[i], &(struct sigaction){.sa_handler = record, .sa_flags = SA_RESTART},
                  NULL);
    }
}

int interrupt_signal(void) {
    return latest;
}

int interrupt_count(void) {
    return count;
}
