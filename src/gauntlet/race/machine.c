#include "race/machine.h"

#include "base/text.h"
#include "base/units.h"
#include "process/kernel_file.h"
#include "process/workspace.h"

#include <gnu/libc-version.h>
#include <math.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

// Takes the text.
static void set_or(struct facts *facts, const char *key, char *text, const char *otherwise) {
    facts_set(facts, key, text && *text ? text : otherwise);
    free(text);
}

// The word in brackets of "always [madvise] never".
static char *chosen_mode(char *choices) {
    const char *open = choices ? strchr(choices, '[') : NULL;
    char *mode = open ? xstrndup(open + 1, strcspn(open + 1, "]")) : NULL;
    free(choices);
    return mode;
}

static char *cpu_model(void) {
    char *model = kernel_file_text("/proc", "cpuinfo", "model name");
    if (model) return model;
    char *maker = kernel_file_text("/proc", "cpuinfo", "CPU implementer");
    char *part = kernel_file_text("/proc", "cpuinfo", "CPU part");
    if (maker && part) model = xformat("Arm implementer %s, part %s", maker, part);
    free(maker);
    free(part);
    return model;
}

static char *virtualisation(void) {
    char *flags = kernel_file_text("/proc", "cpuinfo", "flags");
    char *clocks = kernel_file_text("/sys/devices/system/clocksource/clocksource0",
                                    "available_clocksource", "");
    char *kind = kernel_file_text("/sys/hypervisor", "type", "");
    char *maker = kernel_file_text("/sys/class/dmi/id", "sys_vendor", "");
    if (!kind && clocks && strstr(clocks, "kvm-clock")) kind = xstrdup("kvm");
    if (!kind && clocks && strstr(clocks, "hyperv")) kind = xstrdup("hyper-v");
    if (!kind && (text_equal(maker, "QEMU") || (flags && strstr(flags, " hypervisor"))))
        kind = xstrdup(maker ? maker : "virtual machine");
    bool contained = access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0 ||
                     access("/run/systemd/container", F_OK) == 0;
    char *text = kind ? xformat("%s%s", contained ? "container in " : "", kind)
                      : xstrdup(contained ? "container" : "none");
    free(flags);
    free(clocks);
    free(kind);
    free(maker);
    return text;
}

static int usable_cpus(void) {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

void machine_describe(struct facts *environment) {
    struct utsname system;
    uname(&system);
    facts_set(environment, FACT_HOST, system.nodename);
    facts_set(environment, FACT_KERNEL, system.release);
    set_or(environment, FACT_CMDLINE, kernel_file_text("/proc", "cmdline", ""), "unknown");
    char *boot = kernel_file_text("/proc/sys/kernel/random", "boot_id", "");
    if (boot) set_or(environment, FACT_BOOT, boot, "");
    facts_set(environment, "architecture", system.machine);
    set_or(environment, FACT_CPU, cpu_model(), system.machine);
    facts_setf(environment, "cpus", "%d", usable_cpus());
    facts_set(environment, "memory",
              format_size((double)sysconf(_SC_PHYS_PAGES) * getpagesize()).text);
    facts_set(environment, "swap",
              format_size(kernel_file_number("/proc", "meminfo", "SwapTotal") * 1024).text);
    facts_setf(environment, FACT_LIBC, "glibc %s", gnu_get_libc_version());
    set_or(environment, FACT_HUGE_PAGES,
           chosen_mode(kernel_file_text("/sys/kernel/mm/transparent_hugepage", "enabled", "")),
           "none");
    set_or(environment, FACT_GOVERNOR,
           kernel_file_text("/sys/devices/system/cpu/cpu0/cpufreq", "scaling_governor", ""),
           "none");
    facts_setf(environment, "load", "%.2f", kernel_file_number("/proc", "loadavg", ""));
    set_or(environment, FACT_VIRTUALISATION, virtualisation(), "none");

    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    facts_set(environment, "date", date);
    facts_set(environment, "gauntlet", GAUNTLET_VERSION);
}

static double cpu_used(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct machine_load machine_load_now(void) {
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STEAL, FIELDS }; // of /proc/stat
    double seconds[FIELDS] = {0};
    char *line = kernel_file_text("/proc", "stat", "cpu "), *at = line;
    for (int i = 0; at && i < FIELDS; i++)
        seconds[i] = strtod(at, &at) / (double)sysconf(_SC_CLK_TCK);
    free(line);
    return (struct machine_load){.clock = clock_now(),
                                 .busy = seconds[USER] + seconds[NICE] + seconds[SYSTEM],
                                 .stolen = seconds[STEAL],
                                 .ours = cpu_used(RUSAGE_SELF) + cpu_used(RUSAGE_CHILDREN)};
}

void machine_check_load(struct result *result, struct machine_load start, struct machine_load end) {
    // The kernel counts in ticks, which say little about a short race.
    const double least_seconds = 1, busy_share = 0.25, stolen_share = 0.1;
    double seconds = end.clock - start.clock;
    if (seconds < least_seconds) return;
    double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN), ours = end.ours - start.ours;
    double others = (end.busy - start.busy - ours) / seconds, stolen = end.stolen - start.stolen;
    if (others > fmax(0.5, busy_share * cpus))
        result_warn(result, "busy-machine",
                    "Other programs kept %.1f of %.0f CPUs busy during the race, which widens the "
                    "intervals. Stop them, and run it again.",
                    others, cpus);
    else if (stolen > stolen_share * fmax(ours, seconds))
        result_warn(result, "busy-machine",
                    "The host took %s of CPU time from this virtual machine during the race, which "
                    "widens the intervals. Try a quieter host, or more rounds.",
                    format_time(stolen).text);
}
