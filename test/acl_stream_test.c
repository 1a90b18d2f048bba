/* ACL's device, memory, streams, events and callbacks. No test depends on how long work takes: a
 * stream is held up by an event that is not yet recorded, or by a callback that is not yet run. */
#include "test/support/acl_models.h"
#include "test/support/suite.h"

#include <pthread.h>

static aclrtStream new_stream(void)
{
    aclrtStream stream;
    assert_ok(aclrtCreateStream(&stream));
    return stream;
}

static aclrtEvent new_event(void)
{
    aclrtEvent event;
    assert_ok(aclrtCreateEventWithFlag(&event, ACL_EVENT_TIME_LINE));
    return event;
}

/* The stream goes on once the result is recorded or destroyed. */
static aclrtEvent hold_up(aclrtStream stream)
{
    aclrtEvent gate = new_event();
    assert_ok(aclrtStreamWaitEvent(stream, gate));
    return gate;
}

static bool is_complete(aclrtEvent event)
{
    aclrtEventRecordedStatus status;
    assert_ok(aclrtQueryEventStatus(event, &status));
    return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
}

START_TEST(initialising_reads_the_config_as_people_save_it)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    ck_assert_str_eq(aclGetRecentErrMsg(), "");
    assert_code(aclFinalize(), ACL_ERROR_UNINITIALIZE);
    assert_code(aclInit(scratch_path(folder, "absent.json")), ACL_ERROR_INVALID_FILE);
    assert_code(aclInit(folder), ACL_ERROR_INVALID_FILE);
    assert_code(aclInit(scratch_write(folder, "acl.json", "{", -1)), ACL_ERROR_PARSE_FILE);
    static const char *const configs[] = { "{}", "", " \r\n", "\xEF\xBB\xBF{\"dump\": {}}\r\n" };
    for (size_t i = 0; i < G_N_ELEMENTS(configs); i++) {
        assert_ok(aclInit(scratch_write(folder, "acl.json", configs[i], -1)));
        assert_code(aclInit(NULL), ACL_ERROR_REPEAT_INITIALIZE);
        assert_ok(aclFinalize());
        assert_code(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE);
    }
}
END_TEST

static void *borrow_context(void *context)
{
    aclrtContext current;
    assert_code(aclrtGetCurrentContext(&current), ACL_ERROR_RT_CONTEXT_NULL);
    assert_ok(aclrtSetCurrentContext(context));
    assert_ok(aclrtGetCurrentContext(&current));
    return current;
}

START_TEST(each_thread_has_a_current_context)
{
    aclrtContext first, second, current;
    assert_code(aclrtSetDevice(1), ACL_ERROR_RT_INVALID_DEVICEID);
    assert_code(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_CONTEXT_NULL);
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtGetCurrentContext(&first));
    assert_ok(aclrtCreateContext(&second, 0));

    pthread_t thread;
    pthread_create(&thread, NULL, borrow_context, first);
    pthread_join(thread, &current);
    ck_assert_ptr_eq(current, first);
    assert_ok(aclrtGetCurrentContext(&current));
    ck_assert_ptr_eq(current, second);

    aclrtEvent gate = hold_up(NULL);
    assert_code(aclrtSynchronizeStreamWithTimeout(NULL, 0), ACL_ERROR_RT_WAIT_TIMEOUT);
    assert_ok(aclrtSetCurrentContext(first));
    assert_ok(aclrtSynchronizeStreamWithTimeout(NULL, 0));
    assert_ok(aclrtDestroyEvent(gate));
    assert_ok(aclrtDestroyContext(second));
    assert_code(aclrtSetCurrentContext(second), ACL_ERROR_RT_CONTEXT_NULL);

    char byte = 0;
    int32_t device;
    assert_ok(aclrtMemsetAsync(&byte, 1, 7, 1, NULL));
    assert_ok(aclrtResetDevice(0));
    ck_assert_int_eq(byte, 7);
    assert_code(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL);
}
END_TEST

START_TEST(the_default_context_lasts_until_each_set_has_its_reset)
{
    aclrtContext shared;
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtGetCurrentContext(&shared));
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtResetDevice(0));
    assert_ok(aclrtSynchronizeStream(NULL));
    assert_ok(aclrtSetCurrentContext(shared));
    assert_ok(aclrtResetDevice(0));
    assert_code(aclrtSetCurrentContext(shared), ACL_ERROR_RT_CONTEXT_NULL);
    assert_ok(aclrtResetDevice(0));

    assert_ok(aclInit(NULL));
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclFinalize());
    assert_code(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_CONTEXT_NULL);
}
END_TEST

