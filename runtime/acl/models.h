/* Loaded models. ACL has no object for what one run needs, so a model lends those out itself. */
#ifndef RUNTIME_ACL_MODELS_H
#define RUNTIME_ACL_MODELS_H

#include "runtime/acl/interface.h"

typedef struct Runner {
    struct Runner *next;
    Om2Context *context;
    Om2Tensor tensors[]; /* the inputs, and then the outputs */
} Runner;

typedef struct Model {
    Object object;
    Om2Model *om2;
    void *copy; /* of a package that came from memory */
    Interface *interface;
    int threads;
    pthread_mutex_t lock;
    Runner *idle;
    atomic_size_t brief_below; /* queued runs on fewer input elements have been brief */
} Model;

/* The caller holds it. NULL, with a message, if there is none. */
Model *model_find(uint32_t id);

/* Makes another runner only if all are in use. NULL, with a message, if that fails. */
Runner *model_borrow_runner(Model *model);
void model_return_runner(Model *model, Runner *runner);

#endif
