/* libatc: compiles models to OM2 packages. The `atc` command is a thin client of it.
 *
 * One thread at a time may use a session, except where a function says otherwise. Separate sessions
 * are independent. Nothing here prints or exits, and a null argument is an error unless a function
 * says what it means. docs/libatc.md is the guide.
 */
#ifndef ATC_H
#define ATC_H

#include "om2.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ATC_API __attribute__((visibility("default")))

/* Graphs
 *
 * A graph is an AIR model in memory; docs/air.md lists its operators. Everything given to it is
 * copied. The first failure sticks: later calls do nothing and return NULL, false or no value, and
 * saving or compiling the graph reports it. So a graph can be built straight through, and checked
 * once. Operators and their arguments are checked when it is compiled.
 *
 * One thread at a time may use a graph with its subgraphs.
 */

typedef struct AtcGraph AtcGraph;
typedef struct AtcNode AtcNode; /* lives as long as its graph */

/* One output of a node. A zeroed one stands for an optional input that is left out. */
typedef struct AtcValue {
    AtcNode *node;
    int port;
} AtcValue;

/* Dense, row-major elements. */
typedef struct AtcArray {
    Om2Type type;
    int rank;
    const int64_t *shape; /* may be NULL for rank 0 */
    const void *data;     /* may be NULL if there are no elements */
} AtcArray;

#define ATC_ANY_RANK (-1)

ATC_API AtcGraph *atc_graph_new(const char *name);
/* Frees its nodes and subgraphs too. Does nothing to a subgraph, or to NULL. */
ATC_API void atc_graph_free(AtcGraph *graph);
/* The failure that stuck, or "". */
ATC_API const char *atc_graph_error(const AtcGraph *graph);

/* Names are UTF-8, and differ among the nodes of one graph. A size may be OM2_OPEN. The inputs of a
 * subgraph are those of its node, in order (after the condition, for an If), and there `type` may
 * be OM2_NO_TYPE. */
ATC_API AtcValue atc_add_input(AtcGraph *graph, const char *name, Om2Type type, int rank,
                               const int64_t *shape);
ATC_API AtcValue atc_add_constant(AtcGraph *graph, const char *name, const AtcArray *array);
/* `type` is an operator of AIR ("Conv2D"), one of ONNX with its opset ("ai.onnx::17::Conv"), or a
 * custom one. The inputs belong to the same graph. */
ATC_API AtcNode *atc_add_node(AtcGraph *graph, const char *name, const char *type, int input_count,
                              const AtcValue *inputs, int output_count);
ATC_API AtcValue atc_result(AtcNode *node, int port);
ATC_API bool atc_add_output(AtcGraph *graph, const char *name, AtcValue value);

/* Puts `earlier` before `later`, and keeps it even if nothing reads its results. Only impure custom
 * operators can tell. */
ATC_API bool atc_add_control_edge(AtcNode *earlier, AtcNode *later);
/* The node's next subgraph: then and else for an If, condition and body for a While. Its name
 * differs from those of all the others. */
ATC_API AtcGraph *atc_add_subgraph(AtcNode *node, const char *name);
/* Says how a value's axes are ordered: "NCHW", "NHWC", "HWCN", ... */
ATC_API bool atc_set_format(AtcValue value, const char *format);

/* These replace any attribute of that name. A list may be NULL if `count` is 0. */
ATC_API bool atc_set_int(AtcNode *node, const char *name, int64_t value);
ATC_API bool atc_set_float(AtcNode *node, const char *name, float value);
ATC_API bool atc_set_bool(AtcNode *node, const char *name, bool value);
ATC_API bool atc_set_string(AtcNode *node, const char *name, const char *value);
ATC_API bool atc_set_type(AtcNode *node, const char *name, Om2Type value);
ATC_API bool atc_set_tensor(AtcNode *node, const char *name, const AtcArray *value);
ATC_API bool atc_set_bytes(AtcNode *node, const char *name, size_t count, const void *bytes);
ATC_API bool atc_set_ints(AtcNode *node, const char *name, size_t count, const int64_t *values);
ATC_API bool atc_set_floats(AtcNode *node, const char *name, size_t count, const float *values);
ATC_API bool atc_set_bools(AtcNode *node, const char *name, size_t count, const bool *values);
ATC_API bool atc_set_strings(AtcNode *node, const char *name, size_t count,
                             const char *const *values);
ATC_API bool atc_set_types(AtcNode *node, const char *name, size_t count, const Om2Type *values);
ATC_API bool atc_set_tensors(AtcNode *node, const char *name, size_t count, const AtcArray *values);
/* A list of lists, from an i64 or f32 array of rank 2. */
ATC_API bool atc_set_rows(AtcNode *node, const char *name, const AtcArray *rows);
/* An empty graph as an attribute, which is how ONNX's operators hold theirs. */
ATC_API AtcGraph *atc_set_graph(AtcNode *node, const char *name);

/* Nodes include inputs and constants. NULL if there is none such, which is not a failure. */
ATC_API AtcNode *atc_find_node(AtcGraph *graph, const char *name);
ATC_API AtcNode *atc_node_at(AtcGraph *graph, size_t index);
ATC_API const char *atc_node_name(const AtcNode *node);
ATC_API const char *atc_node_type(const AtcNode *node);

