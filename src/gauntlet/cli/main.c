#include "base/text.h"
#include "cli/help.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const struct cli_command *find_command(const char *name, struct error *error) {
    VECTOR(const char *) names = {0};
    const struct cli_command *found = NULL;
    for (const struct cli_command *const *command = cli_commands; *command; command++) {
        if (text_equal((*command)->name, name)) found = *command;
        vector_push(&names, (*command)->name);
    }
    vector_push(&names, "--help");
    vector_push(&names, "--version");
    const char *nearest = found ? NULL : text_nearest(name, names.items, names.count);
    if (nearest)
        error_format(error, "unknown command \"%s\"; did you mean %s?", name, nearest);
    else if (!found)
        error_format(error, "unknown command \"%s\"; `gauntlet --help` lists the commands", name);
    vector_free(&names);
    return found;
}

static int dispatch(char **argv, struct error *error) {
    const char *first = argv[1];
    if (text_equal(first, "--version") || text_equal(first, "-V")) {
        puts("gauntlet " GAUNTLET_VERSION);
        return STATUS_DONE;
    }
    bool wants_help =
        text_equal(first, "--help") || text_equal(first, "-h") || text_equal(first, "help");
    if (!first || (wants_help && !argv[2])) {
        help_overview(first ? stdout : stderr);
        return first ? STATUS_DONE : STATUS_USAGE;
    }
    const struct cli_command *command = find_command(wants_help ? argv[2] : first, error);
    if (!command) return STATUS_USAGE;

    struct arguments arguments = {0};
    int status = STATUS_DONE;
    if (!wants_help && !arguments_parse(&arguments, command, argv, error))
        status = STATUS_USAGE;
    else if (wants_help || option_value(&arguments, OPTION_HELP))
        help_command(stdout, command);
    else
        status = command->run(&arguments, error);
    arguments_free(&arguments);
    return status;
}

// What the tool inherits must not confuse it: a file that it opens could take the number of a
// closed standard stream, and an ignored SIGCHLD would discard its children's statuses.
static void settle_in(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) break;
    signal(SIGCHLD, SIG_DFL);
}

int main(int argc, char **argv) {
    if (argc < 1) return STATUS_USAGE;
    settle_in();
    struct error error = {""};
    int status = dispatch(argv, &error);
    if (error.text[0]) error_print(&error);
    return status;
}
