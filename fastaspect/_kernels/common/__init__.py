"""What kernels share: vector operations, random numbers and the token code."""