START_TEST(brief_work_is_done_at_once_unless_it_must_wait_its_turn)
{
    aclrtStream stream = new_stream();
    aclrtEvent done = new_event();
    char byte = 0;
    assert_ok(aclrtMemsetAsync(&byte, 1, 1, 1, stream));
    ck_assert_int_eq(byte, 1);
    aclrtEvent gate = hold_up(stream);
    assert_ok(aclrtMemsetAsync(&byte, 1, 2, 1, stream));
    assert_ok(aclrtRecordEvent(done, stream));
    ck_assert(byte == 1 && !is_complete(done));
    assert_ok(aclrtDestroyEvent(gate));
    assert_ok(aclrtDestroyStream(stream));
    ck_assert(byte == 2 && is_complete(done));
    assert_ok(aclrtDestroyEvent(done));
}
END_TEST

START_TEST(memory_is_checked)
{
    void *memory;
    char bytes[8] = "";
    assert_ok(aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_NORMAL_ONLY));
    ck_assert_uint_eq((uintptr_t)memory % 64, 0);
    assert_ok(aclrtMemset(memory, 4, 'a', 4));
    assert_code(aclrtMemset(memory, 4, 'b', 5), ACL_ERROR_INVALID_PARAM);
    assert_code(aclrtMemcpy(memory, 4, bytes, 8, ACL_MEMCPY_HOST_TO_DEVICE),
                ACL_ERROR_INVALID_PARAM);
    assert_code(aclrtMemcpy(memory, 4, NULL, 4, ACL_MEMCPY_HOST_TO_DEVICE),
                ACL_ERROR_INVALID_PARAM);
    assert_ok(aclrtMemcpy(bytes, 8, memory, 4, ACL_MEMCPY_DEVICE_TO_HOST));
    ck_assert_str_eq(bytes, "aaaa");
    assert_ok(aclrtFree(memory));
    assert_code(aclrtFree(memory), ACL_ERROR_RT_PARAM_INVALID);
    assert_code(aclrtMalloc(&memory, SIZE_MAX / 4, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_BAD_ALLOC);
    ck_assert_ptr_null(memory);
}
END_TEST

START_TEST(an_event_orders_several_streams)
{
    aclrtStream producer = new_stream(), consumers[] = { new_stream(), new_stream() };
    aclrtEvent start = new_event(), ready = new_event();
    char source = 0, copies[2] = { 0 };
    float milliseconds = -1;
    ck_assert(!is_complete(ready));
    for (int round = 1; round <= 3; round++) {
        assert_ok(aclrtRecordEvent(start, producer));
        aclrtEvent gate = hold_up(producer);
        assert_ok(aclrtMemsetAsync(&source, 1, round, 1, producer));
        assert_ok(aclrtRecordEvent(ready, producer));
        for (int i = 0; i < 2; i++) {
            assert_ok(aclrtStreamWaitEvent(consumers[i], ready));
            assert_ok(
                aclrtMemcpyAsync(&copies[i], 1, &source, 1, ACL_MEMCPY_HOST_TO_HOST, consumers[i]));
        }
        assert_code(aclrtSynchronizeStreamWithTimeout(consumers[0], 5), ACL_ERROR_RT_WAIT_TIMEOUT);
        ck_assert(!is_complete(ready));
        assert_code(aclrtEventElapsedTime(&milliseconds, start, ready), ACL_ERROR_RT_PARAM_INVALID);

        assert_ok(aclrtSynchronizeEvent(start));
        g_usleep(2000);
        aclrtStream opener = new_stream();
        assert_ok(aclrtRecordEvent(gate, opener));
        assert_ok(aclrtDestroyEvent(gate));
        assert_ok(aclrtDestroyStream(opener));
        assert_ok(aclrtSynchronizeStreamWithTimeout(consumers[0], INT32_MAX));
        ck_assert(is_complete(ready));
        assert_ok(aclrtResetEvent(ready, consumers[1]));
        assert_ok(aclrtSynchronizeDevice());
        ck_assert(copies[0] == round && copies[1] == round && !is_complete(ready));
        assert_ok(aclrtEventElapsedTime(&milliseconds, start, ready));
        ck_assert_float_ge(milliseconds, 2);
    }
    assert_ok(aclrtDestroyStream(producer));
    assert_code(aclrtRecordEvent(ready, producer), ACL_ERROR_RT_STREAM_CONTEXT);
    assert_ok(aclrtDestroyEvent(ready));
    assert_code(aclrtSynchronizeEvent(ready), ACL_ERROR_INVALID_PARAM);
}
END_TEST

