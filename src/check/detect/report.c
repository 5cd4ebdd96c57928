#include "check/detect/report.h"

#include "base/os.h"
#include "base/text.h"
#include "check/base/locks.h"
#include "check/base/settings.h"
#include "check/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_REPORTS = 1000, SEEN_BITS = 11, SEEN_SLOTS = 1 << SEEN_BITS };
_Static_assert(SEEN_SLOTS > MOST_REPORTS + 1, "a search of the table must meet an empty slot");

static const char *const titles[] = {[DOUBLE_FREE] = "double free",
                                     [INVALID_FREE] = "invalid free",
                                     [WRITE_BEFORE] = "write before a block",
                                     [WRITE_PAST] = "write past a block",
                                     [WRITE_AFTER_FREE] = "write after free",
                                     [WRONG_SIZE] = "wrong size",
                                     [MISMATCH] = "mismatch",
                                     [INVALID_QUERY] = "invalid pointer",
                                     [LEAK] = "leak",
                                     [INDIRECT_LEAK] = "indirect leak",
                                     [CRASH] = "crash"};

/* The report lock guards all of these. */
static struct sighting {
    unsigned problem; /* Plus one, so that 0 is an empty slot. */
    stack_id first, second;
} seen[SEEN_SLOTS];
static size_t reports;
static char text[64 << 10];
static size_t length;
static int saved_errno;

static _Atomic bool needs_status;

/* Leaves room for the newlines that end a line and a report. Paths and names are the user's. */
static void add_list(const char *format, va_list arguments) {
    size_t room = excess_over(sizeof text - 2, length);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): clang-tidy 14 misses the va_start
    int wanted = vsnprintf(text + length, room, format, arguments);
    size_t end = length + (wanted > 0 && room ? min_size((size_t)wanted, room - 1) : 0);
    for (; length < end; length++)
        if ((unsigned char)text[length] < ' ' || text[length] == '\177') text[length] = '?';
}

static PRINTF_LIKE(1) void add(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_list(format, arguments);
    va_end(arguments);
}

static void end_line(void) {
    if (length < sizeof text - 1) text[length++] = '\n';
}

static void end_line_with_process(void) {
    add(" [%s, process %d]", program_invocation_short_name, (int)getpid());
    end_line();
}

/* The collector is opened each time, since programs close descriptors that they do not know.
 * Returns whether it got the text. */
static bool deliver(void) {
    int fd = *collector_path ? os_open(collector_path, O_WRONLY | O_APPEND | O_NOFOLLOW) : -1;
    bool is_collected = fd >= 0 && os_write(fd, text, length) == 0;
    if (fd >= 0) os_close(fd);
    if (!is_collected) os_write(text_stderr(), text, length);
    length = 0;
    return is_collected;
}

static void enter(void) {
    take_lock(REPORT_LOCK);
    saved_errno = errno;
}

static void leave(void) {
    errno = saved_errno;
    drop_lock(REPORT_LOCK);
}

static void deliver_note(const char *note) {
    add("gtmalloc: %s", note);
    end_line_with_process();
    deliver();
}

void report_note(const char *note) {
    enter();
    deliver_note(note);
    leave();
}

static bool is_new(struct sighting sighting) {
    uint32_t mixed = (sighting.first * 31 + sighting.second) * 31 + sighting.problem;
    for (size_t i = mixed * 0x9e3779b9u >> (32 - SEEN_BITS);; i = (i + 1) % SEEN_SLOTS) {
        if (seen[i].problem == sighting.problem && seen[i].first == sighting.first &&
            seen[i].second == sighting.second)
            return false;
        if (seen[i].problem) continue;
        seen[i] = sighting;
        return true;
    }
}

bool report_begin(enum problem problem, stack_id first, stack_id second) {
    enter();
    if (reports <= MOST_REPORTS && is_new((struct sighting){problem + 1, first, second})) {
        if (++reports <= MOST_REPORTS) {
            add(CHECK_REPORT_PREFIX "%s: ", titles[problem]);
            return true;
        }
        deliver_note("the checker has made 1000 reports, and leaves out the rest");
    }
    leave();
    return false;
}

void report_headline(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_list(format, arguments);
    va_end(arguments);
    end_line_with_process();
}

void report_stack(stack_id id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add("  ");
    add_list(format, arguments);
    va_end(arguments);
    end_line();
    const struct call_stack *stack = stack_of(id);
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->depth; frame++) {
        add(CHECK_FRAME_PREFIX "%s+0x%zx", frame->module ? frame->module->path : "?",
            (size_t)frame_offset(frame));
        end_line();
    }
}

const char *family_allocator(enum family family) {
    static const char *const names[] = {[FAMILY_MALLOC] = "malloc",
                                        [FAMILY_NEW] = "new",
                                        [FAMILY_NEW_ARRAY] = "new[]",
                                        [FAMILY_IN_HEAP] = "gt_heap_alloc",
                                        [FAMILY_HEAP_ITSELF] = "gt_heap_new"};
    return names[family];
}

void report_history(const struct block *block) {
    if (block->record->released) report_stack(block->record->released, "freed");
    report_stack(block->record->allocated, "allocated");
}

void report_end(void) {
    text[length++] = '\n';
    if (!deliver()) needs_status = true;
    leave();
}

bool report_needs_status(void) {
    return needs_status;
}

void report_after_fork(void) {
    needs_status = false;
}
