"""What the processor can run, and waiting without giving it up."""

from libc.stdlib cimport getenv


cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    static int cpu_has_avx2(void) {
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")
            && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    }
    static int cpu_has_avx512(void) {
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")
            && __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vbmi")
            && __builtin_cpu_supports("avx512vbmi2");
    }
    #elif defined(_M_X64)
    #include <intrin.h>
    #include <windows.h>
    static int cpu_has_avx2(void) {
        int basic[4], extended[4];
        /* PF_AVX2_INSTRUCTIONS_AVAILABLE. It also shows that Windows saves the wide registers. */
        if (!IsProcessorFeaturePresent(40)) return 0;
        __cpuid(basic, 1);
        __cpuidex(extended, 7, 0);
        /* FMA is bit 12 of leaf 1's ECX. BMI1 and BMI2 are bits 3 and 8 of leaf 7's EBX. */
        return basic[2] >> 12 & extended[1] >> 3 & extended[1] >> 8 & 1;
    }
    static int cpu_has_avx512(void) { return 0; }
    #else
    static int cpu_has_avx512(void) { return 0; }
    static int cpu_has_avx2(void) { return 0; }
    #endif

    #ifdef _WIN32
    #include <windows.h>
    #define yield_core SwitchToThread
    #else
    #include <sched.h>
    #define yield_core sched_yield
    #endif
    """
    void yield_core() nogil
    bint cpu_has_avx2()
    bint cpu_has_avx512()


def has_avx2():
    return cpu_has_avx2()


def has_avx512():
    """With VNNI and VBMI2: Intel from Ice Lake on, and AMD from Zen 4 on."""
    return cpu_has_avx512()


def simd_limit():
    """FASTASPECT_SIMD, which every call of a kernel asks for. `os.environ` is slow to miss."""
    cdef const char *value = getenv("FASTASPECT_SIMD")
    return value.decode("latin-1") if value else None


def idle():
    """Stay awake for some microseconds without the GIL, and let any other thread have the core."""
    cdef int _
    with nogil:
        for _ in range(32):
            yield_core()
