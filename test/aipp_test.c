/* Static AIPP through atc and om2, against a plain loop over pixels. */
#include "test/support/shell.h"
#include "test/support/suite.h"

#include <math.h>

static ScratchFolder *folder;

static void set_up(void)
{
    folder = scratch_folder_new();
}

static void tear_down(void)
{
    scratch_folder_free(folder);
}

static void put(const char *name, const void *bytes, gssize size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    ck_assert(g_file_set_contents(path, bytes, size, NULL));
}

static void put_model(const char *shape)
{
    g_autofree char *text = g_strdup_printf("inputs: {x: {type: f32, shape: [%s]}}\n"
                                            "nodes: [{out: y, op: Identity, in: [x]}]\n"
                                            "outputs: [y]\n",
                                            shape);
    put("m.yaml", text, -1);
}

typedef struct Case {
    const char *keys, *model_shape, *flags, *run_shape;
    int batch, height, width, bytes_per_pixel; /* of the picture; 0 bytes for YUV420SP */
    int order[4];                              /* the stored channel that each one comes from */
    int top, left, rows, columns, channels;    /* what is kept */
    int matrix[3][3], bias_before[3], bias_after[3];
    int pad_top, pad_bottom, pad_left, pad_right;
    bool is_channels_last;
} Case;

#define SCALING                                                           \
    "mean_chn_0: 100 mean_chn_2: 3 min_chn_1: 0.5 var_reci_chn_0: 0.25\n" \
    "var_reci_chn_3: 2 padding_value: -7\n"
static const float offsets[] = { 100, 0.5F, 3, 0 }, scales[] = { 0.25F, 1, 1, 2 }, padding = -7;

#define BGR_FROM_YUV                                                     \
    .matrix = { { 298, 516, 0 }, { 298, -100, -208 }, { 298, 0, 409 } }, \
    .bias_before = { 16, 128, 128 }

static const Case cases[] = {
    { "input_format: RGB888_U8",
      "2, 3, 5, 19",
      "",
      "2,5,19,3",
      2,
      5,
      19,
      3,
      { 0, 1, 2 },
      .rows = 5,
      .columns = 19,
      .channels = 3 },
    { "input_format: RGB888_U8 rbuv_swap_switch: true src_image_size_h: 9 src_image_size_w: 23 "
      "crop: true load_start_pos_h: 1 load_start_pos_w: 2 crop_size_h: 3 crop_size_w: 17 "
      "padding: true top_padding_size: 1 bottom_padding_size: 2 right_padding_size: 3",
      "1, 3, 6, 20",
      "",
      "1,9,23,3",
      1,
      9,
      23,
      3,
      { 2, 1, 0 },
      1,
      2,
      3,
      17,
      3,
      .pad_top = 1,
      .pad_bottom = 2,
      .pad_right = 3 },
    { "input_format: YUV420SP_U8 csc_switch: true src_image_size_h: 8 src_image_size_w: 26 "
      "crop: true load_start_pos_h: 2 load_start_pos_w: 4",
      "2, 3, 5, 19",
      "",
      "2,12,26,1",
      2,
      8,
      26,
      0,
      { 0, 1, 2 },
      2,
      4,
      5,
      19,
      3,
      BGR_FROM_YUV },
    { "input_format: YUV420SP_U8 rbuv_swap_switch: true crop_size_h: 2 left_padding_size: 1",
      "1, 4, 6, 3",
      "--input_format=NHWC",
      "1,6,6,1",
      1,
      4,
      6,
      0,
      { 0, 2, 1 },
      .rows = 4,
      .columns = 6,
      .channels = 3,
      .is_channels_last = true },
    { "input_format: RGB888_U8 csc_switch: true matrix_r0c0: 76 matrix_r0c1: 150 matrix_r0c2: 30 "
      "output_bias_0: 0",
      "1, 1, 4, 6",
      "",
      "1,4,6,3",
      1,
      4,
      6,
      3,
      { 0, 1, 2 },
      .rows = 4,
      .columns = 6,
      .channels = 1,
      .matrix = { { 76, 150, 30 } } },
    { "input_format: XRGB8888_U8 ax_swap_switch: true csc_switch: true",
      "1, 4, 5, 6",
      "",
      "1,5,6,4",
      1,
      5,
      6,
      4,
      { 1, 2, 3, 0 },
      .rows = 5,
      .columns = 6,
      .channels = 4,
      .matrix = { { 66, 129, 25 }, { -38, -74, 112 }, { 112, -94, -18 } },
      .bias_after = { 16, 128, 128 } },
    { "input_format: YUV400_U8",
      "n, 1, 5, 6",
      "--input_shape=x:-1,1,5,6 --dynamic_batch_size=1,3",
      "3,5,6,1",
      3,
      5,
      6,
      1,
      { 0 },
      .rows = 5,
      .columns = 6,
      .channels = 1 },
    { "input_format: YUV420SP_U8 csc_switch: true",
      "1, 3, h, w",
      "--input_shape=x:1,3,-1,-1 '--dynamic_image_size=8,8;4,18'",
      "1,6,18,1",
      1,
      4,
      18,
      0,
      { 0, 1, 2 },
      .rows = 4,
      .columns = 18,
      .channels = 3,
      BGR_FROM_YUV },
    { "input_format: YUV420SP_U8 csc_switch: true",
      "n, 3, h, w",
      "",
      "2,9,22,1",
      2,
      6,
      22,
      0,
      { 0, 1, 2 },
      .rows = 6,
      .columns = 22,
      .channels = 3,
      BGR_FROM_YUV },
};

