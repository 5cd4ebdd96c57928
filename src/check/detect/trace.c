#include "check/detect/trace.h"

#include "base/os.h"
#include "base/text.h"
#include "check/base/locks.h"

#include <fcntl.h>

enum { LONGEST_PATH = 400 };

/* Changed and used under the report lock; read without it to skip the lock. */
static _Atomic int log_fd = -1;

static void mark(const char *line) {
    struct text text = {.fd = log_fd};
    text_add(&text, line);
    text_flush(&text);
}

void trace_start(const char *path) {
    take_lock(REPORT_LOCK);
    if (log_fd < 0) {
        log_fd = os_open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
        if (log_fd >= 0) mark("= Start\n");
    }
    drop_lock(REPORT_LOCK);
}

void trace_stop(void) {
    take_lock(REPORT_LOCK);
    if (log_fd >= 0) {
        mark("= End\n");
        os_close(log_fd);
        log_fd = -1;
    }
    drop_lock(REPORT_LOCK);
}

static void add_hexadecimal(struct text *text, uintptr_t number) {
    text_add_address(text, (void *)number); // NOLINT(performance-no-int-to-ptr): only printed
}

static COLD void log_block(const struct block *block, const struct call_stack *stack) {
    bool is_live = block->facts.state == STATE_LIVE;
    take_lock(REPORT_LOCK);
    struct text text = {.fd = log_fd};
    if (stack->depth && stack->frames->module) {
        text_add(&text, "@ ");
        text_add_untrusted(&text, stack->frames->module->path, LONGEST_PATH);
        text_add(&text, ":[");
        add_hexadecimal(&text, frame_offset(stack->frames));
        text_add(&text, "] ");
    }
    text_add(&text, is_live ? "+ " : "- ");
    text_add_address(&text, block->start);
    if (is_live) {
        text_add(&text, " ");
        add_hexadecimal(&text, block->facts.size);
    }
    text_add(&text, "\n");
    text_flush(&text);
    drop_lock(REPORT_LOCK);
}

void trace_block(const struct block *block, stack_id stack) {
    if (unlikely(load_relaxed(&log_fd) >= 0)) log_block(block, stack_of(stack));
}
