import os
import tempfile

from etude.tuning import use_one_blas_thread

use_one_blas_thread()
if "PYTEST_XDIST_WORKER" not in os.environ:  # a worker shares the folder of its run
    _cache = tempfile.TemporaryDirectory(prefix="etude-cache-")
    os.environ["ETUDE_CACHE"] = _cache.name
# A test of a system that cannot confine code must not find Podman, and download an image.
os.environ["ETUDE_CONTAINER_ENGINE"] = "no-engine"
