/* What the API tells of a model. */
#include "runtime/model.h"

const char *om2_version(void)
{
    return ATC_VERSION;
}

const char *om2_model_name(const Om2Model *model)
{
    return model ? model->meta->name : NULL;
}

size_t om2_input_count(const Om2Model *model)
{
    return model ? model->meta->input_count : 0;
}

size_t om2_output_count(const Om2Model *model)
{
    return model ? model->meta->output_count : 0;
}

const Om2Port *om2_input(const Om2Model *model, size_t index)
{
    return index < om2_input_count(model) ? &model->meta->inputs[index] : NULL;
}

const Om2Port *om2_output(const Om2Model *model, size_t index)
{
    return index < om2_output_count(model) ? &model->meta->outputs[index] : NULL;
}

size_t om2_cache_count(const Om2Model *model)
{
    return model ? model->meta->cache_count : 0;
}

const Om2Cache *om2_cache(const Om2Model *model, size_t index)
{
    return index < om2_cache_count(model) ? &model->meta->caches[index].ports : NULL;
}

size_t om2_gear_count(const Om2Model *model)
{
    return model ? model->meta->gear_count : 0;
}

const int64_t *om2_gear_shape(const Om2Model *model, size_t gear, size_t input)
{
    bool exists = gear < om2_gear_count(model) && input < om2_input_count(model);
    return exists ? gear_shape(model->meta, gear, input) : NULL;
}
