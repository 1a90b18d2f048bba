/* Calls a model's library with no runtime, for targets that only an emulator can run.
 *
 * Usage: main WEIGHTS BYTES, where BYTES is enough for the arena and for scratch. The tensors are
 * the files input0, input1, ... and output0, output1, ..., which must have their sizes already.
 */
#include "om2_abi.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_TENSORS = 256 };

Om2Entry om2_model_run;

static void *map_file(const char *path)
{
    int file = open(path, O_RDWR);
    return file < 0 ? NULL
                    : mmap(NULL, lseek(file, 0, SEEK_END) + 1, PROT_READ | PROT_WRITE, MAP_SHARED,
                           file, 0);
}

static void map_tensors(const char *kind, void **tensors)
{
    for (int i = 0; i < MAX_TENSORS; i++) {
        char path[32];
        (void)snprintf(path, sizeof path, "%s%d", kind, i);
        tensors[i] = map_file(path);
    }
}

static void run_in_turn(void *scratch, Om2Work *work, const void *arguments, int64_t units)
{
    work(arguments, 0, units, scratch);
}

int main(int argc, char **argv)
{
    static void *inputs[MAX_TENSORS], *outputs[MAX_TENSORS];
    if (argc != 3)
        return EXIT_FAILURE;
    map_tensors("input", inputs);
    map_tensors("output", outputs);
    size_t bytes = strtoul(argv[2], NULL, 10) + OM2_ALIGNMENT;
    char *memory = aligned_alloc(OM2_ALIGNMENT, 2 * bytes);
    Om2Frame frame = { .inputs = (const void *const *)inputs,
                       .outputs = outputs,
                       .weights = map_file(argv[1]),
                       .arena = memory,
                       .scratch = memory + bytes };
    Om2Outcome outcome =
        om2_model_run(&(Om2Services){ .self = frame.scratch, .parallel = run_in_turn }, &frame);
    free(memory);
    return outcome.fault;
}
