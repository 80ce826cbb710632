"""What the processor can run."""

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    static int cpu_has_avx2(void) {
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    }
    #elif defined(_M_X64)
    #include <windows.h>
    static int cpu_has_avx2(void) {
        return IsProcessorFeaturePresent(40); /* PF_AVX2_INSTRUCTIONS_AVAILABLE */
    }
    #else
    static int cpu_has_avx2(void) { return 0; }
    #endif
    """
    bint cpu_has_avx2()


def has_avx2():
    return cpu_has_avx2()
