"""Where kernels run: tiers, lanes and threads. This is the only package that imports Numba."""

from chalklearn.compute.threads import Workers, count_threads, one_blas_thread
from chalklearn.compute.tiers import Job, Kernel, helper, inlined, unsigned, view, without_compiling

__all__ = [
    "Job",
    "Kernel",
    "Workers",
    "count_threads",
    "helper",
    "inlined",
    "one_blas_thread",
    "unsigned",
    "view",
    "without_compiling",
]
