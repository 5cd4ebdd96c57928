#include "base/text.h"
#include "revisions/copy.h"

#include <stdio.h>
#include <unistd.h>

// The name that the copy's .gitmodules gives to a path, or NULL. It stays when the path changes.
static char *name_of(const struct repository *source, const char *path, const char *copy) {
    struct buffer pairs = {0};
    struct error no_file;
    git_run(source,
            (struct git_call){GIT_WORDS("config", "-z", "-f", ".gitmodules", "--get-regexp",
                                        "^submodule\\..*\\.path$"),
                              copy},
            &pairs, &no_file);
    char *name = NULL;
    for (size_t at = 0; at < pairs.length && !name; at += strlen(pairs.data + at) + 1) {
        const char *key = pairs.data + at + strlen("submodule."), *end = strstr(key, ".path\n");
        if (end && text_equal(end + strlen(".path\n"), path))
            name = xstrndup(key, (size_t)(end - key));
    }
    buffer_free(&pairs);
    return name;
}

static bool has_commit(const struct repository *repository, const char *commit) {
    char *found = repository->git_dir ? git_commit_of(repository, commit) : NULL;
    free(found);
    return found != NULL;
}

// The one that is checked out at that path, or else one that git has kept under its name, as it
// does for a submodule that has since been moved or removed.
static bool find_clone(const struct repository *source, const char *path, const char *commit,
                       const char *copy, struct repository *clone) {
    char *folder = xformat("%s/%s", source->top, path), *marker = xformat("%s/.git", folder);
    struct error none;
    *clone = (struct repository){.workspace = source->workspace};
    if (access(marker, F_OK) == 0) repository_find(clone, folder, &none);
    free(marker);
    free(folder);
    if (has_commit(clone, commit)) return true;

    repository_free(clone);
    char *name = name_of(source, path, copy);
    char *common = git_line(source, (struct git_call){GIT_WORDS("rev-parse", "--git-common-dir")});
    const char *homes[] = {source->git_dir, common};
    bool found = false;
    for (size_t i = 0; name && !found && i < COUNT_OF(homes) && homes[i]; i++) {
        repository_free(clone);
        clone->git_dir = xformat("%s/modules/%s", homes[i], name);
        clone->top = xformat("%s/%s", copy, path); // it has no working tree of its own
        found = has_commit(clone, commit);
    }
    free(common);
    free(name);
    return found;
}

// The source's settings for where submodules come from. A relative address starts from origin's.
static void lend_addresses(const struct repository *source, const struct repository *copy) {
    struct buffer pairs = {0};
    struct error ignored; // the fetch will say what is missing
    git_run(copy, (struct git_call){GIT_WORDS("config", "remote.origin.url", source->top)}, NULL,
            &ignored);
    git_run(source,
            (struct git_call){GIT_WORDS("config", "-z", "--local", "--get-regexp",
                                        "^(remote\\.origin\\.url|submodule\\..*\\.url)$")},
            &pairs, &ignored);
    for (size_t at = 0; at < pairs.length;) {
        char *value = pairs.data + at;
        at += strlen(value) + 1;
        const char *key = strsep(&value, "\n");
        if (value)
            git_run(copy, (struct git_call){GIT_WORDS("config", key, value)}, NULL, &ignored);
    }
    buffer_free(&pairs);
}

void fetch_submodule(const struct repository *source, const char *path, struct copying copying) {
    char *printable = text_printable(path);
    fprintf(stderr, "Fetching the submodule %s into a private copy.\n", printable);
    free(printable);
    struct repository copy = {.workspace = source->workspace};
    struct error why;
    char *literal = xformat(":(literal)%s", path);
    bool fetched = repository_find(&copy, copying.to, &why);
    if (fetched) lend_addresses(source, &copy);
    // With no --git-dir, which would reach the commands that it runs inside the submodule.
    fetched = fetched && git_run(&(struct repository){.workspace = source->workspace},
                                 (struct git_call){GIT_WORDS("submodule", "update", "--init",
                                                             "--recursive", "--", literal),
                                                   copying.to},
                                 NULL, &why);
    if (!fetched) {
        // A clone that lacks the commit has its default branch, and that must not be built.
        char *folder = xformat("%s/%s", copying.to, path);
        remove_tree(folder);
        make_folders(folder, &(struct error){0});
        free(folder);
        const char *cause = strstr(why.text, "fatal: ");
        if (!cause) cause = why.text;
        vector_push(copying.gaps,
                    xformat("the submodule %s is empty: its commit is not here, and could not be "
                            "fetched (%.*s). `git submodule update --init --recursive`, or `git "
                            "fetch` inside it, gets it",
                            path, (int)strcspn(cause, "\n"), cause));
    }
    free(literal);
    repository_free(&copy);
}

static bool copy_submodule(const struct repository *source, const char *path, const char *commit,
                           struct copying copying) {
    struct repository clone;
    struct copying inner = copying;
    char *folder = xformat("%s/%s", copying.to, path);
    inner.to = folder;
    bool copied = true;
    if (find_clone(source, path, commit, copying.to, &clone))
        copied = copy_commit(&clone, commit, inner);
    else
        fetch_submodule(source, path, copying);
    repository_free(&clone);
    free(folder);
    return copied;
}

// Each entry of the listing is "MODE TYPE ID\tPATH".
bool copy_submodules(const struct repository *source, const char *commit, struct copying copying) {
    static const char gitlink[] = "160000 commit ";
    struct buffer tree = {0};
    bool copied = git_run(source, (struct git_call){GIT_WORDS("ls-tree", "-r", "-z", commit)},
                          &tree, copying.error);
    for (size_t at = 0; copied && at < tree.length;) {
        char *path = tree.data + at;
        at += strlen(path) + 1;
        const char *about = strsep(&path, "\t");
        if (path && text_starts_with(about, gitlink))
            copied = copy_submodule(source, path, about + strlen(gitlink), copying);
    }
    buffer_free(&tree);
    return copied;
}
