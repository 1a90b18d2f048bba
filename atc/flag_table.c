#include "atc/flag_table.h"

#include <glib.h>

static const Flag file_flags[] = {
    { "model", "FILE", "The model: .onnx, .air, or a .yaml graph" },
    { "output", "PATH", "The package: PATH if it ends in .om2 or .om, else PATH.om" },
    { "emit", "package|c", "With c, --output is a folder of C that builds into a program" },
    { "framework", "N", "5 for ONNX, 1 for AIR (default: the model's extension decides)" },
    { "config", "FILE", "Flags in YAML, for one model or a list. The command line wins" },
    { "depfile", "FILE", "Write the files that were read there, as a rule for Make" },
    { 0 },
};

static const Flag shape_flags[] = {
    { "input_shape", "NAME:SIZES;...", "Fix or bound inputs' sizes: \"x:1~8,3,-1,-1;mask:1,128\"" },
    { "input_shape_range", "NAME:[SIZES];...",
      "Bound them: \"x:[1~8,3,-1,-1]\", where -1 is 1 or more" },
    { "separate_dimensions", "0|1", "Let dimensions that the model names alike differ" },
    { "dynamic_batch_size", "N,...", "Compile for just these batch sizes: 1,2,4" },
    { "dynamic_image_size", "H,W;...", "Compile for just these pictures: \"224,224;448,640\"" },
    { "dynamic_dims", "SIZES;...",
      "Compile for just these values of each -1 in --input_shape: \"1,64;8,128\"" },
    { 0 },
};

static const Flag interface_flags[] = {
    { "out_nodes", "NAME;...", "The outputs, in order: each a tensor, or node:index" },
    { "output_type", "[NAME:]TYPE;...",
      "FP32, FP16, UINT8 or INT8, for all outputs or those named" },
    { "input_fp16_nodes", "NAME;...", "The inputs that callers supply as float16" },
    { "input_format", "FORMAT", "NCHW, NHWC, NCDHW, NDHWC or ND. It names axes, and moves none" },
    { "insert_op_conf", "FILE", "Static AIPP: take pictures as bytes, and preprocess them" },
    { 0 },
};

static const Flag code_flags[] = {
    { "soc_version", "TARGET,...",
      "native (default), x86-64, x86-64-v3, x86-64-v4, x86-64-v4-vnni, znver4, aarch64 or "
      "aarch64-dotprod. Of several, the best is chosen at load. An Ascend name means native" },
    { "host_env_cpu", "x86_64|aarch64", "The architecture, where --soc_version names no CPU" },
    { "host_env_os", "linux", "The operating system" },
    { "precision_mode", "MODE",
      "must_keep_origin_dtype (default) or force_fp32. force_fp16, allow_fp32_to_fp16 and "
      "allow_mix_precision store weights as float16" },
    { "weight_type", "int8|int4", "Quantise the weights" },
    { "custom_op", "FILE,...", "Plugins with custom operators: .so files, or .c files to compile" },
    { "enable_single_stream", "true|false", "Keep custom device operators on the calling thread" },
    { "jobs", "N", "Run N C compilers at once (default: one per core)" },
    { 0 },
};

static const Flag report_flags[] = {
    { "mode", "0|1|3|5|6",
      "0 compiles. 1 and 5 write --om as --json. 3 only checks. 6 describes --om" },
    { "om", "FILE", "A package, a model or a graph dump" },
    { "json", "FILE", "Where modes 1 and 5 write" },
    { "dump_mode", "0|1", "Add inferred shapes to a model's JSON" },
    { "check_report", "FILE",
      "Where the pre-check lists all that is unsupported (default: check_result.json)" },
    { "display_model_info", "0|1", "Describe the new package as mode 6 does" },
    { "report", "FILE", "Write the summary or the errors there as JSON" },
    { "log", "debug|info|warning|error|null",
      "info adds when each phase began, and debug the flags in effect" },
    { "dump_graph", "DIR", "Write the graph there as YAML after each pass" },
    { "verify", "[DIR]",
      "Check the package against the evaluator, on random inputs or on an ONNX test folder's" },
    { 0 },
};

