/* Loading, describing and running models through ACL. */
#include "test/support/acl_models.h"
#include "test/support/suite.h"

#define ALL_INPUTS ((size_t)-1)
#define FIXED_ROWS "--input_shape='x:2,64;column:2,1'"

static const char *dims_text(const aclmdlIODims *dims)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < dims->dimCount; i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i ? "," : "", dims->dims[i]);
    return g_intern_string(text->str);
}

#define assert_dims(getter, model, index, expected)      \
    do {                                                 \
        aclmdlIODims found;                              \
        assert_ok(getter((model)->desc, index, &found)); \
        ck_assert_str_eq(dims_text(&found), expected);   \
    } while (0)

static aclError execute(const AclModel *model)
{
    return aclmdlExecute(model->id, model->inputs, model->outputs);
}

/* Runs rows.yaml, and checks that it wrote `count` rows and no more. */
static void assert_rows(const AclModel *model, size_t count)
{
    dataset_fill(model->inputs, 0, 1);
    dataset_fill(model->inputs, 1, 2);
    dataset_fill(model->outputs, 0, -1);
    assert_ok(execute(model));
    const float *y = dataset_data(model->outputs, 0);
    size_t room = aclGetDataBufferSize(aclmdlGetDatasetBuffer(model->outputs, 0)) / sizeof *y;
    for (size_t i = 0; i < room; i++)
        ck_assert_float_eq(y[i], i < 3 * count ? 192.0F * (float)(i % 3 + 1) : -1);
    const aclTensorDesc *shape = aclmdlGetDatasetTensorDesc(model->outputs, 0);
    ck_assert_uint_eq(aclGetTensorDescSize(shape), 3 * count * sizeof *y);
    ck_assert_ptr_eq(aclGetTensorDescAddress(shape), y);
}

static void set_shape(const AclModel *model, size_t input, int rank, const int64_t *dims)
{
    aclTensorDesc *desc = aclCreateTensorDesc(ACL_FLOAT, rank, dims, ACL_FORMAT_NCHW);
    assert_ok(aclmdlSetDatasetTensorDesc(model->inputs, desc, input));
    aclDestroyTensorDesc(desc);
}

static ScratchFolder *compile_digits(const char *flags, const char *aipp)
{
    ScratchFolder *folder = scratch_folder_new();
    scratch_write(folder, "aipp.cfg", aipp, -1);
    g_autofree char *script = g_strconcat(
        "atc --model=\"$ROOT\"/samples/digits/digits.onnx --output=model.om2 ", flags, NULL);
    shell_succeeds(folder, script);
    return folder;
}

START_TEST(a_static_model_is_described_and_run)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("rows", FIXED_ROWS);
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    ck_assert_ptr_null(aclmdlGetDatasetTensorDesc(model->outputs, 0));
    assert_rows(model, 2);

    size_t index = 9, gears = 9;
    aclmdlBatch batch = { .batchCount = 9 };
    aclmdlHW hw = { .hwCount = 9 };
    assert_ok(aclmdlGetDynamicBatch(model->desc, &batch));
    assert_ok(aclmdlGetDynamicHW(model->desc, ALL_INPUTS, &hw));
    assert_ok(aclmdlGetInputDynamicGearCount(model->desc, ALL_INPUTS, &gears));
    ck_assert_uint_eq(batch.batchCount + hw.hwCount + gears, 0);
    assert_code(aclmdlGetInputIndexByName(model->desc, ACL_DYNAMIC_TENSOR_NAME, &index),
                ACL_ERROR_INVALID_PARAM);
    assert_code(aclmdlSetDynamicBatchSize(model->id, model->inputs, 1, 2),
                ACL_ERROR_MODEL_NOT_DYNAMIC);

    assert_ok(aclmdlUnload(model->id));
    assert_code(execute(model), ACL_ERROR_GE_EXEC_MODEL_ID_INVALID);
    assert_code(aclmdlUnload(model->id), ACL_ERROR_GE_EXEC_MODEL_ID_INVALID);
    ck_assert_uint_eq(aclmdlGetNumInputs(model->desc), 2);
    ck_assert_str_eq(aclmdlGetInputNameByIndex(model->desc, 1), "column");
    ck_assert_uint_eq(aclmdlGetInputSizeByIndex(model->desc, 0), 2 * 64 * 4);
    ck_assert_int_eq(aclmdlGetInputFormat(model->desc, 0), ACL_FORMAT_ND);
    assert_dims(aclmdlGetCurOutputDims, model, 0, "2,3");
    ck_assert_int_eq(aclmdlGetOutputDataType(model->desc, 1), ACL_DT_UNDEFINED);
    assert_contains(aclGetRecentErrMsg(), "there is no output 1");
}
END_TEST

