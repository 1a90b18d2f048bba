/* Reads a row of digits drawn as text, with a package that atc compiled from digits.onnx.
 *
 *   digits PACKAGE < DRAWING
 *
 * The drawing is 8 lines high, and each digit takes 8 columns. A '#' is ink.
 */
#include <om2.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 8, CLASSES = 10, MAX_DIGITS = 32, TIMED_RUNS = 2001 };

typedef float Image[SIDE][SIDE];

static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

/* Echoes the drawing and returns how many digits it has. `images` must start blank. */
static int read_drawing(Image images[MAX_DIGITS])
{
    int count = 0;
    for (int row = 0, column = 0, c; (c = getchar()) != EOF; putchar(c)) {
        if (c == '#') {
            int digit = column / SIDE;
            if (row >= SIDE || digit >= MAX_DIGITS)
                errx(EXIT_FAILURE, "line %d: a drawing has at most %d lines and %d digits", row + 1,
                     SIDE, MAX_DIGITS);
            images[digit][row][column % SIDE] = 1;
            count = digit < count ? count : digit + 1;
        }
        row += c == '\n';
        column = c == '\n' ? 0 : column + 1;
    }
    if (count == 0)
        errx(EXIT_FAILURE, "the drawing is blank: draw with '#'");
    return count;
}

static int likeliest(const float probabilities[CLASSES])
{
    int best = 0;
    for (int digit = 1; digit < CLASSES; digit++) {
        if (probabilities[digit] > probabilities[best])
            best = digit;
    }
    return best;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_microseconds(Om2Context *context, const Om2Tensor *input, Om2Tensor *output)
{
    double times[TIMED_RUNS];
    for (int run = 0; run < TIMED_RUNS; run++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        check(om2_run(context, input, output));
        clock_gettime(CLOCK_MONOTONIC, &end);
        times[run] = 1e6 * (end.tv_sec - start.tv_sec) + 1e-3 * (end.tv_nsec - start.tv_nsec);
    }
    qsort(times, TIMED_RUNS, sizeof *times, compare_doubles);
    return times[TIMED_RUNS / 2];
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: digits PACKAGE < DRAWING");

    Om2Model *model;
    Om2Context *context;
    check(om2_load_file(argv[1], &model));
    check(om2_context_create(model, 1, &context));

    /* The model runs on our own buffers, so they must be the size that it expects. */
    Image image;
    float probabilities[CLASSES];
    if (om2_input_count(model) != 1 || om2_input(model, 0)->bytes != sizeof image ||
        om2_output_count(model) != 1 || om2_output(model, 0)->bytes != sizeof probabilities)
        errx(EXIT_FAILURE, "%s was not compiled from digits.onnx", argv[1]);
    Om2Tensor input = om2_tensor(om2_input(model, 0), image);
    Om2Tensor output = om2_tensor(om2_output(model, 0), probabilities);

    static Image drawing[MAX_DIGITS];
    int count = read_drawing(drawing);
    printf("\nThe model reads:\n");
    for (int i = 0; i < count; i++) {
        memcpy(image, drawing[i], sizeof image);
        check(om2_run(context, &input, &output));
        printf("%*d", i == 0 ? SIDE / 2 : SIDE, likeliest(probabilities));
    }
    printf("\n\nMedian latency: %.1f microseconds a digit, on one thread\n",
           median_microseconds(context, &input, &output));

    om2_context_destroy(context);
    om2_unload(model);
    return EXIT_SUCCESS;
}
