"""Spares Numba from optimising each kernel alone, and from making machine code for it.

A kernel only ever runs inlined into a loop, which is optimised as a whole. Done twice, the work takes a
third longer, and leaves loops that can no longer be unrolled. Numba has no option for this, so its
private names are used here, and only while it has them.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_Library: Any = JITCodeLibrary
_Compiler: Any = Compiler
_PRIVATE_NAMES = (
    "_final_module", "_shared_module", "_finalized", "_get_module_for_linking",
    "_optimize_functions", "_optimize_final_module", "_finalize_final_module",
)  # fmt: skip


class KernelLibrary(_Library):  # type: ignore[misc]
    """A kernel's LLVM code, kept as it is for the functions that call it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        code = self._get_module_for_linking()  # which it keeps for its callers
        # Of a function that Python never calls, Numba looks up nothing but these variables.
        variables = (str(each) for each in code.global_variables if "NumbaEnv" in each.name)
        self._final_module = llvm.parse_assembly("\n".join(variables))
        super()._finalize_final_module()


class KernelCompiler(_Compiler):  # type: ignore[misc]
    """Numba's compiler, writing to a `KernelLibrary`."""

    def compile_extra(self, function: Any) -> Any:
        library = KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        if is_supported(library):
            self.state.library = library
        return super().compile_extra(function)


def is_supported(library: KernelLibrary) -> bool:
    return all(name in vars(library) or hasattr(JITCodeLibrary, name) for name in _PRIVATE_NAMES)
