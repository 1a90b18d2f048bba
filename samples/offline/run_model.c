/* Runs single_add.om through ACL, and checks every sum. */
#include "acl/acl.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

enum { COUNT = 7 * 9, X = 0, Y, Z, TENSORS };

static void check(aclError code, const char *call)
{
    if (code != ACL_SUCCESS)
        errx(EXIT_FAILURE, "%s gave %d: %s", call, code, aclGetRecentErrMsg());
}

static void run(uint32_t model, float host[TENSORS][COUNT])
{
    const size_t bytes = sizeof host[0];
    void *device[TENSORS];
    aclDataBuffer *buffers[TENSORS];
    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    for (int i = 0; i < TENSORS; i++) {
        CHECK(aclrtMalloc(&device[i], bytes, ACL_MEM_MALLOC_HUGE_FIRST));
        CHECK(aclrtMemcpy(device[i], bytes, host[i], bytes, ACL_MEMCPY_HOST_TO_DEVICE));
        buffers[i] = aclCreateDataBuffer(device[i], bytes);
        CHECK(aclmdlAddDatasetBuffer(i == Z ? outputs : inputs, buffers[i]));
    }

    CHECK(aclmdlExecute(model, inputs, outputs));
    CHECK(aclrtMemcpy(host[Z], bytes, device[Z], bytes, ACL_MEMCPY_DEVICE_TO_HOST));

    for (int i = 0; i < TENSORS; i++) {
        CHECK(aclDestroyDataBuffer(buffers[i]));
        CHECK(aclrtFree(device[i]));
    }
    CHECK(aclmdlDestroyDataset(inputs));
    CHECK(aclmdlDestroyDataset(outputs));
}

int main(void)
{
    static float host[TENSORS][COUNT];
    for (int i = 0; i < COUNT; i++) {
        host[X][i] = (float)i + 0.5F;
        host[Y][i] = 100 * (float)i;
    }

    uint32_t model;
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    CHECK(aclmdlLoadFromFile("single_add.om", &model));
    run(model, host);
    CHECK(aclmdlUnload(model));
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());

    for (int i = 0; i < COUNT; i++) {
        if (host[Z][i] != host[X][i] + host[Y][i])
            errx(EXIT_FAILURE, "z[%d] is %g, not %g + %g", i, host[Z][i], host[X][i], host[Y][i]);
    }
    printf("All %d sums are right.\n", COUNT);
    return EXIT_SUCCESS;
}
