#include "package/target.h"

#include <stdio.h>
#include <string.h>

static const char *const target_names[TARGET_COUNT] = {
    [TARGET_X86_64] = "x86-64",       [TARGET_X86_64_V3] = "x86-64-v3",
    [TARGET_X86_64_V4] = "x86-64-v4", [TARGET_X86_64_V4_VNNI] = "x86-64-v4-vnni",
    [TARGET_AARCH64] = "aarch64",     [TARGET_AARCH64_DOTPROD] = "aarch64-dotprod",
};

const char *target_name(Target target)
{
    return target_names[target];
}

bool target_from_name(const char *name, Target *target)
{
    for (int i = 0; i < TARGET_COUNT; i++) {
        if (strcmp(name, target_names[i]) == 0) {
            *target = (Target)i;
            return true;
        }
    }
    return false;
}

const char *target_architecture(Target target)
{
    return target >= TARGET_AARCH64 ? "aarch64" : "x86_64";
}

static void add_feature(FeatureList *list, const char *name)
{
    size_t length = strlen(list->text);
    snprintf(list->text + length, sizeof list->text - length, "%s%s", length ? ", " : "", name);
}

#if defined(__x86_64__)

#include <cpuid.h>
#include <stdatomic.h>

/* The registers in which features are reported. XCR0 says which registers the kernel saves. */
typedef enum Word { LEAF_1_ECX, LEAF_7_EBX, LEAF_7_ECX, EXTENDED_ECX, XCR0, WORD_COUNT } Word;

enum { XCR0_AVX = 0x06, XCR0_AVX512 = 0xe0 };

static const struct {
    const char *name;
    Target since;
    Word word;
    unsigned bits;
} features[] = {
    { "sse3", TARGET_X86_64_V3, LEAF_1_ECX, bit_SSE3 },
    { "ssse3", TARGET_X86_64_V3, LEAF_1_ECX, bit_SSSE3 },
    { "sse4.1", TARGET_X86_64_V3, LEAF_1_ECX, bit_SSE4_1 },
    { "sse4.2", TARGET_X86_64_V3, LEAF_1_ECX, bit_SSE4_2 },
    { "popcnt", TARGET_X86_64_V3, LEAF_1_ECX, bit_POPCNT },
    { "cx16", TARGET_X86_64_V3, LEAF_1_ECX, bit_CMPXCHG16B },
    { "lahf", TARGET_X86_64_V3, EXTENDED_ECX, bit_LAHF_LM },
    { "avx", TARGET_X86_64_V3, LEAF_1_ECX, bit_AVX },
    { "avx2", TARGET_X86_64_V3, LEAF_7_EBX, bit_AVX2 },
    { "fma", TARGET_X86_64_V3, LEAF_1_ECX, bit_FMA },
    { "f16c", TARGET_X86_64_V3, LEAF_1_ECX, bit_F16C },
    { "bmi1", TARGET_X86_64_V3, LEAF_7_EBX, bit_BMI },
    { "bmi2", TARGET_X86_64_V3, LEAF_7_EBX, bit_BMI2 },
    { "lzcnt", TARGET_X86_64_V3, EXTENDED_ECX, bit_LZCNT },
    { "movbe", TARGET_X86_64_V3, LEAF_1_ECX, bit_MOVBE },
    { "OS support for AVX", TARGET_X86_64_V3, XCR0, XCR0_AVX },
    { "avx512f", TARGET_X86_64_V4, LEAF_7_EBX, bit_AVX512F },
    { "avx512bw", TARGET_X86_64_V4, LEAF_7_EBX, bit_AVX512BW },
    { "avx512cd", TARGET_X86_64_V4, LEAF_7_EBX, bit_AVX512CD },
    { "avx512dq", TARGET_X86_64_V4, LEAF_7_EBX, bit_AVX512DQ },
    { "avx512vl", TARGET_X86_64_V4, LEAF_7_EBX, bit_AVX512VL },
    { "OS support for AVX-512", TARGET_X86_64_V4, XCR0, XCR0_AVX512 },
    { "avx512vnni", TARGET_X86_64_V4_VNNI, LEAF_7_ECX, bit_AVX512VNNI },
};

/* Read once: in a virtual machine every CPUID traps to the host. Threads that race store the
 * same values. */
static atomic_uint words[WORD_COUNT];
static atomic_bool has_words;

static void read_words(void)
{
    unsigned eax, ebx, ecx, edx;
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx))
        words[LEAF_1_ECX] = ecx;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx)) {
        words[LEAF_7_EBX] = ebx;
        words[LEAF_7_ECX] = ecx;
    }
    if (__get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx))
        words[EXTENDED_ECX] = ecx;
    if (words[LEAF_1_ECX] & bit_OSXSAVE) {
        __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
        words[XCR0] = eax;
    }
    has_words = true;
}

static void find_missing(Target target, FeatureList *missing)
{
    if (target >= TARGET_AARCH64) {
        add_feature(missing, "the aarch64 instruction set");
        return;
    }
    if (!has_words)
        read_words();
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        bool present = (words[features[i].word] & features[i].bits) == features[i].bits;
        if (features[i].since <= target && !present)
            add_feature(missing, features[i].name);
    }
}

#elif defined(__aarch64__)

#include <sys/auxv.h>

static void find_missing(Target target, FeatureList *missing)
{
    if (target < TARGET_AARCH64)
        add_feature(missing, "the x86-64 instruction set");
    else if (target == TARGET_AARCH64_DOTPROD && !(getauxval(AT_HWCAP) & HWCAP_ASIMDDP))
        add_feature(missing, "asimddp");
}

#else
#error "only x86-64 and aarch64 are supported"
#endif

bool target_runs_here(Target target, FeatureList *missing)
{
    FeatureList found = { "" };
    find_missing(target, &found);
    if (missing)
        *missing = found;
    return found.text[0] == '\0';
}

Target target_native(void)
{
    int best = TARGET_COUNT - 1;
    while (best > 0 && !target_runs_here((Target)best, NULL))
        best--;
    return (Target)best;
}
