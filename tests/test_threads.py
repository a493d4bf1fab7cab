import numpy  # noqa: F401  (loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from mixbias import threads


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


def test_overlapping_calls_leave_blas_as_they_found_it():
    threads._controller.cache_clear()  # other tests may have loaded another BLAS since
    with threadpool_limits(2):
        first, second = threads.one_blas_thread(), threads.one_blas_thread()
        assert first.__enter__() == second.__enter__() == 2
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
