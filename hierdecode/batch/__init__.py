"""Many utterances: order, errors, resuming, threads and Dask."""