START_TEST(buffers_that_do_not_fit_are_refused)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("rows", FIXED_ROWS);
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    assert_code(aclmdlExecute(model->id, model->outputs, model->outputs),
                ACL_ERROR_MODEL_INPUT_NOT_MATCH);
    assert_code(aclmdlExecute(model->id, model->inputs, model->inputs),
                ACL_ERROR_MODEL_OUTPUT_NOT_MATCH);
    assert_code(aclmdlExecute(model->id, NULL, model->outputs), ACL_ERROR_INVALID_PARAM);

    aclDataBuffer *x = aclmdlGetDatasetBuffer(model->inputs, 0),
                  *y = aclmdlGetDatasetBuffer(model->outputs, 0);
    void *x_data = aclGetDataBufferAddr(x), *y_data = aclGetDataBufferAddr(y);
    aclUpdateDataBuffer(x, x_data, 511);
    assert_code(execute(model), ACL_ERROR_INVALID_PARAM);
    assert_contains(aclGetRecentErrMsg(), "input 0 \"x\"");
    aclUpdateDataBuffer(x, x_data, 512);
    aclUpdateDataBuffer(y, y_data, 23);
    assert_code(execute(model), ACL_ERROR_MODEL_OUTPUT_NOT_MATCH);
    assert_contains(aclGetRecentErrMsg(), "has 23 bytes, but f32[2,3] needs 24");
    aclUpdateDataBuffer(y, NULL, 24);
    assert_code(execute(model), ACL_ERROR_MODEL_OUTPUT_NOT_MATCH);

    float oversized[32];
    aclUpdateDataBuffer(y, oversized, sizeof oversized);
    assert_rows(model, 2);
    aclUpdateDataBuffer(y, y_data, 24);
    set_shape(model, 0, 2, (int64_t[]){ 1, 64 });
    assert_code(execute(model), ACL_ERROR_GE_SHAPE_INVALID);
}
END_TEST

START_TEST(a_package_in_memory_may_be_freed_once_it_is_loaded)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("rows", FIXED_ROWS);
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    const char *path = scratch_path(folder, "model.om2");
    char *bytes;
    size_t size, work, weights, same_work, same_weights;
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    assert_ok(aclmdlQuerySize(path, &work, &weights));
    assert_ok(aclmdlQuerySizeFromMem(bytes, size, &same_work, &same_weights));
    ck_assert(work > 0 && weights > 0 && work == same_work && weights == same_weights);

    assert_ok(aclmdlUnload(model->id));
    assert_code(aclmdlLoadFromMem(bytes, size - 100, &model->id), ACL_ERROR_PARSE_MODEL);
    assert_code(aclmdlLoadFromFile("absent.om", &model->id), ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID);
    assert_contains(aclGetRecentErrMsg(), "absent.om");
    g_setenv("OM2_THREADS", "two", TRUE);
    assert_code(aclmdlLoadFromFile(path, &model->id), ACL_ERROR_INVALID_PARAM);
    g_setenv("OM2_THREADS", "2", TRUE);
    assert_ok(aclmdlLoadFromMemWithMem(bytes, size, &model->id, NULL, 0, NULL, 0));
    explicit_bzero(bytes, size);
    g_free(bytes);
    assert_rows(model, 2);
}
END_TEST

