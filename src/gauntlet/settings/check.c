#include "settings/check.h"

#include "base/text.h"
#include "settings/ask.h"

static const struct owner {
    const char *allocator;
    const char *prefix; // of its variables
    const char *trace;  // text in any code that reads them; NULL for the variable's own name
    setting_checker *check;
} owners[] = {
    {"glibc", GLIBC_VARIABLE "=", NULL, check_glibc},
    {"gtmalloc", "GTMALLOC_", "GTMALLOC_", check_gtmalloc},
    {"jemalloc", JEMALLOC_VARIABLE "=", NULL, check_jemalloc},
    {"mimalloc", "MIMALLOC_", "mimalloc_", check_mimalloc},
    {"tcmalloc", "TCMALLOC_", NULL, check_tcmalloc},
};
static const struct owner *const glibc = &owners[0];

static const struct owner *owner_of(const struct setting *setting) {
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (text_starts_with(setting->assignment, owners[i].prefix)) return &owners[i];
    if (text_starts_with(setting->variable, "mimalloc_")) // it alone ignores case
        return owner_of(&(struct setting){.assignment = "MIMALLOC_"});
    return glibc_tunable_of(setting->variable) ? glibc : NULL;
}

// One program of the run, and the allocator that served it.
struct served {
    struct asking asking;
    const char *program;
    const char *allocator; // NULL if it cannot be asked
    const struct command *command;
};

// A program may have a second allocator inside it, or be a script that reads the variable.
static bool program_may_read(const struct served *served, const char *text) {
    enum { LARGEST_SCRIPT = 1 << 20 };
    vector_each(word, &served->command->words) {
        if (strstr(*word, text) || file_mentions(*word, text, LARGEST_SCRIPT)) return true;
    }
    return code_mentions(&served->asking, served->program, text) ||
           (!served->allocator && code_mentions(&served->asking, served->asking.library, text));
}

// The variable that was meant, if both the name and the value look like those of a known one.
static const char *variable_meant(const struct setting *setting, struct facts *known) {
    double number;
    if (strstr(setting->value, "glibc."))
        facts_set(known, GLIBC_VARIABLE, "");
    else if (strchr(setting->value, ':'))
        facts_set(known, JEMALLOC_VARIABLE, "");
    else if (setting_number(setting->value, &number))
        glibc_add_variables(known);
    const char *names[16];
    size_t count = 0;
    for (; count < facts_count(known) && count < COUNT_OF(names); count++)
        names[count] = facts_key(known, count);
    bool about_malloc = strstr(setting->variable, "ALLOC") || strstr(setting->variable, "TUN");
    return about_malloc ? text_nearest(setting->variable, names, count) : NULL;
}

static enum setting_state check_stranger(const struct served *served, const struct setting *setting,
                                         struct error *why) {
    struct facts known = {0};
    const char *meant = variable_meant(setting, &known);
    enum setting_state state = SETTING_IN_FORCE; // the program's own business
    if (meant && !program_may_read(served, setting->variable)) {
        error_format(why, "nothing in %s reads that variable; did you mean %s?",
                     basename(served->program), meant);
        state = SETTING_IGNORED;
    } else if (strstr(setting->variable, "ALLOC") || !served->allocator) {
        error_format(why, "there is no way to ask about it");
        state = SETTING_UNCHECKED;
    }
    facts_free(&known);
    return state;
}

static enum setting_state check_one(const struct served *served, const struct setting *setting,
                                    struct error *why) {
    const struct owner *owner = owner_of(setting);
    if (!owner) return check_stranger(served, setting, why);
    if (text_equal(owner->allocator, served->allocator))
        return owner->check(&served->asking, setting, why);
    // glibc's other tunables, such as those of threads, hold under any allocator.
    if (text_equal(setting->variable, GLIBC_VARIABLE) &&
        text_starts_with(setting->name, "glibc.") &&
        !text_starts_with(setting->name, "glibc.malloc."))
        return check_glibc(&served->asking, setting, why);
    // An unknown library may pass its calls on to glibc.
    if (owner == glibc
            ? !served->allocator
            : program_may_read(served, owner->trace ? owner->trace : setting->variable)) {
        error_format(why, "%s may read it, and cannot be asked", basename(served->program));
        return SETTING_UNCHECKED;
    }
    error_format(why,
                 "it is a setting of %s, and %s gets its memory from %s; give the variant that "
                 "allocator, as in -a NAME=%s",
                 owner->allocator, basename(served->program),
                 served->allocator ? served->allocator : basename(served->asking.library),
                 owner->allocator);
    return SETTING_IGNORED;
}

