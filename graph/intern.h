/* Text that lasts as long as the process, stored once. Safe to use from many threads.
 *
 * g_intern_string() leaks its whole table each time that it grows: gigabytes for a million names.
 */
#ifndef GRAPH_INTERN_H
#define GRAPH_INTERN_H

/* Equal texts give the same address. NULL gives NULL. */
const char *intern_text(const char *text);

#endif