START_TEST(batch_gears_go_through_the_extra_input)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model(
        "rows", "--input_shape='x:-1,64;column:-1,1' --dynamic_batch_size=' 2, 8 ,1,'");
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    size_t index = 0;
    aclmdlBatch gears;
    assert_ok(aclmdlGetInputIndexByName(model->desc, ACL_DYNAMIC_TENSOR_NAME, &index));
    assert_ok(aclmdlGetDynamicBatch(model->desc, &gears));
    ck_assert_uint_eq(index, 2);
    ck_assert_uint_eq(gears.batchCount, 3);
    ck_assert(memcmp(gears.batch, ((uint64_t[]){ 2, 8, 1 }), 3 * sizeof(uint64_t)) == 0);
    ck_assert_int_eq(aclmdlGetInputDataType(model->desc, index), ACL_INT32);
    ck_assert_uint_eq(aclmdlGetInputSizeByIndex(model->desc, index), 4);
    ck_assert_uint_eq(aclmdlGetInputSizeByIndex(model->desc, 0), 8 * 64 * 4);
    assert_dims(aclmdlGetInputDims, model, 0, "-1,64");
    assert_dims(aclmdlGetCurOutputDims, model, 0, "8,3");

    assert_code(execute(model), ACL_ERROR_GE_DYNAMIC_BATCH_SIZE_INVALID);
    assert_contains(aclGetRecentErrMsg(), "call aclmdlSetDynamicBatchSize");
    assert_ok(aclmdlSetDynamicBatchSize(model->id, model->inputs, index, 2));
    int32_t *narrow = dataset_data(model->inputs, index);
    ck_assert_int_eq(*narrow, 2);
    assert_rows(model, 2);
    assert_dims(aclmdlGetCurOutputDims, model, 0, "2,3");
    assert_dims(aclmdlGetOutputDims, model, 0, "8,3");
    *narrow = 8;
    assert_rows(model, 8);

    assert_code(aclmdlSetDynamicBatchSize(model->id, model->inputs, index, 3), 145013);
    assert_contains(aclGetRecentErrMsg(), "3 is not a gear\n  hint: the gears are 2; 8; 1");
    assert_code(aclmdlSetDynamicBatchSize(model->id, model->inputs, 0, 2), ACL_ERROR_INVALID_PARAM);
    aclDataBuffer *buffer = aclmdlGetDatasetBuffer(model->inputs, index);
    int64_t wide = -1;
    aclUpdateDataBuffer(buffer, NULL, 4);
    assert_code(aclmdlSetDynamicBatchSize(model->id, model->inputs, index, 1), 145011);
    aclUpdateDataBuffer(buffer, &wide, 3);
    assert_code(aclmdlSetDynamicBatchSize(model->id, model->inputs, index, 1), 145012);
    aclUpdateDataBuffer(buffer, &wide, sizeof wide);
    assert_ok(aclmdlSetDynamicBatchSize(model->id, model->inputs, index, 1));
    ck_assert_int_eq(wide, 1);
    assert_rows(model, 1);
    aclUpdateDataBuffer(buffer, narrow, 4);
}
END_TEST

START_TEST(dims_gears_follow_the_order_of_input_shape)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model(
        "decoder", "--input_shape='fresh:1,2,-1,4;past:1,2,-1,4' --dynamic_dims='1,3;2,5;'");
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    size_t count = 0;
    aclmdlIODims gears[2];
    assert_ok(aclmdlGetInputDynamicGearCount(model->desc, ALL_INPUTS, &count));
    ck_assert_uint_eq(count, 2);
    assert_code(aclmdlGetInputDynamicDims(model->desc, ALL_INPUTS, gears, 1),
                ACL_ERROR_INVALID_PARAM);
    assert_ok(aclmdlGetInputDynamicDims(model->desc, ALL_INPUTS, gears, count));
    ck_assert_str_eq(dims_text(&gears[0]), "1,2,1,4,1,2,3,4");
    ck_assert_str_eq(dims_text(&gears[1]), "1,2,2,4,1,2,5,4");

    assert_ok(aclmdlSetInputDynamicDims(model->id, model->inputs, 2, &gears[0]));
    ck_assert(memcmp(dataset_data(model->inputs, 2), ((int32_t[]){ 1, 3 }), 8) == 0);
    assert_dims(aclmdlGetCurOutputDims, model, 0, "1,2,4,4");
    dataset_fill(model->inputs, 0, 10);
    dataset_fill(model->inputs, 1, 1);
    assert_ok(execute(model));
    ck_assert_float_eq(*(float *)dataset_data(model->outputs, 1), 31);

    gears[0].dims[6] = 5;
    assert_code(aclmdlSetInputDynamicDims(model->id, model->inputs, 2, &gears[0]), 145013);
    gears[1].dimCount = 2;
    assert_code(aclmdlSetInputDynamicDims(model->id, model->inputs, 2, &gears[1]), 145012);
}
END_TEST

