/* Says what pictures show, with a package that atc compiled from an ImageNet classifier.
 *
 *   classify PACKAGE LABELS PICTURE...
 *
 * The model's batch is an open dimension, so the pictures go through it together.
 */
#include <om2.h>

#include <err.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHANNELS = 3, SIDE = 224, CLASSES = 1000, GUESSES = 3, MAX_BATCH = 16 };

typedef float Image[CHANNELS][SIDE][SIDE];

/* How the network's pictures were prepared when it was trained. */
static const double CROP = 0.95;
static const float MEAN[CHANNELS] = { 0.485F, 0.456F, 0.406F };
static const float DEVIATION[CHANNELS] = { 0.229F, 0.224F, 0.225F };

static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

static GStrv read_labels(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        errx(EXIT_FAILURE, "%s", error->message);
    GStrv labels = g_strsplit(g_strchomp(text), "\n", 0);
    if (g_strv_length(labels) != CLASSES)
        errx(EXIT_FAILURE, "%s must have %d lines, one for each class", path, CLASSES);
    return labels;
}

/* The middle of the picture, upright, at the network's size, and white where it was transparent. */
static GdkPixbuf *read_square(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkPixbuf) stored = gdk_pixbuf_new_from_file(path, &error);
    if (!stored)
        errx(EXIT_FAILURE, "%s", error->message);
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(stored);
    int width = gdk_pixbuf_get_width(upright), height = gdk_pixbuf_get_height(upright);
    int side = (int)ceil(CROP * MIN(width, height));
    g_autoptr(GdkPixbuf) middle =
        gdk_pixbuf_new_subpixbuf(upright, (width - side) / 2, (height - side) / 2, side, side);
    const guint32 white = 0xFFFFFF;
    return gdk_pixbuf_composite_color_simple(middle, SIDE, SIDE, GDK_INTERP_BILINEAR, 255, 1, white,
                                             white);
}

static void read_image(const char *path, Image image)
{
    g_autoptr(GdkPixbuf) square = read_square(path);
    size_t row_bytes = (size_t)gdk_pixbuf_get_rowstride(square);
    size_t pixel_bytes = (size_t)gdk_pixbuf_get_n_channels(square);
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++) {
            const guint8 *pixel = gdk_pixbuf_read_pixels(square) + y * row_bytes + x * pixel_bytes;
            for (int c = 0; c < CHANNELS; c++)
                image[c][y][x] = ((float)pixel[c] / 255 - MEAN[c]) / DEVIATION[c];
        }
    }
}

static void print_guesses(const float logits[CLASSES], GStrv labels)
{
    double weights[CLASSES], total = 0;
    for (int i = 0; i < CLASSES; i++)
        total += weights[i] = exp((double)logits[i]);
    for (int guess = 0; guess < GUESSES; guess++) {
        int best = 0;
        for (int i = 1; i < CLASSES; i++)
            best = weights[i] > weights[best] ? i : best;
        printf("%6.1f%%  %s\n", 100 * weights[best] / total, labels[best]);
        weights[best] = 0;
    }
}

static void classify(Om2Model *model, Om2Context *context, char **paths, int count, GStrv labels)
{
    static Image images[MAX_BATCH];
    for (int i = 0; i < count; i++)
        read_image(paths[i], images[i]);

    const int64_t shape[] = { count, CHANNELS, SIDE, SIDE };
    Om2Tensor input = om2_shaped_tensor(om2_input(model, 0), shape, images);
    Om2Tensor output = { 0 }; /* so the context provides the memory */
    gint64 start = g_get_monotonic_time();
    check(om2_run(context, &input, &output));
    double milliseconds = 1e-3 * (double)(g_get_monotonic_time() - start);

    const float(*logits)[CLASSES] = output.data;
    for (int i = 0; i < count; i++) {
        printf("%s\n", paths[i]);
        print_guesses(logits[i], labels);
    }
    printf("A batch of %d took %.0f ms.\n", count, milliseconds);
}

static bool is_classifier(const Om2Model *model)
{
    const Om2Port *pixels = om2_input(model, 0), *logits = om2_output(model, 0);
    return om2_input_count(model) == 1 && pixels->type == OM2_F32 && pixels->rank == 4 &&
           om2_output_count(model) == 1 && logits->type == OM2_F32 && logits->rank == 2 &&
           logits->shape[1] == CLASSES;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(EXIT_FAILURE, "usage: classify PACKAGE LABELS PICTURE...");

    Om2Model *model;
    Om2Context *context;
    check(om2_load_file(argv[1], &model));
    if (!is_classifier(model))
        errx(EXIT_FAILURE, "%s is not an ImageNet classifier", argv[1]);
    check(om2_context_create(model, 0, &context));

    g_auto(GStrv) labels = read_labels(argv[2]);
    for (int first = 3; first < argc; first += MAX_BATCH)
        classify(model, context, argv + first, MIN(argc - first, MAX_BATCH), labels);

    om2_context_destroy(context);
    om2_unload(model);
    return EXIT_SUCCESS;
}
