#include "trial/stage.h"

// Each copy takes over the processor that the last one left. Otherwise each would keep its own, and
// processors drift apart: virtual ones have different neighbours on the host.
static bool give_turn(struct stage *stage, const struct copy *copy, double share, int *cpu) {
    struct process *program = &stage->program;
    process_give_turn(program, (struct launch_turn){share * copy->turn, *cpu});
    if (!process_wait(program, stage->workspace, NULL, stage->error)) return false;
    if (program->held && program->report.cpu != NO_CPU) *cpu = program->report.cpu;
    if (program->report.unstoppable)
        stage->outcome->spoiled = "has a process that you may not stop, as under sudo";
    else if (program->held && program->report.wall > copy->patience)
        stage->outcome->spoiled =
            "took far longer than by itself, as if it waited for another copy";
    if (stage->outcome->spoiled) stage_end_program(stage);
    // Between turns a look costs no copy any time.
    if (program->held && stage_meter_plan(stage).seeks_lost_children)
        tree_watch_tend(&stage->program_meter.watch);
    return true;
}

static bool run_programs(struct stage *stages, const struct copy *copies, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!stages[i].outcome->failed && !stage_start_program(&stages[i], true)) return false;
    int cpu = NO_CPU;
    for (bool any_held = true, first = true; any_held; first = false) {
        any_held = false;
        for (size_t i = 0; i < count; i++) {
            // Staggered first turns keep any copy from being ahead of the others throughout.
            double share = first ? ((double)i + 0.5) / (double)count : 1;
            if (stages[i].program.held && !give_turn(&stages[i], &copies[i], share, &cpu))
                return false;
            any_held |= stages[i].program.held;
        }
    }
    for (struct stage *stage = stages; stage < stages + count; stage++)
        if (stage->program.reported && !stage_judge_program(stage, true) && !stage->outcome->failed)
            return false;
    return true;
}

bool trial_run_in_turns(struct workspace *workspace, const struct copy *copies, size_t count,
                        struct error *error) {
    struct stage *stages = xcalloc(count, sizeof *stages);
    bool *prepared = xcalloc(count, sizeof *prepared), ran = true;
    for (size_t i = 0; i < count; i++) {
        stage_open(&stages[i], workspace, &copies[i].trial, copies[i].outcome, error);
        prepared[i] = ran && stage_prepare(&stages[i]);
        ran = prepared[i] || copies[i].outcome->failed;
    }
    ran = ran && run_programs(stages, copies, count);
    for (size_t i = 0; i < count; i++) stage_end_program(&stages[i]);
    for (size_t i = 0; i < count; i++) {
        if (ran && prepared[i]) ran = stage_conclude(&stages[i]) || copies[i].outcome->failed;
        stage_close(&stages[i]);
    }
    free(prepared);
    free(stages);
    return ran;
}
