/* Runs the model of `atc --emit=c --output=m`, whichever interface it has.
 *
 * Usage: run THREADS FILE..., with a file for each input and output. It holds OM2_MAX_RANK sizes
 * and then the elements, and is changed in place. Compile with -DHEADER='"m/m.h"' and, for the
 * plain interface, with -DTENSORS='T(0),T(1),...'. Without HEADER it runs model.om2 with libom2.
 */
#ifdef HEADER
#include HEADER
#else
#include "om2.h"
#define m_load(model) om2_load_file("model.om2", model)
#define API(name) om2_##name
#endif
#ifndef API
#define API(name) m_##name
#endif
/* A program may use libom2 as well. */
#include "om2.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_TENSORS = 256 };

static int64_t *shapes[MAX_TENSORS];
#define T(i) ((void *)(shapes[i] + OM2_MAX_RANK))

#ifdef M_ARENA_BYTES
static void run(int count)
{
    if (!m_runs_here())
        errx(EXIT_FAILURE, "this CPU lacks the instructions");
    /* Misaligned, and full of NaNs. */
    char *arena = memset(malloc(M_ARENA_BYTES + 1), 0xff, M_ARENA_BYTES + 1);
    m_threads *threads = count > 1 ? m_threads_start(count) : NULL;
    int status = m_run(threads, arena + 1, TENSORS);
    m_threads_stop(threads);
    free(arena);
    if (status != M_OK)
        errx(EXIT_FAILURE, "%s", status == M_BAD_INDEX ? "bad index" : "another fault");
}
#else
static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", API(last_error)());
}

static void run(int threads)
{
    static Om2Tensor tensors[MAX_TENSORS];
    Om2Model *model = NULL;
    Om2Context *context = NULL;
    check(m_load(&model));
    check(API(context_create)(model, threads, &context));
    size_t inputs = API(input_count)(model), count = inputs + API(output_count)(model);
    for (size_t i = 0; i < count; i++) {
        const Om2Port *port = i < inputs ? API(input)(model, i) : API(output)(model, i - inputs);
        tensors[i] = API(shaped_tensor)(port, shapes[i], T(i));
    }
    check(API(run)(context, tensors, tensors + inputs));
    for (size_t i = inputs; i < count; i++)
        memcpy(shapes[i], tensors[i].shape, sizeof tensors[i].shape);
    API(context_destroy)(context);
    API(unload)(model);
}
#endif

int main(int argc, char **argv)
{
    for (int i = 2; i < argc && i < MAX_TENSORS; i++) {
        int file = open(argv[i], O_RDWR);
        if (file < 0)
            err(EXIT_FAILURE, "%s", argv[i]);
        shapes[i - 2] =
            mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    run(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
    return EXIT_SUCCESS;
}
