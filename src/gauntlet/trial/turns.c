#include "trial/stage.h"

static bool give_turn(struct stage *stage, const struct copy *copy) {
    struct process *program = &stage->program;
    process_give_turn(program, copy->turn);
    if (!process_wait(program, stage->workspace, NULL, stage->error)) return false;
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
    for (bool any_held = true; any_held;) {
        any_held = false;
        for (size_t i = 0; i < count; i++) {
            if (stages[i].program.held && !give_turn(&stages[i], &copies[i])) return false;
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
