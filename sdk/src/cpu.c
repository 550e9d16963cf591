#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <weir/private/cpu.h>

enum { UNDECIDED, PORTABLE, AVX2 };

static bool has_avx2(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

__attribute__((cold, noinline)) static int decide(void)
{
    const char *setting = getenv("WEIR_SIMD");
    bool is_off = setting && strcmp(setting, "off") == 0;
    return !is_off && has_avx2() ? AVX2 : PORTABLE;
}

bool weir_use_avx2(void)
{
    /* Threads that race to decide all store the same answer. */
    static atomic_int decision;
    int known = atomic_load_explicit(&decision, memory_order_relaxed);
    if (known == UNDECIDED) {
        known = decide();
        atomic_store_explicit(&decision, known, memory_order_relaxed);
    }
    return known == AVX2;
}
