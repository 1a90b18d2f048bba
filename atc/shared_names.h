/* ONNX says that dimensions of one name are equal, but exporters reuse names freely: an encoder's
 * and a decoder's "sequence", say. ONNX Runtime never checks them, so such models are in use. */
#ifndef ATC_SHARED_NAMES_H
#define ATC_SHARED_NAMES_H

#include "graph/graph.h"

/* Gives inputs' dimensions symbols of their own, unless the operators need them to be equal too. */
void separate_unrelated_sizes(Graph *source);

#endif
