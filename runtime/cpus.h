/* How many CPUs the process may keep busy, and which of them a thread may use. */
#ifndef RUNTIME_CPUS_H
#define RUNTIME_CPUS_H

#include <pthread.h>

enum { NO_CPU = -1 };

/* The tightest CPU quota on the process's cgroup or an ancestor, in version 1 or 2 of cgroups, as
 * whole CPUs and at least one; INT_MAX if there is none. The arguments are the paths of
 * /proc/self/cgroup and /sys/fs/cgroup. */
int cgroup_cpu_limit(const char *membership_file, const char *mount_folder);

/* Takes `cpu` out of the thread's affinity, unless it has no other, and gives back the one that was
 * `withheld` before. Returns the one that is withheld now. */
int keep_off_cpu(pthread_t thread, int cpu, int withheld);

#endif