START_TEST(image_gears_count_a_pictures_pixels_and_not_its_rows_of_bytes)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    scratch_write(folder, "aipp.cfg", "aipp_op { aipp_mode: static input_format: YUV420SP_U8 }",
                  -1);
    scratch_write(folder, "model.yaml",
                  "inputs: {x: {type: f32, shape: [1, 3, h, w]}}\n"
                  "nodes: [{out: y, op: Neg, in: [x]}]\n"
                  "outputs: [y]\n",
                  -1);
    shell_succeeds(folder, "atc --model=model.yaml --output=model.om2 --input_shape=x:1,3,-1,-1 "
                           "--dynamic_image_size='4,6;6,8' --insert_op_conf=aipp.cfg");
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    aclmdlHW gears;
    assert_ok(aclmdlGetDynamicHW(model->desc, ALL_INPUTS, &gears));
    ck_assert_uint_eq(gears.hwCount, 2);
    ck_assert(memcmp(gears.hw, ((uint64_t[]){ 4, 6, 6, 8 }), 4 * sizeof(uint64_t)) == 0);
    ck_assert_uint_eq(aclmdlGetInputSizeByIndex(model->desc, 0), 6 * 8 * 3 / 2);

    assert_code(aclmdlSetDynamicHWSize(model->id, model->inputs, 1, 6, 4), 145013);
    assert_ok(aclmdlSetDynamicHWSize(model->id, model->inputs, 1, 4, 6));
    assert_dims(aclmdlGetCurOutputDims, model, 0, "1,3,4,6");
    for (int i = 0; i < 4 * 6 * 3 / 2; i++)
        ((uint8_t *)dataset_data(model->inputs, 0))[i] = (uint8_t)i;
    assert_ok(execute(model));
    const float *y = dataset_data(model->outputs, 0);
    ck_assert(y[23] == -23 && y[24] == -24 && y[48] == -25);
}
END_TEST

START_TEST(names_types_and_formats_follow_the_flags)
{
    g_autoptr(ScratchFolder) plain = compile_digits("--output_type=FP16", "");
    g_autoptr(AclModel) model = acl_model_new(plain, 0);
    size_t index = 9;
    ck_assert_str_eq(aclmdlGetOutputNameByIndex(model->desc, 0), "softmax:0:probabilities");
    assert_ok(aclmdlGetOutputIndexByName(model->desc, "softmax:0:probabilities", &index));
    ck_assert_int_eq(aclmdlGetOutputDataType(model->desc, index), ACL_FLOAT16);
    ck_assert_int_eq(aclmdlGetInputFormat(model->desc, 0), ACL_FORMAT_NCHW);
    assert_ok(aclmdlGetOutputIndexByName(model->desc, "probabilities", &index));

    g_autoptr(ScratchFolder) cut =
        compile_digits("--out_nodes=relu1:0 --insert_op_conf=aipp.cfg",
                       "aipp_op { aipp_mode: static input_format: YUV420SP_U8 }");
    g_autoptr(AclModel) picture = acl_model_new(cut, 0);
    ck_assert_str_eq(aclmdlGetOutputNameByIndex(picture->desc, 0), "relu1:0");
    ck_assert_int_eq(aclmdlGetInputFormat(picture->desc, 0), ACL_FORMAT_NHWC);
    ck_assert_int_eq(aclmdlGetInputDataType(picture->desc, 0), ACL_UINT8);
    assert_dims(aclmdlGetInputDims, picture, 0, "1,8,8,3");
    assert_dims(aclmdlGetInputDimsV2, picture, 0, "1,12,8,1");
}
END_TEST

