/* The fixed part of the plugin that stands for operators written in Python. _operators.py adds a
 * PYTHON_OPERATOR and a row of the table for each. Packages hold this plugin, but not the Python
 * code: it passes each call to the extension module, if the process has that. */
#include <dlfcn.h>
#include <om2_op.h>

static int (*serve)(Om2OpContext *context, const char *step, const char *prototype);

/* By the soname that make/python.mk gives it. */
__attribute__((constructor)) static void find_extension(void)
{
    void *extension = dlopen("libom2-python.so", RTLD_NOW | RTLD_NOLOAD);
    if (extension)
        serve = (__typeof__(serve))dlsym(extension, "om2_python_serve");
}

static int call(Om2OpContext *context, const char *step, const char *prototype)
{
    return serve ? serve(context, step, prototype)
                 : om2_op_fail(context, "it is written in Python\n"
                                        "  hint: run the package from Python, or write it in C");
}

/* Being portable gets an operator a call at load, which is the time to find that it is missing. */
static int serialize(Om2OpContext *context)
{
    return om2_op_write(context, "Python", 6);
}

#define PYTHON_OPERATOR(number, prototype)                                            \
    static int infer_##number(Om2OpContext *context)                                  \
    {                                                                                 \
        return call(context, "infer", prototype);                                     \
    }                                                                                 \
    static int execute_##number(Om2OpContext *context)                                \
    {                                                                                 \
        return call(context, "execute", prototype);                                   \
    }                                                                                 \
    static int load_##number(Om2OpContext *context, const void *bytes, uint64_t size, \
                             void **state)                                            \
    {                                                                                 \
        (void)bytes, (void)size, (void)state;                                         \
        return call(context, "load", prototype);                                      \
    }
