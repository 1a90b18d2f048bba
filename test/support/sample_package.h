/* A small package around test/data/sample_model.c, in a folder of its own.
 *
 *   inputs:  "x" f32[2,3], "x=\xff" i64[] (an index), "nothing" u8[0,2]
 *   outputs: "y" f32[2,3], "picked" f32[], "none" u8[0]
 *
 * The weights are 1 to 6.
 */
#ifndef TEST_SUPPORT_SAMPLE_PACKAGE_H
#define TEST_SUPPORT_SAMPLE_PACKAGE_H

#include "package/writer.h"
#include "test/support/shell.h"

typedef struct Sample {
    ScratchFolder *folder;
    char *path;
    PackageContents contents; /* a test may change these and write them again */
    PackageSource source;
} Sample;

/* Compiles the model with the extra `cc_flags`, and writes the package. */
Sample *sample_new(const char *cc_flags);
/* Also removes the folder, with all that is in it. */
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

void sample_write(const Sample *sample);
GBytes *sample_bytes(const Sample *sample);

/* One run's buffers, with x = 10, 20, ... 60 and index = 4. They must not be moved. */
typedef struct SampleRun {
    float x[6], y[6], picked;
    int64_t index;
    Om2Tensor inputs[3], outputs[3];
} SampleRun;

void sample_run_init(SampleRun *run, const Om2Model *model);
bool sample_run_is_right(const SampleRun *run, float bias);

size_t count_folder_entries(const char *folder);

#endif
