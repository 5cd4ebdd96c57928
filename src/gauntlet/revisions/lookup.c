#include "revisions/lookup.h"

#include "base/text.h"

#include <ctype.h>

// The remote that the name starts with; failing that origin, or the first. NULL if there is none.
static char *remote_for(const struct repository *repository, const char *name) {
    char *remotes = git_line(repository, (struct git_call){GIT_WORDS("remote")}), *chosen = NULL;
    for (char *rest = remotes, *remote; (remote = strsep(&rest, "\n")) && *remote;) {
        bool is_named = text_starts_with(name, remote) && name[strlen(remote)] == '/';
        if (is_named || !chosen || text_equal(remote, "origin")) string_set(&chosen, remote);
        if (is_named) break;
    }
    free(remotes);
    return chosen;
}

static char *commit_here_or_on(const struct repository *repository, const char *remote,
                               const char *name) {
    char *commit = git_commit_of(repository, name);
    if (commit || !remote) return commit;
    char *tracking = xformat("refs/remotes/%s/%s", remote, name);
    commit = git_commit_of(repository, tracking);
    free(tracking);
    return commit;
}

// How many commits back a suffix such as "~3^2" goes.
static unsigned long steps_back(const char *suffix) {
    unsigned long steps = 0;
    for (; *suffix; suffix++) {
        if (*suffix == '~' && isdigit((unsigned char)suffix[1]))
            steps += strtoul(suffix + 1, NULL, 10);
        else
            steps += *suffix == '~' || *suffix == '^';
    }
    return steps;
}

// What follows `git fetch` to get a ref or a commit that is missing, and `steps` commits before it.
static void put_fetch(struct buffer *line, const char *remote, const char *base,
                      unsigned long steps, bool shallow) {
    enum { SHORTEST_ID = 7, FULL_ID = 40 };
    size_t length = strlen(base);
    bool is_id = length >= SHORTEST_ID && !base[strspn(base, "0123456789abcdef")];
    if (is_id && length < FULL_ID) { // a server takes only whole ids
        buffer_puts(line, shallow ? "--unshallow " : "");
        text_append_shell_word(line, remote);
        buffer_puts(line, " '+refs/heads/*:refs/remotes/'");
        text_append_shell_word(line, remote);
        buffer_puts(line, "'/*'");
        return;
    }
    if (shallow) buffer_printf(line, "--depth=%lu ", steps + 1);
    text_append_shell_word(line, remote);
    buffer_putc(line, ' ');
    if (text_starts_with(base, remote) && base[strlen(remote)] == '/') base += strlen(remote) + 1;
    // The destination suits a branch and a tag alike, and makes no branch of the user's.
    char *refspec = is_id ? xstrdup(base) : xformat("%s:refs/remotes/%s/%s", base, remote, base);
    text_append_shell_word(line, refspec);
    free(refspec);
}

static void advise(const struct repository *repository, const char *name, const char *remote,
                   struct error *error) {
    char *answer =
        git_line(repository, (struct git_call){GIT_WORDS("rev-parse", "--is-shallow-repository")});
    bool shallow = text_equal(answer, "true");
    char *base = xstrndup(name, strcspn(name, "~^")),
         *start = commit_here_or_on(repository, remote, base);
    unsigned long steps = steps_back(name + strlen(base));
    struct buffer line = {0};
    if (remote && *base && *base != '-' && !start) {
        put_fetch(&line, remote, base, steps, shallow);
    } else if (remote && start && shallow) {
        // By its id, since a plain --deepen reaches only the branches that the clone follows.
        put_fetch(&line, remote, start, steps, shallow);
    }
    if (!line.length)
        error_format(error, "there is no revision \"%s\"; `git log --all --oneline` lists them",
                     name);
    else
        error_format(error, "%s \"%s\"; check the name, or fetch it with\n  git fetch %s",
                     shallow ? "this shallow clone lacks" : "there is no revision", name,
                     line.data);
    buffer_free(&line);
    free(start);
    free(base);
    free(answer);
}

char *lookup_revision(const struct repository *repository, const char *name, struct error *error) {
    if (strstr(name, "..") && *name != ':') {
        error_format(error, "\"%s\" is a range; list the revisions with commas, as in main,HEAD",
                     name);
        return NULL;
    }
    char *remote = remote_for(repository, name),
         *commit = commit_here_or_on(repository, remote, name);
    if (!commit) advise(repository, name, remote, error);
    free(remote);
    return commit;
}
