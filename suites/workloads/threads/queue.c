/* Producers and consumers: half of the threads only allocate and the others only free. Blocks go
 * through one bounded queue in batches, so that its lock costs little beside malloc. */
#include "threads.h"

enum { BATCH = 2048, QUEUE_LENGTH = 16 };

struct batch {
    void *blocks[BATCH];
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_room, has_batch;
    struct batch *ring[QUEUE_LENGTH];
    long put, taken, total; /* batches; taken <= put <= taken + QUEUE_LENGTH */
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .has_room = PTHREAD_COND_INITIALIZER,
           .has_batch = PTHREAD_COND_INITIALIZER};

static int producers;

static void put(struct batch *batch) {
    pthread_mutex_lock(&queue.lock);
    while (queue.put - queue.taken == QUEUE_LENGTH) pthread_cond_wait(&queue.has_room, &queue.lock);
    queue.ring[queue.put++ % QUEUE_LENGTH] = batch;
    pthread_mutex_unlock(&queue.lock);
    pthread_cond_signal(&queue.has_batch);
}

/* NULL once every batch has been taken. */
static struct batch *take(void) {
    pthread_mutex_lock(&queue.lock);
    while (queue.taken == queue.put && queue.taken < queue.total)
        pthread_cond_wait(&queue.has_batch, &queue.lock);
    struct batch *batch = queue.taken < queue.put ? queue.ring[queue.taken++ % QUEUE_LENGTH] : NULL;
    pthread_mutex_unlock(&queue.lock);
    if (batch)
        pthread_cond_signal(&queue.has_room);
    else
        pthread_cond_broadcast(&queue.has_batch);
    return batch;
}

static void produce(int index) {
    uint64_t state = seed_for(index);
    for (long left = queue.total / producers; left > 0; left--) {
        struct batch *batch = touched(sizeof *batch);
        for (int i = 0; i < BATCH; i++) batch->blocks[i] = touched(draw_size(&state, 16, 4));
        put(batch);
    }
}

static void consume(void) {
    for (struct batch *batch; (batch = take()); free(batch))
        for (int i = 0; i < BATCH; i++) free(batch->blocks[i]);
}

static void produce_or_consume(int index) {
    if (index < producers)
        produce(index);
    else
        consume();
}

double producer_consumer(void) {
    if (thread_count < 2) refuse("producer-consumer needs at least 2 threads");
    producers = thread_count / 2;
    queue.total = producers * scaled(6e6 / BATCH / producers, scale);
    double start = now();
    in_threads(thread_count, produce_or_consume);
    return (now() - start) * 1e9 / (double)(queue.total * BATCH);
}
