/* acl-overhead PACKAGE: what a run through ACL costs beyond one through libom2, on one thread.
 *
 * The two take turns on the same buffers, so that both meet the same state of the machine. The
 * package is static, and should be small, or its own noise hides the difference.
 */
#include "acl/acl.h"
#include "atc/om2/clock.h"
#include "om2.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 1001, RUNS_PER_ROUND = 100, MAX_PORTS = 64 };

static const double limit_us = 1;

static void check_acl(aclError code)
{
    if (code != ACL_SUCCESS)
        errx(EXIT_FAILURE, "%s", aclGetRecentErrMsg());
}

static void check_om2(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

static aclmdlDataset *make_buffers(const Om2Model *model,
                                   const Om2Port *(*port_at)(const Om2Model *, size_t),
                                   Om2Tensor tensors[MAX_PORTS])
{
    aclmdlDataset *dataset = aclmdlCreateDataset();
    const Om2Port *port;
    for (size_t i = 0; (port = port_at(model, i)); i++) {
        if (i == MAX_PORTS)
            errx(EXIT_FAILURE, "the model has more than %d inputs or outputs", MAX_PORTS);
        void *data;
        check_acl(aclrtMalloc(&data, port->bytes, ACL_MEM_MALLOC_HUGE_FIRST));
        check_acl(aclrtMemset(data, port->bytes, 0, port->bytes));
        check_acl(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(data, port->bytes)));
        tensors[i] = om2_tensor(port, data);
    }
    return dataset;
}

static double median(double times[ROUNDS])
{
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: acl-overhead PACKAGE");
    Om2Model *model;
    Om2Context *context;
    uint32_t id;
    setenv("OM2_THREADS", "1", 1);
    check_om2(om2_load_file(argv[1], &model));
    check_om2(om2_context_create(model, 1, &context));
    check_acl(aclInit(NULL));
    /* As in any ACL program, this starts a thread, after which locks cost their full price. */
    check_acl(aclrtSetDevice(0));
    check_acl(aclmdlLoadFromFile(argv[1], &id));
    static Om2Tensor in[MAX_PORTS], out[MAX_PORTS];
    aclmdlDataset *inputs = make_buffers(model, om2_input, in);
    aclmdlDataset *outputs = make_buffers(model, om2_output, out);

    static double direct[ROUNDS], extra[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_us();
        for (int i = 0; i < RUNS_PER_ROUND; i++)
            check_om2(om2_run(context, in, out));
        double middle = now_us();
        for (int i = 0; i < RUNS_PER_ROUND; i++)
            check_acl(aclmdlExecute(id, inputs, outputs));
        extra[round] = (now_us() - middle - (middle - start)) / RUNS_PER_ROUND;
        direct[round] = (middle - start) / RUNS_PER_ROUND;
    }
    printf("A run through ACL costs %.3f us more than the %.3f us through libom2 (limit: %g us)\n",
           median(extra), median(direct), limit_us);
    return median(extra) < limit_us ? EXIT_SUCCESS : EXIT_FAILURE;
}
