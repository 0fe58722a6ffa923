import os

# Tests run side by side, so BLAS threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["MPLBACKEND"] = "agg"
