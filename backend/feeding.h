/* Stages that feed a window in the same kernel.
 *
 * A convolution or pool needs whole lines of its input around its own. If that input is too large
 * for L2, each unit computes the lines that it needs into scratch. It keeps those that it shares
 * with the unit before, if the same thread has just done that one.
 */
#ifndef BACKEND_FEEDING_H
#define BACKEND_FEEDING_H

#include "backend/planner.h"

/* Whether `producer` can feed `reader`, which is its only one, and whether that is faster. */
bool feeding_pays(const Machine *machine, const Stage *producer, const Stage *reader);
/* The band of a kernel with a window: whole lines, whose input fits in L2. */
int64_t choose_window_band(const Machine *machine, const Kernel *kernel);
/* The most rows of its input that `band` rows of a window need. */
int64_t window_input_rows(const Stage *window, int64_t band);
/* Those of them that the band before did not need. */
int64_t window_fresh_rows(const Stage *window, int64_t band);
/* The rows in one line of a window's input, and of its output. */
int64_t feed_line_rows(const Stage *window);
int64_t window_line_rows(const Stage *window);
/* The rows in a whole image of its output. */
Dim window_image_rows(const Stage *window);
/* Sets kernel->feed. */
void bound_feed(Kernel *kernel);

#endif
