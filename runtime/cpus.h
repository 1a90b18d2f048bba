/* How many CPUs the process may keep busy. */
#ifndef RUNTIME_CPUS_H
#define RUNTIME_CPUS_H

/* The tightest CPU quota on the process's cgroup or an ancestor, in version 1 or 2 of cgroups, as
 * whole CPUs and at least one; INT_MAX if there is none. The arguments are the paths of
 * /proc/self/cgroup and /sys/fs/cgroup. */
int cgroup_cpu_limit(const char *membership_file, const char *mount_folder);

#endif
