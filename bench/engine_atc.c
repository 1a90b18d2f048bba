/* Our own engine, through libom2's public API. The model is a package that atc wrote. */
#include "bench/engine.h"
#include "om2.h"

#include <err.h>
#include <stdlib.h>

static Om2Context *context;
static Om2Tensor *inputs, *outputs;

static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

/* With the case's types and shapes, not the package's, so that om2_run() compares the two. */
static Om2Tensor *tensors_over(const Buffer *buffers, size_t count)
{
    Om2Tensor *tensors = allocate(count * sizeof *tensors);
    for (size_t i = 0; i < count; i++) {
        tensors[i] = (Om2Tensor){ .type = buffers[i].type,
                                  .rank = buffers[i].rank,
                                  .data = buffers[i].data,
                                  .capacity = buffers[i].bytes };
        memcpy(tensors[i].shape, buffers[i].shape, sizeof tensors[i].shape);
    }
    return tensors;
}

void engine_prepare(const Workload *workload)
{
    Om2Model *model;
    check(om2_load_file(workload->model_path, &model));
    if (om2_input_count(model) != workload->input_count ||
        om2_output_count(model) != workload->output_count)
        errx(EXIT_FAILURE, "the package has %zu inputs and %zu outputs, but the case %zu and %zu",
             om2_input_count(model), om2_output_count(model), workload->input_count,
             workload->output_count);
    check(om2_context_create(model, workload->threads, &context));
    inputs = tensors_over(workload->inputs, workload->input_count);
    outputs = tensors_over(workload->outputs, workload->output_count);
}

void engine_run(void)
{
    check(om2_run(context, inputs, outputs));
}