START_TEST(free_shapes_come_from_the_dataset)
{
    g_autoptr(ScratchFolder) folder =
        compile_dynamic_model("rows", _i ? "--input_shape=x:1~6,64" : "");
    g_autoptr(AclModel) model = acl_model_new(folder, 4096);
    ck_assert_uint_eq(aclmdlGetNumInputs(model->desc), 2);
    ck_assert_uint_eq(aclmdlGetInputSizeByIndex(model->desc, 0), _i ? 6 * 64 * 4 : 0);
    ck_assert_uint_eq(aclmdlGetOutputSizeByIndex(model->desc, 0), _i ? 6 * 3 * 4 : 0);
    assert_dims(aclmdlGetOutputDims, model, 0, "-1,3");
    assert_code(execute(model), ACL_ERROR_GE_SHAPE_INVALID);
    assert_contains(aclGetRecentErrMsg(), "call aclmdlSetDatasetTensorDesc");
    for (int64_t rows = 5; rows >= 3; rows -= 2) {
        set_shape(model, 0, 2, (int64_t[]){ rows, 64 });
        set_shape(model, 1, 2, (int64_t[]){ rows, 1 });
        assert_rows(model, (size_t)rows);
    }
    set_shape(model, 1, 2, (int64_t[]){ 2, 1 });
    assert_code(execute(model), ACL_ERROR_GE_SHAPE_INVALID);
}
END_TEST

START_TEST(an_output_that_depends_on_data_tells_the_room_that_it_needs)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("count", "");
    g_autoptr(AclModel) model = acl_model_new(folder, 10 * sizeof(int64_t));
    set_shape(model, 0, 1, (int64_t[]){ 1 });
    for (int64_t limit = 11; limit >= 10; limit--) {
        *(int64_t *)dataset_data(model->inputs, 0) = limit;
        assert_code(execute(model), limit > 10 ? ACL_ERROR_MODEL_OUTPUT_NOT_MATCH : ACL_SUCCESS);
        aclTensorDesc *desc = aclmdlGetDatasetTensorDesc(model->outputs, 1);
        int64_t length = 0;
        assert_ok(aclGetTensorDescDimV2(desc, 0, &length));
        ck_assert_int_eq(length, limit);
        ck_assert_int_eq(aclGetTensorDescType(desc), ACL_INT64);
        aclDestroyTensorDesc(desc);
    }
    ck_assert_int_eq(((int64_t *)dataset_data(model->outputs, 1))[9], 45);
}
END_TEST

START_TEST(descriptions_and_halves)
{
    aclTensorDesc *any = aclCreateTensorDesc(ACL_BF16, 1, (int64_t[]){ -2 }, ACL_FORMAT_ND);
    aclTensorDesc *scalar = aclCreateTensorDesc(ACL_DOUBLE, 0, NULL, ACL_FORMAT_ND);
    ck_assert_uint_eq(aclGetTensorDescNumDims(any), ACL_UNKNOWN_RANK);
    ck_assert_uint_eq(aclGetTensorDescElementCount(any), 0);
    ck_assert_uint_eq(aclGetTensorDescSize(aclGetTensorDescByIndex(scalar, 0)), 8);
    ck_assert_ptr_null(aclCreateTensorDesc(ACL_FLOAT, 2, NULL, ACL_FORMAT_ND));
    aclDestroyTensorDesc(any);
    aclDestroyTensorDesc(scalar);
    ck_assert_uint_eq(aclDataTypeSize(ACL_COMPLEX128), 16);
    ck_assert_uint_eq(aclDataTypeSize(ACL_STRING), 0);
    ck_assert_uint_eq(aclFloatToFloat16(-1.5F), 0xBE00);
    ck_assert_float_eq(aclFloat16ToFloat(0x7BFF), 65504);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_static_model_is_described_and_run);
    tcase_add_test(tests, buffers_that_do_not_fit_are_refused);
    tcase_add_test(tests, a_package_in_memory_may_be_freed_once_it_is_loaded);
    tcase_add_test(tests, batch_gears_go_through_the_extra_input);
    tcase_add_test(tests, dims_gears_follow_the_order_of_input_shape);
    tcase_add_test(tests, image_gears_count_a_pictures_pixels_and_not_its_rows_of_bytes);
    tcase_add_test(tests, names_types_and_formats_follow_the_flags);
    tcase_add_loop_test(tests, free_shapes_come_from_the_dataset, 0, 2);
    tcase_add_test(tests, an_output_that_depends_on_data_tells_the_room_that_it_needs);
    tcase_add_test(tests, descriptions_and_halves);
}
