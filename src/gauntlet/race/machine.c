#include "race/machine.h"

#include "base/text.h"
#include "base/units.h"
#include "model/kernel_cmdline.h"
#include "process/kernel_file.h"

#include <gnu/libc-version.h>
#include <sched.h>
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
    char *cmdline = kernel_file_text("/proc", "cmdline", "");
    set_or(environment, FACT_CMDLINE, cmdline ? kernel_cmdline_filter(cmdline) : NULL, "unknown");
    free(cmdline);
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