static int image_bytes(const Case *c)
{
    int pixels = c->height * c->width;
    return c->bytes_per_pixel ? pixels * c->bytes_per_pixel : pixels * 3 / 2;
}

static int stored(const Case *c, const guint8 *image, int y, int x, int channel)
{
    channel = c->order[channel];
    if (c->bytes_per_pixel)
        return image[(y * c->width + x) * c->bytes_per_pixel + channel];
    if (channel == 0)
        return image[y * c->width + x];
    return image[(c->height + y / 2) * c->width + x / 2 * 2 + channel - 1];
}

static float expected(const Case *c, const guint8 *image, int y, int x, int channel)
{
    if (y < 0 || y >= c->rows || x < 0 || x >= c->columns)
        return padding;
    float value = (float)stored(c, image, c->top + y, c->left + x, channel);
    if (c->matrix[0][0] && channel < 3) {
        int sum = 256 * c->bias_after[channel];
        for (int i = 0; i < 3; i++)
            sum += c->matrix[channel][i] *
                   (stored(c, image, c->top + y, c->left + x, i) - c->bias_before[i]);
        value = CLAMP((float)sum / 256, 0, 255);
    }
    return (value - offsets[channel]) * scales[channel];
}

static void put_npy(const char *shape, const guint8 *bytes, int size)
{
    g_autoptr(GString) file = g_string_new_len("\x93NUMPY\1\0\x76\0", 10);
    g_autofree char *header =
        g_strdup_printf("{'descr': '|u1', 'fortran_order': False, 'shape': (%s), }", shape);
    g_string_append_printf(file, "%-117s\n", header);
    g_string_append_len(file, (const char *)bytes, size);
    put("x.npy", file->str, (gssize)file->len);
}

START_TEST(the_steps_match_a_plain_loop)
{
    const Case *c = &cases[_i];
    int size = c->batch * image_bytes(c);
    g_autofree guint8 *bytes = g_malloc(size);
    for (int i = 0; i < size; i++)
        bytes[i] = (guint8)(i * 2654435761U >> 13);
    put_npy(c->run_shape, bytes, size);
    put_model(c->model_shape);
    g_autofree char *config =
        g_strconcat("aipp_op { aipp_mode: static " SCALING, c->keys, "}", NULL);
    put("a.cfg", config, -1);
    g_autofree char *script =
        g_strdup_printf("atc --model=m.yaml --output=m --insert_op_conf=a.cfg %s\n"
                        "om2 run m.om --input=x.npy --output-dir=. --output-format=bin",
                        c->flags);
    shell_succeeds(folder, script);

    g_autofree char *path = g_build_filename(folder, "output_0.bin", NULL);
    g_autofree float *got = NULL;
    gsize length = 0;
    ck_assert(g_file_get_contents(path, (char **)&got, &length, NULL));
    int height = c->pad_top + c->rows + c->pad_bottom,
        width = c->pad_left + c->columns + c->pad_right;
    int area = height * width, count = area * c->channels;
    ck_assert_uint_eq(length, sizeof(float) * c->batch * count);
    for (int i = 0; i < c->batch * count; i++) {
        int pixel = c->is_channels_last ? i / c->channels % area : i % area;
        int channel = c->is_channels_last ? i % c->channels : i / area % c->channels;
        float want = expected(c, &bytes[(size_t)(i / count) * image_bytes(c)],
                              pixel / width - c->pad_top, pixel % width - c->pad_left, channel);
        ck_assert_msg(fabsf(got[i] - want) < 1e-4F, "element %d is %g, not %g", i, got[i], want);
    }
}
END_TEST

START_TEST(colours_are_converted_by_vectors_with_no_memory_between)
{
    put_model("1, 3, 64, 64");
    put("a.cfg", "aipp_op { aipp_mode: static input_format: YUV420SP_U8 csc_switch: true }", -1);
    shell_succeeds(folder, "atc --model=m.yaml --output=m --insert_op_conf=a.cfg >log\n"
                           "grep -q 'arena *0 bytes' log\n"
                           "unzip -p m.om '*/src/*.c' >code\n"
                           "test $(grep -c 'vu8_load_strided(.*, 2, 2, count)' code) = 4");
}
END_TEST

