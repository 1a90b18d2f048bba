/* OpenVINO's CPU plugin, through its C API, in latency mode. */
#include "bench/engine.h"

#include <err.h>
#include <openvino/c/openvino.h>
#include <stdio.h>
#include <stdlib.h>

static ov_infer_request_t *request;

static void check(ov_status_e status)
{
    if (status == OK)
        return;
    const char *message = ov_get_last_err_msg();
    errx(EXIT_FAILURE, "%s", message ? message : ov_get_error_info(status));
}

static ov_tensor_t *tensor_over(Buffer *buffer)
{
    static const ov_element_type_e types[OM2_TYPE_COUNT] = {
        [OM2_BOOL] = OV_BOOLEAN, [OM2_BF16] = BF16, [OM2_F16] = F16, [OM2_F32] = F32,
        [OM2_F64] = F64,         [OM2_I8] = I8,     [OM2_I16] = I16, [OM2_I32] = I32,
        [OM2_I64] = I64,         [OM2_U8] = U8,     [OM2_U16] = U16, [OM2_U32] = U32,
        [OM2_U64] = U64,
    };
    ov_shape_t shape = { .rank = buffer->rank, .dims = buffer->shape };
    ov_tensor_t *tensor;
    check(ov_tensor_create_from_host_ptr(types[buffer->type], shape, buffer->data, &tensor));
    return tensor;
}

void engine_prepare(const Workload *workload)
{
    char threads[16];
    snprintf(threads, sizeof threads, "%d", workload->threads);
    const ov_property_t properties[] = {
        { ov_property_key_hint_performance_mode, "LATENCY" },
        /* Left alone, it computes in bf16 on CPUs that can. */
        { ov_property_key_hint_inference_precision, "f32" },
        { ov_property_key_inference_num_threads, threads },
        /* Left alone, it may stop at one thread per core, and so have fewer than the others. */
        { ov_property_key_hint_enable_hyper_threading, "YES" },
    };
    ov_core_t *core;
    ov_compiled_model_t *model;
    check(ov_core_create(&core));
    check(ov_core_compile_model_from_file_props(core, workload->model_path, "CPU",
                                                sizeof properties / sizeof *properties, properties,
                                                &model));
    check(ov_compiled_model_create_infer_request(model, &request));

    for (size_t i = 0; i < workload->input_count; i++) {
        Buffer *input = &workload->inputs[i];
        check(ov_infer_request_set_tensor(request, input->name, tensor_over(input)));
    }
    for (size_t i = 0; i < workload->output_count; i++) {
        Buffer *output = &workload->outputs[i];
        check(ov_infer_request_set_output_tensor_by_index(request, i, tensor_over(output)));
    }
}

void engine_run(void)
{
    check(ov_infer_request_infer(request));
}
