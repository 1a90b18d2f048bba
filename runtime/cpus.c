#include "runtime/cpus.h"

#include "om2.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* As many as the kernel allows; a single cpu_set_t stops at 1024. */
typedef cpu_set_t CpuSet[8192 / CPU_SETSIZE];

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* The number in the given column of a one-line file; 0 if there is none, as for "max". */
static long long read_number(const char *folder, const char *name, int column)
{
    char path[PATH_MAX + 32], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *next = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; next && i <= column; i++)
        number = strtoll(next, &next, 10);
    return number;
}

/* Rounds down: spinning workers would spend a part of a CPU early, and all be throttled. */
static int own_limit(const char *folder, bool version_2)
{
    long long quota = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota <= 0)
        return INT_MAX;
    long long period =
        version_2 ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0);
    if (period <= 0 || quota / period > INT_MAX)
        return INT_MAX;
    return quota < period ? 1 : (int)(quota / period);
}

/* Going up to the mount also finds the quota of a container that has its own group mounted there
 * while `group` is the host's name for it. */
static int inherited_limit(const char *mount_folder, const char *controllers, char *group)
{
    int limit = INT_MAX;
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/%s%s", mount_folder, controllers, group);
        limit = smaller(limit, own_limit(folder, controllers[0] == '\0'));
        char *last_slash = strrchr(group, '/');
        if (!last_slash)
            return limit;
        *last_slash = '\0';
    }
}

static bool includes_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, "cpu") == 0)
            return true;
    }
    return false;
}

int cgroup_cpu_limit(const char *membership_file, const char *mount_folder)
{
    FILE *file = fopen(membership_file, "re");
    if (!file)
        return INT_MAX;
    int limit = INT_MAX;
    /* Each line is ID:CONTROLLERS:GROUP, and version 2 names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (group && controllers[0] == '\0')
            limit = smaller(limit, inherited_limit(mount_folder, "", group));
        else if (group && includes_cpu(controllers))
            limit = smaller(limit, inherited_limit(mount_folder, "cpu", group));
    }
    fclose(file);
    return limit;
}

int om2_default_threads(void)
{
    CpuSet allowed;
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    int cpus = smaller(CPU_COUNT_S(sizeof allowed, allowed), OM2_MAX_THREADS);
    return smaller(cpus, cgroup_cpu_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
}

int keep_off_cpu(pthread_t thread, int cpu, int withheld)
{
    CpuSet allowed;
    if (pthread_getaffinity_np(thread, sizeof allowed, allowed) != 0)
        return withheld;
    if (withheld != NO_CPU)
        CPU_SET_S(withheld, sizeof allowed, allowed);
    if (!CPU_ISSET_S(cpu, sizeof allowed, allowed) || CPU_COUNT_S(sizeof allowed, allowed) == 1)
        cpu = NO_CPU;
    else
        CPU_CLR_S(cpu, sizeof allowed, allowed);
    return pthread_setaffinity_np(thread, sizeof allowed, allowed) == 0 ? cpu : withheld;
}
