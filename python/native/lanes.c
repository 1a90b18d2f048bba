#include "python/native/lanes.h"

static Lane *lane_new(const Om2Model *model)
{
    size_t inputs = om2_input_count(model), outputs = om2_output_count(model);
    Lane *lane = PyMem_Calloc(1, sizeof *lane + (inputs + outputs) * sizeof(Om2Tensor) +
                                     outputs * (sizeof(Spares) + sizeof(bool)));
    if (!lane)
        return (Lane *)PyErr_NoMemory();
    lane->inputs = (Om2Tensor *)(lane + 1);
    lane->outputs = lane->inputs + inputs;
    lane->output_count = outputs;
    lane->spares = (Spares *)(lane->outputs + outputs);
    lane->is_wanted = (bool *)(lane->spares + outputs);
    return lane;
}

Lane *lane_take(Lane **list, Om2Model *model, int threads)
{
    int position = 1;
    for (; *list && (*list)->is_taken; position++)
        list = &(*list)->next;
    if (!*list)
        *list = lane_new(model);
    Lane *lane = *list;
    if (!lane)
        return NULL;
    if (!lane->context) {
        int share = threads > position ? threads / position : 1;
        Om2Status status = om2_context_create(model, share, &lane->context);
        if (status != OM2_OK)
            return (Lane *)raise_status(status);
    }
    lane->is_taken = true;
    return lane;
}

void lane_release(Lane *lane)
{
    om2_resume(lane->context);
    lane->options = NULL;
    lane->is_taken = false;
}

void lanes_free(Lane *list)
{
    while (list) {
        Lane *lane = list;
        list = lane->next;
        if (!lane->is_taken)
            om2_context_destroy(lane->context);
        for (size_t i = 0; i < lane->output_count; i++)
            spares_clear(&lane->spares[i]);
        PyMem_Free(lane);
    }
}
