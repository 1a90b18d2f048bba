/* Static AIPP: an input becomes a picture of bytes, which primitives turn into what the model
 * reads.
 *
 * The steps are views and one elementwise expression for each channel, so they fuse, and are
 * computed straight into the padded input of the first convolution.
 */
#ifndef ATC_AIPP_H
#define ATC_AIPP_H

#include "atc/input_shape.h"

typedef struct Aipp Aipp;

/* Reads the config at `path`, if that is not NULL, and cuts its inputs off from their readers. */
Aipp *aipp_new(Graph *graph, const char *path, InputLayout layout, GError **error);
void aipp_free(Aipp *aipp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Aipp, aipp_free)

/* As the config names it, or NULL if `input` is not one of the pictures. */
const char *aipp_pixel_format(const Aipp *aipp, const Value *input);

/* Builds the steps for the shapes that the inputs have, gives the inputs the pictures' shapes, and
 * sorts the graph. It may be done again once the inputs have shapes of the model's again. */
bool aipp_connect(const Aipp *aipp, GError **error);

#endif
