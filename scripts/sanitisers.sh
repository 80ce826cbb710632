# Sourced after common.sh by the scripts that run under AddressSanitizer and UBSan.

# install_sanitised REQUIREMENT builds the sources in the current folder into $scratch/env.
install_sanitised() {
    local flags="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
    CFLAGS="$flags -fno-wrapv -fno-omit-frame-pointer" LDFLAGS="$flags" \
        new_env env python3 --editable "$1"
}

# Python's own allocator would hide small overruns, and the interpreter never frees everything.
sanitised() {
    LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
        ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc "$@"
}
