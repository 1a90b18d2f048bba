/* ONNX says that dimensions of one name are equal, but exporters reuse names freely: an encoder's
 * and a decoder's "sequence", say, or a cache's and its mask's. ONNX Runtime never checks them, so
 * such models are in use. */
#ifndef ATC_SHARED_NAMES_H
#define ATC_SHARED_NAMES_H

#include "graph/graph.h"

/* Gives each of the inputs' dimensions a symbol of its own. The first of a name keeps it. */
void separate_all_sizes(Graph *source);
/* The same, except where the operators want them equal too. */
void separate_unrelated_sizes(Graph *source);

#endif
