/* Takes the place of runtime/model.c, for the one model that is built in. */
#include "runtime/model.h"

#include "runtime/built_in/built_in.h"
#include "runtime/custom.h"
#include "runtime/faults.h"
#include "runtime/last_error.h"

Om2Status om2_load(Om2Model **model)
{
    static Om2Model only = { &built_in.meta, om2_model_run, built_in_weights, NULL };
    if (!model)
        return report_null_argument(__func__);
    FeatureList missing;
    *model = target_runs_here(built_in.target, &missing) ? &only : NULL;
    if (*model)
        return OM2_OK;
    Failure failure;
    failure_set(&failure, OM2_UNSUPPORTED,
                "the model was compiled for %s, but this machine lacks %s\n"
                "  hint: compile it with --soc_version=%s",
                target_name(built_in.target), missing.text, target_name(target_native()));
    return report(&failure);
}

Om2Model *model_hold(Om2Model *model)
{
    return model;
}

void om2_unload(Om2Model *model)
{
    (void)model;
}

const char *om2_attribute(const Om2Model *model, const char *name)
{
    for (const char *const *pair = built_in.attributes; model && name && *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    }
    return NULL;
}

const char *om2_attribute_name(const Om2Model *model, size_t index)
{
    const char *const *pair = built_in.attributes;
    for (; *pair && index > 0; index--)
        pair += 2;
    return model ? *pair : NULL;
}

void model_explain_fault(const Om2Model *model, Om2Outcome outcome, const int64_t *sizes,
                         Failure *failure)
{
    if (outcome.fault == OM2_FAULT_GUARD)
        explain_guard(model->meta, &built_in.guards[outcome.task], sizes, failure);
    else
        explain_task(&built_in.tasks[outcome.task], outcome, failure);
}

/* atc builds in no model that has custom tasks, so a context has none of their services. */
Om2CustomServices *custom_services_new(const Operators *operators, const Om2Services *services,
                                       Failure *failure)
{
    (void)operators, (void)services, (void)failure;
    return NULL;
}

void custom_services_free(Om2CustomServices *services)
{
    (void)services;
}

Om2CustomCounts custom_counts(const Om2CustomServices *services)
{
    (void)services;
    return (Om2CustomCounts){ 0 };
}
