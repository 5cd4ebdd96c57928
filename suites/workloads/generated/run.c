/* Gives each phase's jobs to threads or forked workers, and measures the peak.
 *
 * Threads that run at once keep in step, as they would with a core each, so that the peak depends
 * little on the scheduler. The table of pointers is outside the heap, and no part of the figure. */
#include "job.h"

#include <malloc.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

static struct job jobs[MOST_THREADS];

/* Pooled threads start when first needed, and sleep between jobs until the process ends. */
static sem_t wake[MOST_THREADS], finished;
static int pool_size;
static pthread_barrier_t in_step;

static void *do_job(void *argument) {
    struct job *job = argument;
    const struct phase *phase = job->phase;
    job_allocate(job, phase->crew == CREW_TOGETHER ? &in_step : NULL);
    if (phase->crew == CREW_TOGETHER) {
        job_free(phase->is_handed_over ? &jobs[(job - jobs + 1) % phase->jobs] : job);
    } else if (!phase->is_handed_over) {
        job_free(job);
    }
    return NULL;
}

static void *serve(void *argument) {
    struct job *job = argument;
    while (sem_wait(&wake[job - jobs]) == 0) {
        do_job(job);
        sem_post(&finished);
    }
    fail("sem_wait");
}

static void start_pooled(int index) {
    for (; pool_size <= index; pool_size++) {
        sem_init(&wake[pool_size], 0, 0);
        start_thread(serve, &jobs[pool_size]);
    }
    sem_post(&wake[index]);
}

static void run_together(const struct phase *phase) {
    pthread_barrier_init(&in_step, NULL, phase->jobs);
    for (int i = 0; i < phase->jobs; i++) start_pooled(i);
    for (int i = 0; i < phase->jobs; i++) sem_wait(&finished);
    pthread_barrier_destroy(&in_step);
}

static void run_in_turn(const struct phase *phase) {
    for (int i = 0; i < phase->jobs; i++) {
        if (phase->crew == CREW_IN_TURN) {
            start_pooled(i);
            sem_wait(&finished);
        } else {
            pthread_join(start_thread(do_job, &jobs[i]), NULL);
        }
        if (phase->is_handed_over) job_free(&jobs[i]);
    }
}

/* What the workers would add to their parent if all were alive at once, in MiB. */
static double run_forked(const struct phase *phase) {
    double *sum = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (sum == MAP_FAILED) fail("mmap");
    for (int i = 0; i < phase->jobs; i++) {
        pid_t worker = fork();
        if (worker == 0) {
            job_allocate(&jobs[i], NULL);
            *sum += private_mib() - (double)(slots_for_job(phase) * sizeof(void *)) / MIB;
            _exit(0);
        }
        reap(worker);
    }
    return *sum;
}

/* Returns the peak that the kernel's mark for this process does not show, if there is one. */
static double run_phase(const struct phase *phase) {
    if (phase->crew == CREW_FORKED) return status_mib("VmRSS:") + run_forked(phase);
    if (phase->crew == CREW_MAIN)
        do_job(&jobs[0]);
    else if (phase->crew == CREW_TOGETHER)
        run_together(phase);
    else
        run_in_turn(phase);
    return 0;
}

void run_recipe(const struct recipe *recipe, int first, int last, double peaks[]) {
    size_t count = 0;
    for (int i = first; i <= last; i++)
        count += recipe->phases[i].jobs * slots_for_job(&recipe->phases[i]);
    void **oldest = outside_heap(count * sizeof *oldest), **unused = oldest;
    sem_init(&finished, 0, 0);

    double peak = 0;
    for (int i = first; i <= last; i++) {
        const struct phase *phase = &recipe->phases[i];
        while (phase->clears && oldest < unused) free(*oldest++);
        for (int job = 0; job < phase->jobs; job++, unused += slots_for_job(phase))
            jobs[job] =
                (struct job){phase, state_for(recipe->seed, 1 + i * MOST_THREADS + job), unused};
        double with_workers = run_phase(phase), alone = status_mib("VmHWM:");
        if (with_workers > peak) peak = with_workers;
        if (alone > peak) peak = alone;
        peaks[i] = peak - (double)(count * sizeof *oldest) / MIB;
        if (phase->trims) malloc_trim(0);
    }
}
