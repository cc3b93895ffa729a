"""All that touches LLVM or numba's internals."""
