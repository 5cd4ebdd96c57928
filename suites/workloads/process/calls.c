/* The benchmarks of single system calls. */
#include "process.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int checked(int result, const char *call) {
    if (result < 0) fail(call);
    return result;
}

static void get_parent(void) {
    getppid();
}

double null_call(void) {
    return time_operation(get_parent);
}

static int device;

static void read_byte(void) {
    char byte;
    if (read(device, &byte, 1) != 1) fail("read");
}

static void write_byte(void) {
    if (write(device, "", 1) != 1) fail("write");
}

double null_io(void) {
    device = checked(open("/dev/zero", O_RDONLY), "/dev/zero");
    double reading = time_operation(read_byte);
    device = checked(open("/dev/null", O_WRONLY), "/dev/null");
    return (reading + time_operation(write_byte)) / 2;
}

static char empty_file[PATH_MAX];

static double time_with_empty_file(void (*operation)(void)) {
    const char *folder = getenv("TMPDIR");
    snprintf(empty_file, sizeof empty_file, "%s/gauntlet-XXXXXX",
             folder && *folder ? folder : "/tmp");
    close(checked(mkstemp(empty_file), empty_file));
    double seconds = time_operation(operation);
    unlink(empty_file);
    return seconds;
}

static void stat_once(void) {
    struct stat status;
    checked(stat(empty_file, &status), "stat");
}

double stat_file(void) {
    return time_with_empty_file(stat_once);
}

static void open_and_close(void) {
    checked(close(checked(open(empty_file, O_RDONLY), "open")), "close");
}

double open_close(void) {
    return time_with_empty_file(open_and_close);
}

enum { SELECTED = 100 };
static fd_set sockets;
static int last_socket;

/* A connection to ourselves, on a loopback port that the kernel chooses. */
static int connected_socket(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t length = sizeof address;
    int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
    checked(bind(listener, name, length), "bind to loopback");
    checked(listen(listener, 1), "listen");
    checked(getsockname(listener, name, &length), "getsockname");
    int client = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
    checked(connect(client, name, length), "connect to loopback");
    checked(accept(listener, NULL, NULL), "accept");
    close(listener);
    return client;
}

static void select_once(void) {
    fd_set writable = sockets;
    struct timeval no_wait = {0};
    if (select(last_socket + 1, NULL, &writable, NULL, &no_wait) != SELECTED) fail("select");
}

double select_tcp(void) {
    int original = connected_socket();
    for (int i = 0; i < SELECTED; i++) {
        last_socket = checked(dup(original), "dup");
        if (last_socket >= FD_SETSIZE) refuse("too many files are already open for select");
        FD_SET(last_socket, &sockets);
    }
    return time_operation(select_once);
}

static pid_t self;

static void do_nothing(int signal_number) {
    (void)signal_number;
}

static void install_handler(void) {
    struct sigaction action = {.sa_handler = do_nothing}, old;
    checked(sigaction(SIGUSR1, &action, &old), "sigaction");
}

double signal_install(void) {
    return time_operation(install_handler);
}

static void send_signal(void) {
    checked(kill(self, SIGUSR1), "kill");
}

static void send_nothing(void) {
    checked(kill(self, 0), "kill");
}

double signal_handle(void) {
    /* Were the signal blocked, as it may be by inheritance, no handler would run. */
    sigset_t none;
    sigemptyset(&none);
    checked(sigprocmask(SIG_SETMASK, &none, NULL), "sigprocmask");
    install_handler();
    self = getpid();
    return time_operation(send_signal) - time_operation(send_nothing);
}
