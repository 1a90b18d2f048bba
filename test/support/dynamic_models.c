#include "test/support/dynamic_models.h"

#include "test/support/compiled.h"

ScratchFolder *compile_dynamic_model(const char *name, const char *flags)
{
    ScratchFolder *folder = scratch_folder_new();
    g_autofree char *script = g_strdup_printf(
        "CC='%s' atc --model=\"$ROOT\"/test/data/dynamic/%s.yaml --output=model.om2 %s",
        TEST_COMPILER, name, flags);
    shell_succeeds(folder, script);
    return folder;
}