static void note_call(void *log)
{
    g_string_append_c(log, '+');
}

START_TEST(callbacks_run_on_the_subscribed_thread)
{
    g_autoptr(GString) log = g_string_new(NULL);
    aclrtStream stream = new_stream();
    uint64_t self = (uint64_t)pthread_self();
    assert_code(aclrtLaunchCallback(note_call, log, ACL_CALLBACK_BLOCK, stream),
                ACL_ERROR_STREAM_NOT_SUBSCRIBE);
    assert_code(aclrtProcessReport(-1), ACL_ERROR_THREAD_NOT_SUBSCRIBE);
    assert_ok(aclrtSubscribeReport(self, stream));
    assert_code(aclrtSubscribeReport(self, stream), ACL_ERROR_REPEAT_SUBSCRIBE);
    assert_code(aclrtProcessReport(1), ACL_ERROR_WAIT_CALLBACK_TIMEOUT);

    assert_ok(aclrtLaunchCallback(note_call, log, ACL_CALLBACK_NO_BLOCK, stream));
    assert_ok(aclrtSynchronizeStream(stream));
    ck_assert_str_eq(log->str, "");
    assert_ok(aclrtProcessReport(0));
    assert_ok(aclrtLaunchCallback(note_call, log, ACL_CALLBACK_BLOCK, stream));
    assert_code(aclrtSynchronizeStreamWithTimeout(stream, 5), ACL_ERROR_RT_WAIT_TIMEOUT);
    assert_ok(aclrtProcessReport(-1));
    assert_ok(aclrtSynchronizeStream(stream));
    ck_assert_str_eq(log->str, "++");

    assert_code(aclrtUnSubscribeReport(self + 1, stream), ACL_ERROR_THREAD_NOT_SUBSCRIBE);
    assert_ok(aclrtUnSubscribeReport(self, stream));
    assert_code(aclrtUnSubscribeReport(self, stream), ACL_ERROR_STREAM_NOT_SUBSCRIBE);
}
END_TEST

START_TEST(a_queued_run_keeps_its_gear_and_outlasts_its_model_and_dataset)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model(
        "rows", "--input_shape='x:-1,64;column:-1,1' --dynamic_batch_size=1,2");
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    aclrtStream stream = new_stream();
    aclrtEvent gate = hold_up(stream);
    float results[2][6] = { 0 };
    for (int i = 0; i < 2; i++) {
        aclmdlDataset *outputs = aclmdlCreateDataset();
        aclDataBuffer *buffer = aclCreateDataBuffer(results[i], sizeof results[i]);
        assert_ok(aclmdlAddDatasetBuffer(outputs, buffer));
        assert_ok(aclmdlSetDynamicBatchSize(model->id, model->inputs, 2, (uint64_t)i + 1));
        assert_ok(aclmdlExecuteAsync(model->id, model->inputs, outputs, stream));
        assert_ok(aclDestroyDataBuffer(buffer));
        assert_ok(aclmdlDestroyDataset(outputs));
    }
    assert_ok(aclmdlUnload(model->id));
    dataset_fill(model->inputs, 0, 1);
    assert_ok(aclrtDestroyEvent(gate));
    assert_ok(aclrtDestroyStream(stream));
    static const float expected[2][6] = { { 64, 128, 192 }, { 64, 128, 192, 64, 128, 192 } };
    for (int i = 0; i < 12; i++)
        ck_assert_float_eq(results[i / 6][i % 6], expected[i / 6][i % 6]);
}
END_TEST

