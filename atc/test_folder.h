/* ONNX's test folders: test_data_set_N/, each with input_N.pb and output_N.pb. */
#ifndef ATC_TEST_FOLDER_H
#define ATC_TEST_FOLDER_H

#include <glib.h>

/* The paths of the data sets in `folder`, and its own if it is one. Fails if there are none. */
GPtrArray *find_data_sets(const char *folder, GError **error);
/* `stem` is "input" or "output". NULL if the data set has no such file. */
char *numbered_file(const char *data_set, const char *stem, size_t number);

#endif
