"""The Gibbs samplers' kernels."""
