#include "trial/server.h"

#include <math.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

static bool connects(const void *address, socklen_t size) {
    int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return false;
    struct timeval patience = {.tv_sec = 1};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    // A socket that the kernel happens to give the very port would connect to itself.
    struct sockaddr_storage own;
    socklen_t own_size = sizeof own;
    bool connected = connect(fd, address, size) == 0 &&
                     getsockname(fd, (struct sockaddr *)&own, &own_size) == 0 &&
                     memcmp(&own, address, size) != 0;
    close(fd);
    return connected;
}

static bool port_accepts(uint16_t port) {
    struct sockaddr_in v4 = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in6 v6 = {
        .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
    return connects(&v4, sizeof v4) || connects(&v6, sizeof v6);
}

bool server_check_port_free(const struct server_plan *plan, struct error *error) {
    return !plan->ready_port || !port_accepts(plan->ready_port) ||
           error_set(error,
                     "something already listens on port %d, and would be measured in the server's "
                     "place; stop it, or choose another port",
                     plan->ready_port);
}

// Searches the whole lines from *offset on, and moves it past them. The first such line counts.
static bool printed_line(const struct capture *capture, size_t *offset, const regex_t *pattern,
                         char **ready_text) {
    struct buffer text = {0}, group = {0};
    capture_read(capture, *offset, &text);
    size_t whole = text.length;
    while (whole > 0 && text.data[whole - 1] != '\n' && text.data[whole - 1] != '\r') whole--;
    *offset += whole;
    bool found = false;
    for (struct slice rest = {text.data, whole}, line; !found && slice_next_line(&rest, &line);)
        found = pattern_search(pattern, line, &group);
    if (found) string_set(ready_text, buffer_text(&group));
    buffer_free(&group);
    buffer_free(&text);
    return found;
}

// Fails if the command cannot be run. If it runs and says no, `error` has its words.
static bool run_probe(struct process *server, struct workspace *workspace,
                      const struct process_setup *setup, bool *succeeded, struct error *error) {
    struct process probe;
    bool ran = process_start(&probe, workspace, setup, error) &&
               process_wait(&probe, workspace, server, error);
    *succeeded = ran && probe.reported && probe.report.status == 0;
    // The deadline cuts the last try short, and an earlier one has more to say.
    if (ran && !*succeeded && !probe.report.timed_out) {
        char *words = process_last_words(&probe);
        error_format(error, "`%s` still failed%s%.*s", setup->command->text, words ? ": " : "",
                     words ? (int)strcspn(words, "\n") : 0, words ? words : "");
        free(words);
    }
    process_end(&probe);
    return ran;
}

static enum readiness await_signs(struct process *server, const struct server_plan *plan,
                                  const regex_t *line, struct workspace *workspace,
                                  struct process_setup probe, char **ready_text,
                                  struct error *error) {
    double start = clock_now(), deadline = start + probe.timeout;
    size_t out_offset = 0, err_offset = 0;
    bool probed = false;
    while (!process_poll(server, 0)) {
        bool ready = !line || *ready_text ||
                     printed_line(&server->out, &out_offset, line, ready_text) ||
                     printed_line(&server->err, &err_offset, line, ready_text) ||
                     error_set(error, "it had printed and flushed no line that matches `%s`",
                               plan->ready_line);
        ready = ready && (!plan->ready_port || port_accepts(plan->ready_port) ||
                          error_set(error, "nothing listened on port %d", plan->ready_port));
        if (ready && plan->ready.text) {
            if (!probed) error_format(error, "`%s` did not finish", plan->ready.text);
            probed = true;
            probe.placeholders.ready = *ready_text;
            probe.timeout = fmax(deadline - clock_now(), 0.001);
            if (!run_probe(server, workspace, &probe, &ready, error)) return SERVER_ERROR;
        }
        if (ready) return process_poll(server, 0) ? SERVER_ENDED : SERVER_READY;
        if (clock_now() > deadline) return SERVER_LATE;
        // Asks less often as time goes by, so that a slow start is not slowed further.
        if (!workspace_pause(workspace, fmin(0.002 + (clock_now() - start) / 20, 0.1))) {
            error_format(error, "interrupted");
            return SERVER_ERROR;
        }
    }
    return process_check_started(server, error) ? SERVER_ENDED : SERVER_ERROR;
}

enum readiness server_await(struct process *server, const struct server_plan *plan,
                            struct workspace *workspace, struct process_setup probe,
                            char **ready_text, struct error *error) {
    regex_t line;
    if (plan->ready_line && !pattern_compile(&line, plan->ready_line, error)) return SERVER_ERROR;
    enum readiness readiness = await_signs(server, plan, plan->ready_line ? &line : NULL, workspace,
                                           probe, ready_text, error);
    if (plan->ready_line) regfree(&line);
    return readiness;
}