/* Sessions
 *
 * A call that fails returns false or NULL, and atc_error() gives the place, the cause and a remedy.
 * The session can be used again either way.
 */

typedef struct AtcSession AtcSession;

typedef struct AtcOptionInfo {
    const char *name;     /* as on the command line, without dashes */
    const char *argument; /* what its value looks like */
    const char *help;
} AtcOptionInfo;

/* Describes option `index`, counting from 0. NULL past the last. */
ATC_API const AtcOptionInfo *atc_option_info(int index);
/* All of them, as `atc --help` or the manual lists them. The caller frees the text with free(). */
ATC_API char *atc_describe_options(bool as_markdown);
/* The same for the built-in operators. */
ATC_API char *atc_describe_operators(bool as_markdown);

/* In the order in which they start. Files are made only from ATC_PHASE_CC on. */
typedef enum AtcPhase {
    ATC_PHASE_READ,
    ATC_PHASE_OPTIMISE,
    ATC_PHASE_PLAN,
    ATC_PHASE_CC,
    ATC_PHASE_PACKAGE,
} AtcPhase;

/* Called on the thread that compiles. */
typedef void AtcProgress(AtcPhase phase, void *context);

ATC_API AtcSession *atc_session_new(void);
ATC_API void atc_session_free(AtcSession *session);

/* Copies `value`; NULL restores the default. False if there is no such option. Values are checked
 * by atc_compile(). */
ATC_API bool atc_set_option(AtcSession *session, const char *name, const char *value);
/* The same for a command line, without the program's name. */
ATC_API bool atc_set_arguments(AtcSession *session, int count, const char *const *arguments);
ATC_API void atc_set_progress(AtcSession *session, AtcProgress *progress, void *context);

/* Adds a plugin (docs/custom-operators.md) to every later compilation: a .so, which is read now, or
 * a .c file. Loading a path again replaces the plugin. */
ATC_API bool atc_load_plugin(AtcSession *session, const char *path);

typedef enum AtcBackend { ATC_BUILT_IN, ATC_HOST, ATC_DEVICE } AtcBackend;

/* Asks the stores as the latest compilation refreshed them. Any thread may call it. A NULL domain
 * is ONNX's own. */
ATC_API bool atc_has_operator(const AtcSession *session, const char *domain, const char *type,
                              AtcBackend backend);

/* Compiles the option "model" to the package "output", with the C compiler in $CC, or `cc`.
 *
 * After a failure, no new file exists and an older package is intact.
 */
ATC_API bool atc_compile(AtcSession *session);

/* Reads an AIR, ONNX or YAML file, as the option "framework" or else its extension says. The caller
 * frees the graph, and may add to it. Weights in side files stay mapped from them. */
ATC_API AtcGraph *atc_read_graph(AtcSession *session, const char *path);
/* Writes an AIR file. Past 2 GiB, weights go to the folder air_weight beside it. */
ATC_API bool atc_save_graph(AtcSession *session, AtcGraph *graph, const char *path);

/* As atc_compile(), with `graph` and `output` in place of the options "model" and "output". */
ATC_API bool atc_compile_graph(AtcSession *session, AtcGraph *graph, const char *output);
/* Returns the package, aligned as om2_load_memory() likes it. The caller frees it with free(). */
ATC_API void *atc_compile_to_memory(AtcSession *session, AtcGraph *graph, size_t *size);

/* Runs `graph` as om2_run() would, on all cores. It is compiled first, unless it is the graph that
 * the session ran last and neither it nor the session's options have changed since. An output whose
 * `data` is NULL gets memory that lasts until the session's next run. */
ATC_API bool atc_run(AtcSession *session, AtcGraph *graph, size_t input_count,
                     const Om2Tensor *inputs, size_t output_count, Om2Tensor *outputs);

/* Makes the compilation that is running, or else the next one, fail soon. Any thread may call it,
 * but not a signal handler. */
ATC_API void atc_cancel(AtcSession *session);

/* Why the last call failed, and a few lines on the last package made; otherwise "". The session
 * owns both, until its next call. */
ATC_API const char *atc_error(const AtcSession *session);
ATC_API const char *atc_summary(const AtcSession *session);

typedef struct AtcPort {
    const char *name;
    Om2Type type;
    int rank;
    int64_t shape[OM2_MAX_RANK]; /* OM2_OPEN where a run decides */
} AtcPort;

/* Later releases may add members at the end. */
typedef struct AtcGraphSummary {
    const char *target;
    const AtcPort *inputs, *outputs;
    size_t input_count, output_count;
    bool is_dynamic;
    size_t gear_count, sub_model_count, kernel_count, task_count;
    int64_t weight_bytes;
    int64_t arena_bytes;            /* OM2_OPEN if it grows with the shapes */
    int64_t stream_count;           /* the sum of the next two */
    int64_t framework_stream_count; /* stream_num */
    int64_t attached_stream_count;  /* eager_custom_op_stream_num, or 0 */
    double seconds;                 /* that the compilation took */
} AtcGraphSummary;

/* Of the session's latest compilation, until its next. NULL if there was none, or it failed. */
ATC_API const AtcGraphSummary *atc_graph_summary(const AtcSession *session);

#ifdef __cplusplus
}
#endif

#endif