static const Flag tuning_flags[] = {
    { "ac_parallel_enable", "VALUE", "" },
    { "aicore_num", "VALUE", "" },
    { "allow_hf32", "true|false", "" },
    { "atomic_clean_policy", "VALUE", "" },
    { "auto_tune_mode", "MODE,...", "" },
    { "buffer_optimize", "VALUE", "" },
    { "compress_weight_conf", "FILE", "" },
    { "core_type", "VALUE", "" },
    { "customize_dtypes", "FILE", "" },
    { "debug_dir", "DIR", "" },
    { "deterministic", "VALUE", "" },
    { "device_id", "VALUE", "" },
    { "disable_reuse_memory", "0|1", "" },
    { "enable_compress_weight", "true|false", "" },
    { "enable_scope_fusion_passes", "PASS,...", "" },
    { "enable_small_channel", "0|1", "" },
    { "exclude_engines", "VALUE", "" },
    { "fusion_switch_file", "FILE", "" },
    { "keep_dtype", "FILE", "" },
    { "mdl_bank_path", "DIR", "" },
    { "modify_mixlist", "FILE", "" },
    { "op_bank_path", "DIR", "" },
    { "op_compiler_cache_dir", "DIR", "" },
    { "op_compiler_cache_mode", "VALUE", "" },
    { "op_debug_config", "FILE", "" },
    { "op_debug_level", "VALUE", "" },
    { "op_precision_mode", "FILE", "" },
    { "op_select_implmode", "VALUE", "" },
    { "optypelist_for_implmode", "TYPE,...", "" },
    { "precision_mode_v2", "VALUE", "" },
    { "quant_dumpable", "VALUE", "" },
    { "shape_generalized_build_mode", "VALUE", "" },
    { "sparsity", "VALUE", "" },
    { "target", "VALUE", "" },
    { "virtual_type", "VALUE", "" },
    { 0 },
};

static const Flag warned_flags[] = {
    { "cal_conf", "FILE", "The model is not calibrated or quantised" },
    { "compression_optimize_conf", "FILE", "The model is not compressed" },
    { "external_weight", "0|1", "The weights stay in the package, which has no size limit" },
    { "save_original_model", "true|false", "No NAME_original.om is written" },
    { "weight", "FILE", "Only Caffe models have a file of weights" },
    { 0 },
};

static const Flag refused_flags[] = {
    { "is_input_adjust_hw_layout", "BOOL,...",
      "NC1HWC0 is a layout of the NPU; pass false, and supply the model's own layout" },
    { "is_output_adjust_hw_layout", "BOOL,...",
      "NC1HWC0 is a layout of the NPU; pass false, and read the model's own layout" },
    { "singleop", "FILE",
      "Lone operators are not compiled; make a model of each, in ONNX or YAML" },
    { "op_name_map", "FILE",
      "Operator types are not renamed; register the operator under the model's name for it" },
    { "distributed_cluster_build", "0|1",
      "A package runs on one machine; compile each part alone" },
    { "cluster_config", "FILE", "A package runs on one machine; compile each part alone" },
    { 0 },
};

const FlagGroup flag_groups[] = {
    { "Files", FLAG_HONOURED, file_flags },
    { "Shapes", FLAG_HONOURED, shape_flags },
    { "Inputs and outputs", FLAG_HONOURED, interface_flags },
    { "Code", FLAG_HONOURED, code_flags },
    { "Checks and reports", FLAG_HONOURED, report_flags },
    { "Accepted, with no effect on a CPU", FLAG_TUNING, tuning_flags },
    { "Accepted with a warning", FLAG_WARNED, warned_flags },
    { "Refused, unless false or 0", FLAG_REFUSED, refused_flags },
    { 0 },
};

const AtcOptionInfo *atc_option_info(int index)
{
    for (const FlagGroup *group = flag_groups; group->title; group++) {
        for (const Flag *flag = group->flags; flag->name; flag++) {
            if (index-- == 0)
                return flag;
        }
    }
    return NULL;
}

const Flag *flag_find(const char *name)
{
    for (const FlagGroup *group = flag_groups; group->title; group++) {
        for (const Flag *flag = group->flags; flag->name; flag++) {
            if (g_str_equal(flag->name, name))
                return flag;
        }
    }
    return NULL;
}

bool flag_is_switch(const Flag *flag)
{
    return g_str_equal(flag->argument, "0|1") || g_str_equal(flag->argument, "true|false");
}

bool flag_may_stand_alone(const Flag *flag)
{
    return flag_is_switch(flag) || g_str_equal(flag->argument, "[DIR]");
}

bool flag_is_path(const Flag *flag)
{
    return g_str_equal(flag->argument, "[DIR]") || g_str_has_prefix(flag->argument, "FILE") ||
           g_str_has_prefix(flag->argument, "DIR") || g_str_has_prefix(flag->argument, "PATH");
}

char flag_separator(const Flag *flag)
{
    const char *dots = strstr(flag->argument, "...");
    return *(dots ? dots - 1 : "");
}
