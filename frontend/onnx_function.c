/* Inlining the functions that an ONNX model defines for itself. */
#include "frontend/onnx_reader.h"

/* A few functions that each call the next twice can stand for billions of nodes. This is room for
 * some 300,000. */
enum { MAX_INLINED_MIB = 192 };

/* Interned strings differ exactly when their addresses do. */
static char *function_key(OnnxText domain, OnnxText name, OnnxText overload)
{
    return g_strdup_printf("%p %p %p", (const void *)canonical_domain(onnx_text(domain)),
                           (const void *)onnx_text(name), (const void *)onnx_text(overload));
}

bool onnx_index_functions(OnnxReader *reader)
{
    for (size_t i = 0; i < reader->model->n_functions; i++) {
        Onnx__Function *function = reader->model->functions[i];
        char *key = function_key(function->domain, function->name, function->overload);
        if (!g_hash_table_insert(reader->functions, key, function))
            return compile_error(reader->error, COMPILE_ERROR_INVALID,
                                 "function \"%s\" is defined twice\n"
                                 "  hint: give each function its own name or overload",
                                 escaped_name(onnx_text(function->name)));
    }
    return true;
}

const Onnx__Function *onnx_find_function(const OnnxReader *reader, const Onnx__Node *proto)
{
    if (reader->model->n_functions == 0)
        return NULL;
    g_autofree char *key = function_key(proto->domain, proto->op_type, proto->overload);
    return g_hash_table_lookup(reader->functions, key);
}

bool onnx_count_inlined(OnnxReader *reader, size_t size)
{
    /* Subgraphs count too, since a call can hand one to a function that uses it many times. */
    if (reader->model->n_functions == 0 || reader->depth == 0)
        return true;
    reader->inlined_bytes += size;
    return reader->inlined_bytes >> 20 < MAX_INLINED_MIB ||
           compile_error(reader->error, COMPILE_ERROR_UNSUPPORTED,
                         "the model's functions expand to more than %d MiB of nodes\n"
                         "  hint: look for functions that call one another many times over",
                         MAX_INLINED_MIB);
}

static bool check_call(const OnnxScope *caller, const Onnx__Node *call,
                       const Onnx__Function *function, GError **error)
{
    for (const OnnxScope *scope = caller; scope; scope = scope->caller) {
        if (scope->function == function)
            return compile_error(error, COMPILE_ERROR_INVALID,
                                 "function \"%s\" calls itself, and ONNX allows no recursion\n"
                                 "  hint: write the repetition as a Loop, or unroll it",
                                 escaped_name(onnx_text(function->name)));
    }
    if (call->n_input > function->n_input || call->n_output > function->n_output)
        return compile_error(error, COMPILE_ERROR_INVALID,
                             "it has %zu inputs and %zu outputs, but the function has %zu and %zu\n"
                             "  hint: export the model again",
                             call->n_input, call->n_output, function->n_input, function->n_output);
    return true;
}

bool onnx_inline(OnnxReader *reader, const OnnxScope *caller, const Onnx__Node *call,
                 const char *call_name, const Onnx__Function *function)
{
    GError **error = reader->error;
    OnnxScope scope = { caller->graph, onnx_new_names(reader, NULL), function, call, call_name,
                        caller };
    bool ok = onnx_descend(reader) && check_call(caller, call, function, error) &&
              onnx_count_inlined(reader, function->n_input * sizeof(Value));
    for (size_t i = 0; ok && i < function->n_input; i++) {
        const OnnxText *name = &function->input[i];
        ok = i < call->n_input
                 ? names_alias(scope.names, name, caller->names, &call->input[i], error)
                 : names_define(scope.names, name, NULL, error);
    }
    for (size_t i = 0; ok && i < call->n_output; i++)
        ok = names_alias(caller->names, &call->output[i], scope.names, &function->output[i], error);
    ok = ok && onnx_read_nodes(reader, &scope, function->n_node, function->node);
    reader->depth--;
    return ok;
}
