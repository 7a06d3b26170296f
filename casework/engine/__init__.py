"""Everything that Numba compiles for all environments: records, draws and drivers."""
