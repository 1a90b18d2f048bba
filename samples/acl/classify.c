/* Classifies grey pictures through ACL, with a model that has static AIPP and batch gears.
 *
 *   classify MODEL PICTURES
 *
 * PICTURES is a binary PGM without comments, which holds them one above the other.
 */
#include "acl/acl.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static void check(aclError code, const char *call)
{
    if (code != ACL_SUCCESS)
        errx(EXIT_FAILURE, "%s gave %d: %s", call, code, aclGetRecentErrMsg());
}

typedef struct Classifier {
    uint32_t model;
    aclmdlDesc *desc;
    aclmdlDataset *inputs, *outputs;
    aclrtStream stream;
    aclmdlBatch gears;
    size_t gear_input;
    size_t height, width, classes;
} Classifier;

/* Each buffer has room for the largest gear. */
static aclmdlDataset *make_dataset(aclmdlDesc *desc, size_t count,
                                   size_t (*size_of)(aclmdlDesc *, size_t))
{
    aclmdlDataset *dataset = aclmdlCreateDataset();
    for (size_t i = 0; i < count; i++) {
        void *memory;
        CHECK(aclrtMalloc(&memory, size_of(desc, i), ACL_MEM_MALLOC_HUGE_FIRST));
        CHECK(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(memory, size_of(desc, i))));
    }
    return dataset;
}

static void destroy_dataset(aclmdlDataset *dataset)
{
    for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); i++) {
        aclDataBuffer *buffer = aclmdlGetDatasetBuffer(dataset, i);
        CHECK(aclrtFree(aclGetDataBufferAddr(buffer)));
        CHECK(aclDestroyDataBuffer(buffer));
    }
    CHECK(aclmdlDestroyDataset(dataset));
}

static Classifier open_classifier(const char *path)
{
    Classifier self = { .desc = aclmdlCreateDesc() };
    CHECK(aclmdlLoadFromFile(path, &self.model));
    CHECK(aclmdlGetDesc(self.desc, self.model));
    CHECK(aclmdlGetDynamicBatch(self.desc, &self.gears));
    CHECK(aclmdlGetInputIndexByName(self.desc, ACL_DYNAMIC_TENSOR_NAME, &self.gear_input));

    aclmdlIODims picture, scores;
    CHECK(aclmdlGetInputDims(self.desc, 0, &picture));
    CHECK(aclmdlGetOutputDims(self.desc, 0, &scores));
    if (aclmdlGetInputDataType(self.desc, 0) != ACL_UINT8 || picture.dimCount != 4 ||
        picture.dims[3] != 1 || aclmdlGetOutputDataType(self.desc, 0) != ACL_FLOAT ||
        scores.dimCount != 2 || self.gears.batchCount == 0)
        errx(EXIT_FAILURE, "%s does not classify batches of grey pictures", path);
    self.height = (size_t)picture.dims[1];
    self.width = (size_t)picture.dims[2];
    self.classes = (size_t)scores.dims[1];

    self.inputs = make_dataset(self.desc, aclmdlGetNumInputs(self.desc), aclmdlGetInputSizeByIndex);
    self.outputs =
        make_dataset(self.desc, aclmdlGetNumOutputs(self.desc), aclmdlGetOutputSizeByIndex);
    CHECK(aclrtCreateStream(&self.stream));
    return self;
}

static void close_classifier(Classifier *self)
{
    CHECK(aclrtDestroyStream(self->stream));
    destroy_dataset(self->inputs);
    destroy_dataset(self->outputs);
    CHECK(aclmdlUnload(self->model));
    CHECK(aclmdlDestroyDesc(self->desc));
}

static unsigned char *read_pictures(const Classifier *self, const char *path, size_t *count)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    unsigned short width, brightest;
    unsigned height;
    if (fscanf(file, "P5 %5hu %9u %3hu%*c", &width, &height, &brightest) != 3 || brightest != 255 ||
        width != self->width || height == 0 || height % self->height != 0)
        errx(EXIT_FAILURE, "%s is not a binary PGM of pictures %zu wide and %zu high", path,
             self->width, self->height);
    void *pixels;
    CHECK(aclrtMallocHost(&pixels, self->width * height));
    if (fread(pixels, width, height, file) != height)
        errx(EXIT_FAILURE, "%s is cut short", path);
    fclose(file);
    *count = height / self->height;
    return pixels;
}

static size_t largest_full_gear(const aclmdlBatch *gears, size_t pictures)
{
    size_t best = 0;
    for (size_t i = 0; i < gears->batchCount; i++) {
        if (gears->batch[i] <= pictures && gears->batch[i] > best)
            best = gears->batch[i];
    }
    if (best == 0)
        errx(EXIT_FAILURE, "%zu pictures are left, which fill no gear", pictures);
    return best;
}

static void classify_batch(const Classifier *self, const unsigned char *pixels, size_t batch,
                           float *scores)
{
    aclDataBuffer *input = aclmdlGetDatasetBuffer(self->inputs, 0);
    aclDataBuffer *output = aclmdlGetDatasetBuffer(self->outputs, 0);
    size_t score_bytes = batch * self->classes * sizeof *scores;
    CHECK(aclmdlSetDynamicBatchSize(self->model, self->inputs, self->gear_input, batch));
    CHECK(aclrtMemcpyAsync(aclGetDataBufferAddr(input), aclGetDataBufferSizeV2(input), pixels,
                           batch * self->height * self->width, ACL_MEMCPY_HOST_TO_DEVICE,
                           self->stream));
    CHECK(aclmdlExecuteAsync(self->model, self->inputs, self->outputs, self->stream));
    CHECK(aclrtMemcpyAsync(scores, score_bytes, aclGetDataBufferAddr(output), score_bytes,
                           ACL_MEMCPY_DEVICE_TO_HOST, self->stream));
    CHECK(aclrtSynchronizeStream(self->stream));
}

static void print_likeliest(size_t picture, const float *scores, size_t classes)
{
    size_t best = 0;
    for (size_t i = 1; i < classes; i++) {
        if (scores[i] > scores[best])
            best = i;
    }
    printf("picture %zu is %zu (%.0f%%)\n", picture, best, 100 * scores[best]);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: classify MODEL PICTURES");
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    Classifier classifier = open_classifier(argv[1]);
    size_t count;
    unsigned char *pixels = read_pictures(&classifier, argv[2], &count);
    void *scores;
    CHECK(aclrtMallocHost(&scores, aclmdlGetOutputSizeByIndex(classifier.desc, 0)));

    for (size_t first = 0, batch; first < count; first += batch) {
        batch = largest_full_gear(&classifier.gears, count - first);
        printf("A batch of %zu:\n", batch);
        classify_batch(&classifier, pixels + first * classifier.height * classifier.width, batch,
                       scores);
        for (size_t i = 0; i < batch; i++)
            print_likeliest(first + i, (float *)scores + i * classifier.classes,
                            classifier.classes);
    }

    CHECK(aclrtFreeHost(scores));
    CHECK(aclrtFreeHost(pixels));
    close_classifier(&classifier);
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