START_TEST(each_reader_may_have_its_own_steps)
{
    put("m.yaml",
        "inputs: {k: {type: u8, shape: [1]}, x: {type: f32, shape: [1, 1, 1, 2]}}\n"
        "nodes: [{out: y, op: Sub, in: [x, x]}]\noutputs: [y]\n",
        -1);
    put("a.cfg",
        "aipp_op { aipp_mode: static input_format: YUV400_U8 related_input_name: \"x\"\n"
        "  input_edge_idx: 0 var_reci_chn_0: 3 }\n"
        "aipp_op { aipp_mode: static input_format: YUV400_U8 related_input_rank: 1\n"
        "  input_edge_idx: [1] }",
        -1);
    ck_assert_str_eq(
        shell_succeeds(folder, "atc --model=m.yaml --output=m --insert_op_conf=a.cfg >/dev/null\n"
                               "printf '\\1' >k.bin; printf '\\2\\5' >x.bin\n"
                               "om2 run m.om --input=k.bin --input=x.bin --output-dir=. "
                               "--output-format=bin >/dev/null; od -An -f output_0.bin | xargs"),
        "4 10\n");
}
END_TEST

START_TEST(an_untidy_config_gives_the_same_package)
{
    put_model("1, 3, 2, 2");
    put("clean.cfg",
        "aipp_op {\naipp_mode: static\ninput_format: RGB888_U8\n"
        "rbuv_swap_switch: true\nvar_reci_chn_1: 0.5\n}\n",
        -1);
    put("un tidy é.cfg",
        "\xef\xbb\xbf# \xc4\xa3\xd0\xcd in GBK {\r\naipp_op:{\r\n\taipp_mode :static;\r\n"
        " input_format : 'RGB888_U8' , # crop: true\r\nrbuv_swap_switch:True resize: false\r\n"
        "var_reci_chn_1: .5f,};",
        -1);
    shell_succeeds(folder, "printf '\\377\\376' >wide.cfg; iconv -t UTF-16LE clean.cfg >>wide.cfg\n"
                           "for file in *.cfg; do\n"
                           "atc --model=m.yaml --output=\"$file\" --insert_op_conf=\"$file\"\n"
                           "cmp clean.cfg.om \"$file.om\"; done");
}
END_TEST

#define RGB "aipp_op { aipp_mode: static input_format: RGB888_U8\n"

START_TEST(a_bad_config_gets_its_line_a_cause_and_a_hint)
{
    static const char *const bad[][2] = {
        { "", "a.cfg:1: the file ends too soon" },
        { RGB, "ends too soon" },
        { "aipp_op { aipp_mode: dynamic }", "aipp_mode dynamic is not supported" },
        { "aipp_op { aipp_mode: static }", "has no input_format" },
        { "aipp_op { input_format: RAW10 }", "RAW10 is not supported" },
        { "aipp_op { aipp_mode: static input_format: XRGB8888_U8 }", "which byte of four is X" },
        { "aipp_op { aipp_mode: static input_format: YUV420SP_U8 }", "make both even" },
        { RGB "resize: true }", "a.cfg:2: resize is not supported" },
        { RGB "mean_chn0: 1 }", "did you mean \"mean_chn_0\"" },
        { RGB "crop: true crop: false }", "given twice" },
        { RGB "var_reci_chn_0: 0,5 }", "comma" },
        { RGB "var_reci_chn_0: 1/255 }", "write a number" },
        { RGB "crop_size_w: 010 }", "octal" },
        { RGB "crop：true }", "full-width" },
        { RGB "crop = true }", "a colon" },
        { RGB "src_image_size_h: 8 }", "a height of 8, but the model's is 4" },
        { RGB "crop: true load_start_pos_w: 1 }", "the crop ends at 6" },
        { RGB "related_input_rank: 1 }", "has 1 inputs" },
        { RGB "}" RGB "}", "has 2 aipp_ops" },
    };
    put_model("1, 3, 4, 5");
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        put("a.cfg", bad[i][0], -1);
        const char *message =
            shell_fails(folder, "atc --model=m.yaml --output=m --insert_op_conf=a.cfg");
        assert_contains(message, bad[i][1]);
        assert_contains(message, "hint: ");
    }
    put("a.cfg", RGB "}", -1);
    assert_contains(shell_fails(folder, "atc --model=m.yaml --output=m --insert_op_conf=a.cfg "
                                        "--input_fp16_nodes=x"),
                    "has AIPP");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, the_steps_match_a_plain_loop, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, colours_are_converted_by_vectors_with_no_memory_between);
    tcase_add_test(tests, each_reader_may_have_its_own_steps);
    tcase_add_test(tests, an_untidy_config_gives_the_same_package);
    tcase_add_test(tests, a_bad_config_gets_its_line_a_cause_and_a_hint);
}
