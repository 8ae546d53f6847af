"""How Numba compiles a kernel's helpers. This imports Numba.

It would optimise each helper together with all that it calls, and then again within each caller. A
helper runs only inside a kernel, so once is enough, which saves over a quarter of the wait.

If a later Numba names `_optimize_final_module` otherwise, compiling is merely slower.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unoptimised(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass


class _SelfContained(JITCodeLibrary):
    """A kernel's own copies of its helpers are private to it. Otherwise the linker would send each
    call to the first copy in the process, which is the unoptimised one and up to five times slower.
    """

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()  # type: ignore[no-untyped-call]
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal


class HelperCompiler(Compiler):
    library: type[JITCodeLibrary] = _Unoptimised

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)  # type: ignore[no-untyped-call]
        codegen = self.state.targetctx.codegen()
        self.state.library = self.library(codegen, "chalklearn")


class KernelCompiler(HelperCompiler):
    library = _SelfContained

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.state.library.enable_object_caching()
