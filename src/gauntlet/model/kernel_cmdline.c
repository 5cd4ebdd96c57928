#include "model/kernel_cmdline.h"

#include "base/text.h"

#include <fnmatch.h>
#include <stdlib.h>

// With underscores, which the kernel does not tell from dashes.
// clang-format off
static const char *const telling_parameters[] = {
    // Mitigations and hardening
    "mitigations", "pti", "nopti", "kpti", "spectre_*", "nospectre_*", "spec_store_bypass_disable",
    "nospec_store_bypass_disable", "spec_rstack_overflow", "ssbd", "l1tf", "l1d_flush", "mds",
    "tsx", "tsx_async_abort", "mmio_stale_data", "retbleed", "srbds", "gather_data_sampling",
    "reg_file_data_sampling", "indirect_target_selection", "tsa", "vmscape", "noibrs", "noibpb",
    "ibt", "cfi", "nosmap", "nosmep", "nokaslr", "norandmaps", "randomize_kstack_offset",
    "init_on_alloc", "init_on_free", "hardened_usercopy", "page_poison", "page_alloc.shuffle",
    "split_lock_detect", "audit", "selinux", "apparmor", "lsm", "security", "vsyscall", "vdso",
    "mem_encrypt",
    // Memory
    "mem", "transparent_hugepage*", "thp_anon", "thp_shmem", "hugepage*", "default_hugepagesz",
    "hugetlb_*", "nohugeiomap", "nohugevmalloc", "gbpages", "nogbpages", "nopcid", "noinvpcid",
    "no5lvl", "numa", "numa_balancing", "numa_zonelist_order", "kernelcore", "movablecore",
    "movable_node", "cma", "zswap.*", "swapaccount", "slab_*", "slub_*", "sysctl.vm.*",
    // Processors and scheduling
    "nosmt", "nosmp", "maxcpus", "nr_cpus", "possible_cpus", "isolcpus", "nohz", "nohz_full",
    "rcu_nocbs", "rcu_nocb_poll", "rcupdate.*", "rcutree.*", "irqaffinity", "threadirqs", "preempt",
    "skew_tick", "schedstats", "noautogroup", "workqueue.*", "sysctl.kernel.sched_*", "clearcpuid",
    "noxsave*", "nofsgsbase", "nopvspin", "no_steal_acc",
    // Power and clocks
    "idle", "nohlt", "cpuidle.*", "cpuidle_haltpoll.*", "cpufreq.*", "intel_pstate", "amd_pstate",
    "intel_idle.*", "processor.max_cstate", "pcie_aspm", "clocksource", "tsc", "notsc", "highres",
    "hpet", "no_kvmclock",
    // Devices, accounting and debugging
    "iommu", "iommu.*", "intel_iommu", "amd_iommu", "swiotlb", "elevator", "scsi_mod.use_blk_mq",
    "cgroup_disable", "cgroup_enable", "cgroup_no_v1", "cgroup.memory",
    "systemd.unified_cgroup_hierarchy", "psi", "delayacct", "nmi_watchdog", "nowatchdog",
    "nosoftlockup", "mce", "debug_pagealloc", "page_owner", "kasan", "kasan.*", "kfence.*",
    "kmemleak", "ftrace", "profile",
};
// clang-format on

static bool is_telling(const char *parameter) {
    char *name = xstrndup(parameter, strcspn(parameter, "="));
    for (char *dash = name; (dash = strchr(dash, '-'));) *dash = '_';
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(telling_parameters) && !found; i++)
        found = fnmatch(telling_parameters[i], name, 0) == 0;
    free(name);
    return found;
}

// A value in double quotes may hold blanks.
static size_t parameter_length(const char *text) {
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || !strchr(" \t\n", text[length])); length++)
        quoted ^= text[length] == '"';
    return length;
}

char *kernel_cmdline_filter(const char *cmdline) {
    if (text_equal(cmdline, "unknown")) return xstrdup(cmdline);
    struct buffer kept = {0};
    for (bool ended = false; !ended && *(cmdline += strspn(cmdline, " \t\n"));) {
        char *parameter = xstrndup(cmdline, parameter_length(cmdline));
        cmdline += strlen(parameter);
        ended = text_equal(parameter, "--"); // the rest is for init
        // No such parameter needs quotes, and one that never closes would take in its neighbours.
        if (is_telling(parameter) && !strchr(parameter, '"'))
            buffer_printf(&kept, "%s%s", kept.length ? " " : "", parameter);
        free(parameter);
    }
    return kept.length ? buffer_take(&kept) : xstrdup("none");
}