START_TEST(a_queued_failure_shows_at_synchronisation)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("count", "");
    g_autoptr(AclModel) model = acl_model_new(folder, 64);
    aclrtStream stream = new_stream();
    aclrtEvent done = new_event();
    *(int64_t *)dataset_data(model->inputs, 0) = -5;
    assert_ok(aclmdlExecuteAsync(model->id, model->inputs, model->outputs, stream));
    assert_ok(aclrtRecordEvent(done, stream));
    assert_code(aclrtSynchronizeEvent(done), ACL_ERROR_GE_SHAPE_INVALID);
    assert_code(aclrtSynchronizeStream(stream), ACL_ERROR_GE_SHAPE_INVALID);
    assert_contains(aclGetRecentErrMsg(), "a queued run failed: node \"size\"");

    *(int64_t *)dataset_data(model->inputs, 0) = 4;
    assert_ok(aclmdlExecuteAsync(model->id, model->inputs, model->outputs, stream));
    assert_ok(aclrtSynchronizeStream(stream));
    ck_assert_uint_eq(aclGetTensorDescElementCount(aclmdlGetDatasetTensorDesc(model->outputs, 0)),
                      4);
}
END_TEST

enum { CLIENTS = 4, ROUNDS = 200 };

typedef struct Client {
    const AclModel *model;
    aclmdlDataset *inputs, *outputs;
    uint64_t reporter;
    float value;
    int right_answers;
} Client;

/* Checks one run, and sets up the next. */
static void finish_round(void *argument)
{
    Client *client = argument;
    client->right_answers += *(float *)dataset_data(client->outputs, 0) == 64 * client->value;
    dataset_fill(client->inputs, 0, ++client->value);
}

static void *run_client(void *argument)
{
    Client *client = argument;
    uint32_t id = client->model->id;
    aclrtContext context;
    assert_ok(aclrtCreateContext(&context, 0));
    assert_ok(aclrtSubscribeReport(client->reporter, NULL));
    dataset_fill(client->inputs, 0, client->value);
    for (int i = 0; i < ROUNDS; i++) {
        aclmdlExecute(id, client->inputs, client->outputs);
        finish_round(client);
    }
    for (int i = 0; i < ROUNDS; i++) {
        aclmdlExecuteAsync(id, client->inputs, client->outputs, NULL);
        aclrtLaunchCallback(finish_round, client, ACL_CALLBACK_BLOCK, NULL);
    }
    assert_ok(aclrtSynchronizeDevice());
    assert_ok(aclrtDestroyContext(context));
    return NULL;
}

static void *run_reports(void *should_stop)
{
    while (!__atomic_load_n((bool *)should_stop, __ATOMIC_RELAXED))
        aclrtProcessReport(10);
    return NULL;
}

START_TEST(threads_and_streams_share_one_model)
{
    g_autoptr(ScratchFolder) folder =
        compile_dynamic_model("rows", "--input_shape='x:32,64;column:32,1'");
    g_autoptr(AclModel) model = acl_model_new(folder, 0);
    bool should_stop = false;
    pthread_t reporter, threads[CLIENTS];
    Client clients[CLIENTS];
    pthread_create(&reporter, NULL, run_reports, &should_stop);
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = (Client){ model,
                               dataset_new(model->desc, true, 0),
                               dataset_new(model->desc, false, 0),
                               (uint64_t)reporter,
                               1000.0F * (float)(i + 1),
                               0 };
        pthread_create(&threads[i], NULL, run_client, &clients[i]);
    }
    for (int i = 0; i < CLIENTS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(clients[i].right_answers, 2 * ROUNDS);
        dataset_free(clients[i].inputs);
        dataset_free(clients[i].outputs);
    }
    __atomic_store_n(&should_stop, true, __ATOMIC_RELAXED);
    pthread_join(reporter, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, initialising_reads_the_config_as_people_save_it);
    tcase_add_test(tests, each_thread_has_a_current_context);
    tcase_add_test(tests, the_default_context_lasts_until_each_set_has_its_reset);
    tcase_add_test(tests, brief_work_is_done_at_once_unless_it_must_wait_its_turn);
    tcase_add_test(tests, memory_is_checked);
    tcase_add_test(tests, an_event_orders_several_streams);
    tcase_add_test(tests, callbacks_run_on_the_subscribed_thread);
    tcase_add_test(tests, a_queued_run_keeps_its_gear_and_outlasts_its_model_and_dataset);
    tcase_add_test(tests, a_queued_failure_shows_at_synchronisation);
    tcase_add_test(tests, threads_and_streams_share_one_model);
}
