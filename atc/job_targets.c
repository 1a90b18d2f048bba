#include "atc/job_targets.h"

#include "package/target.h"

enum { MAX_JOBS = 1024 };

static bool has_architecture(const Machine *machine, const char *architecture)
{
    return g_str_equal(target_architecture(machine_target(machine)), architecture);
}

/* `cpu` is the value of --host_env_cpu, or NULL. */
static const Machine *find_machine(Job *job, const char *soc, const char *cpu, GError **error)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(soc, -1), "_", '-');
    const Machine *machine = machine_for_target(name);
    bool is_ascend = g_str_has_prefix(name, "ascend");
    if (is_ascend)
        job->ascend_name = flags_get(job->flags, "soc_version");
    if (is_ascend || g_str_equal(name, "native")) {
        machine = machine_tuned_here(target_name(target_native()));
        if (cpu && !has_architecture(machine, cpu))
            machine = machine_for_target(g_str_equal(cpu, "aarch64") ? "aarch64" : "x86-64");
    }
    if (!machine)
        (void)flag_error(error, "--soc_version=%s is not a target\n  hint: use %s",
                         escaped_name(soc), flag_find("soc_version")->help);
    else if (cpu && !has_architecture(machine, cpu))
        (void)flag_error(error, "--soc_version=%s is not --host_env_cpu=%s\n  hint: keep one", soc,
                         cpu);
    else
        return machine;
    return NULL;
}

static bool choose_machines(Job *job, const Flags *flags, GError **error)
{
    const char *cpu = flags_get(flags, "host_env_cpu"), *system = flags_get(flags, "host_env_os");
    if (system && g_ascii_strcasecmp(system, "linux") != 0)
        return flag_error(error, "--host_env_os=%s cannot be honoured\n  hint: use linux",
                          escaped_name(system));
    g_auto(GStrv) names = split_list(flags_get(flags, "soc_version"), ",");
    const Machine *by_target[TARGET_COUNT] = { 0 };
    for (guint i = 0; i < MAX(g_strv_length(names), 1); i++) {
        const Machine *machine = find_machine(job, names[i] ? names[i] : "native", cpu, error);
        if (!machine)
            return false;
        const Machine **place = &by_target[machine_target(machine)];
        if (*place && *place != machine)
            return flag_error(error,
                              "--soc_version has %s and %s, which need the same instructions\n"
                              "  hint: keep one",
                              (*place)->name, machine->name);
        *place = machine;
    }
    for (Target target = 0; target < TARGET_COUNT; target++) {
        if (!by_target[target])
            continue;
        job->machines[job->machine_count++] = by_target[target];
        if (!job->machine || target_runs_here(target, NULL))
            job->machine = by_target[target];
    }
    return true;
}

/* Beside a target of another architecture, $CC is that one's compiler. */
Toolchain toolchain_for(const Job *job, const Machine *machine)
{
    const char *here = target_architecture(target_native());
    bool is_foreign = !has_architecture(machine, here), has_foreign = false;
    for (guint i = 0; i < job->machine_count; i++)
        has_foreign |= !has_architecture(job->machines[i], here);
    const char *command = g_getenv(has_foreign && !is_foreign ? "CC_FOR_BUILD" : "CC");
    if (!command || !*command)
        command = !is_foreign                            ? "cc"
                  : has_architecture(machine, "aarch64") ? "aarch64-linux-gnu-gcc"
                                                         : "x86_64-linux-gnu-gcc";
    return (Toolchain){ command, job->toolchain.jobs };
}

static bool choose_toolchain(Job *job, const char *jobs, GError **error)
{
    gint64 count = g_get_num_processors();
    if (jobs && !g_ascii_string_to_signed(jobs, 10, 1, MAX_JOBS, &count, NULL))
        return flag_error(error, "--jobs=%s is not a count\n  hint: give a number from 1 to %d",
                          jobs, MAX_JOBS);
    job->toolchain.jobs = (int)count;
    job->toolchain = toolchain_for(job, job->machine);
    return true;
}

bool choose_targets(Job *job, GError **error)
{
    return choose_machines(job, job->flags, error) &&
           choose_toolchain(job, flags_get(job->flags, "jobs"), error);
}
