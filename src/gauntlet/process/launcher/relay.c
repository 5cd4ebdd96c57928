#include "process/launcher/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CHUNK_BYTES = 65536, TAIL_BYTES = 16 << 20 };
// Longer naps wake less often, but a sudden flood waits for the nap to end.
#define SHORTEST_NAP 0.00025
#define LONGEST_NAP 0.004

bool relay_open(struct relay *relay, int file, int capacity) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return false;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[0], F_SETPIPE_SZ, capacity); // a user's pipes have a quota, so it may stay small
    *relay = (struct relay){.source = ends[0],
                            .sink = ends[1],
                            .file = file,
                            .capacity = (size_t)fcntl(ends[0], F_GETPIPE_SZ)};
    return true;
}

void relay_start(struct relay *relay, double now) {
    if (relay->sink >= 0) close(relay->sink);
    relay->sink = -1;
    relay->wake_at = now + 4 * SHORTEST_NAP; // no program fills the pipe while it is being loaded
}

static size_t copy_chunk(struct relay *relay) {
    static char chunk[CHUNK_BYTES];
    ssize_t length = relay->source < 0 ? -1 : read(relay->source, chunk, sizeof chunk);
    if (length == 0) {
        close(relay->source);
        relay->source = -1;
    }
    if (length <= 0) return 0;
    if (relay->keeps_tail && relay->total > TAIL_BYTES && ftruncate(relay->file, 0) == 0)
        relay->total = 0;
    for (ssize_t done = 0, written; done < length && !relay->error; done += written)
        if ((written = write(relay->file, chunk + done, (size_t)(length - done))) < 0)
            relay->error = errno;
    relay->total += (size_t)length;
    return (size_t)length;
}

void relay_step(struct relay *relay, double now) {
    size_t length = copy_chunk(relay);
    relay->burst += length;
    if (length == CHUNK_BYTES) return;
    bool was_silent = now > relay->wake_at + LONGEST_NAP;
    if (relay->burst > relay->capacity / 2)
        relay->nap = 0;
    else if (was_silent || relay->nap < SHORTEST_NAP)
        relay->nap = SHORTEST_NAP;
    else if (relay->burst < relay->capacity / 8 && relay->nap < LONGEST_NAP)
        relay->nap *= 2;
    relay->burst = 0;
    relay->wake_at = now + relay->nap;
}

void relay_flush(struct relay *relay) {
    // What lingers may go on writing, and must not keep us here.
    for (size_t copied = 0, length; copied <= relay->capacity && (length = copy_chunk(relay));)
        copied += length;
}
