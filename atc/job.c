#include "atc/job.h"

#include "atc/job_paths.h"
#include "atc/job_targets.h"
#include "atc/verify.h"
#include "frontend/spelling.h"
#include "graph/custom_ops.h"

static bool choose_gears(Job *job, const Flags *flags, GError **error)
{
    static const char *const names[] = {
        [GEARS_BATCH] = "dynamic_batch_size",
        [GEARS_IMAGE] = "dynamic_image_size",
        [GEARS_DIMS] = "dynamic_dims",
    };
    for (GearKind kind = GEARS_BATCH; kind <= GEARS_DIMS; kind++) {
        const char *text = flags_get(flags, names[kind]);
        if (!text)
            continue;
        if (job->gears.kind != GEARS_NONE)
            return flag_error(
                error,
                "--%s and --%s are both given\n  hint: keep one; --dynamic_dims can say either",
                job->gears.flag, names[kind]);
        job->gears = (GearOption){ kind, names[kind], text };
    }
    return true;
}

static bool choose_layout(Job *job, const char *format, GError **error)
{
    static const char *const formats[] = { "ND",    "NCHW", "NHWC", "NCDHW",
                                           "NDHWC", "HWCN", "CHWN", NULL };
    g_autofree char *name = g_ascii_strup(format ? format : "ND", -1);
    job->layout = g_str_equal(name, "NCHW")   ? LAYOUT_NCHW
                  : g_str_equal(name, "NHWC") ? LAYOUT_NHWC
                                              : LAYOUT_UNSTATED;
    return g_strv_contains(formats, name) ||
           flag_error(error, "--input_format=%s is not supported\n  hint: use NCHW, NHWC or ND",
                      escaped_name(format));
}

static bool choose_weight_format(Job *job, const Flags *flags, GError **error)
{
    enum { FIRST_HALF_MODE = 4 };
    static const char *const modes[] = {
        "must_keep_origin_dtype",
        "force_fp32",
        "allow_fp32_to_bf16",
        "allow_mix_precision_bf16",
        [FIRST_HALF_MODE] = "force_fp16",
        "allow_fp32_to_fp16",
        "allow_mix_precision",
        "allow_mix_precision_fp16",
        "cube_fp16in_fp32out",
        NULL,
    };
    const char *mode = flags_get(flags, "precision_mode"), *type = flags_get(flags, "weight_type");
    if (mode && !g_strv_contains(modes, mode))
        return flag_error(error, "--precision_mode=%s is not a mode\n  hint: %s",
                          escaped_name(mode),
                          spelling_hint(mode, modes, "use must_keep_origin_dtype or force_fp16"));
    if (type)
        job->weight_format = g_str_equal(type, "int8") ? WEIGHTS_I8 : WEIGHTS_I4;
    else if (mode && g_strv_contains(modes + FIRST_HALF_MODE, mode))
        job->weight_format = WEIGHTS_F16;
    return true;
}

static bool check_emitted_c(const Job *job, GError **error)
{
    if (job->machine_count > 1)
        return flag_error(error,
                          "--emit=c is for one target, but --soc_version has %u\n"
                          "  hint: write a folder for each, and choose with NAME_runs_here()",
                          job->machine_count);
    const char *other = wants_verification(job)                         ? "verify"
                        : flags_is_on(job->flags, "display_model_info") ? "display_model_info"
                                                                        : NULL;
    return !other || flag_error(error,
                                "--%s needs a package, which --emit=c does not write\n"
                                "  hint: run it without --emit, which gives the same kernels",
                                other);
}

bool job_from_flags(Job *job, const Flags *flags, GString *notes, GError **error)
{
    *job = (Job){ .flags = flags,
                  .notes = notes,
                  .dump_folder = flags_get(flags, "dump_graph"),
                  .check_report = flags_get(flags, "check_report") };
    if (!flags_check(flags, notes, error))
        return false;
    const char *mode = flags_get(flags, "mode");
    job->mode = mode ? (Mode)g_ascii_digit_value(*mode) : MODE_COMPILE;
    job->emits_c = job->mode == MODE_COMPILE && g_strcmp0(flags_get(flags, "emit"), "c") == 0;
    return choose_paths(job, error) && choose_gears(job, flags, error) &&
           choose_layout(job, flags_get(flags, "input_format"), error) &&
           choose_targets(job, error) && choose_weight_format(job, flags, error) &&
           (!job->emits_c || check_emitted_c(job, error));
}

PlanOptions plan_options(const Job *job, const Machine *machine)
{
    return (PlanOptions){ machine, job->weight_format,
                          flags_is_on(job->flags, "enable_single_stream") };
}

GStrv recorded_options(const Job *job)
{
    static const char *const names[] = {
        "input_shape",  "input_shape_range", "dynamic_batch_size", "dynamic_image_size",
        "dynamic_dims", "input_format",      "input_fp16_nodes",   "out_nodes",
        "output_type",  "precision_mode",    "weight_type",        "enable_single_stream",
    };
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = flags_get(job->flags, names[i]);
        g_autofree char *option = value ? g_strconcat(names[i], "=", value, NULL) : NULL;
        if (option)
            g_strv_builder_add(options, option);
    }
    if (flags_get(job->flags, "insert_op_conf"))
        g_strv_builder_add(options, "aipp_mode=static");
    return g_strv_builder_end(options);
}

void job_clear(Job *job)
{
    g_clear_pointer(&job->output, g_free);
    g_clear_pointer(&job->custom_ops, custom_ops_unref);
}