// A setting is as good as its best case among the programs of the run.
static void judge_setting(const struct served *programs, size_t count,
                          const struct setting *setting, struct settings_verdict *verdict) {
    struct error why = {"the program's allocator is not known"}, other;
    bool matters = owner_of(setting) || strstr(setting->variable, "ALLOC");
    enum setting_state best = matters ? SETTING_UNCHECKED : SETTING_IN_FORCE;
    for (size_t i = 0; i < count && (i == 0 || best != SETTING_IN_FORCE); i++) {
        enum setting_state state = check_one(&programs[i], setting, &other);
        const struct owner *owner = owner_of(setting);
        bool from_owner = owner && text_equal(owner->allocator, programs[i].allocator);
        if (i > 0 && (state > best || (state == best && !from_owner))) continue;
        best = state;
        why = other;
    }
    if (best == SETTING_IGNORED)
        verdict->refusal =
            xformat("its setting %s would not take effect: %s", setting->assignment, why.text);
    if (best == SETTING_UNCHECKED)
        vector_push(&verdict->unchecked,
                    xformat("%s could not be checked: %s", setting->assignment, why.text));
}

// Those of the variant's settings that it does not share with every other.
static setting_list own_settings(const struct trial *trial) {
    setting_list given = {0}, shared = {0}, own = {0};
    string_list inherited = variables_inherited(), variables = {0};
    variables_set_all(&inherited, &trial->benchmark->environment);
    string_list settings = variant_settings(trial->variant, trial->benchmark);
    variables_set_all(&variables, &settings);
    string_list_free(&settings);
    vector_each(assignment, &inherited) settings_add(&shared, *assignment);
    vector_each(assignment, &variables) settings_add(&given, *assignment);
    vector_each(setting, &given) {
        const struct setting *same = settings_find(&shared, setting);
        bool unsets = !*setting->value && text_equal(setting->name, setting->variable);
        if (!unsets && !(same && text_equal(same->value, setting->value)))
            settings_add(&own, setting->assignment);
    }
    setting_list_free(&given);
    setting_list_free(&shared);
    string_list_free(&variables);
    string_list_free(&inherited);
    return own;
}

struct settings_verdict settings_check(struct workspace *workspace, const struct trial *trial,
                                       const struct evidence *evidence) {
    struct settings_verdict verdict = {0};
    setting_list settings = own_settings(trial);
    if (!settings.count) return verdict;

    const struct benchmark_plan *plan = trial->benchmark;
    const command_list *subjects =
        plan->server.commands.count ? &plan->server.commands : &plan->programs;
    string_list variables = trial_variables(workspace, trial);
    size_t count = facts_count(&evidence->served);
    struct served *programs = xcalloc(count, sizeof *programs);
    for (size_t i = 0; i < count; i++) {
        struct served *served = &programs[i];
        *served = (struct served){{workspace, facts_value(&evidence->served, i), &variables},
                                  facts_key(&evidence->served, i),
                                  .command = command_for(subjects, trial->variant->build)};
        if (i > 0 && text_equal(served->asking.library, served[-1].asking.library))
            served->allocator = served[-1].allocator;
        else if (!text_equal(served->program, served->asking.library))
            served->allocator = ask_allocator(&served->asking);
    }
    vector_each(setting, &settings) {
        if (!verdict.refusal) judge_setting(programs, count, setting, &verdict);
    }
    // An interrupt leaves questions unanswered, and that says nothing about the settings.
    if (workspace_interrupted(workspace)) settings_verdict_free(&verdict);
    free(programs);
    string_list_free(&variables);
    setting_list_free(&settings);
    return verdict;
}

void settings_verdict_free(struct settings_verdict *verdict) {
    free(verdict->refusal);
    string_list_free(&verdict->unchecked);
    *verdict = (struct settings_verdict){0};
}

const char *settings_allocator(struct workspace *workspace, const struct evidence *evidence) {
    if (!evidence->library || facts_get(&evidence->served, evidence->library)) return NULL;
    string_list variables = variables_inherited();
    const char *allocator =
        ask_allocator(&(struct asking){workspace, evidence->library, &variables});
    string_list_free(&variables);
    return allocator;
}
