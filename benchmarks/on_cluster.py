"""Run an etude command with a Dask cluster of this machine's cores, whose CPU time then counts."""

import subprocess
import sys

from distributed import LocalCluster

if __name__ == "__main__":
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "etude", *sys.argv[1:]]
        subprocess.run([*command, "--scheduler", cluster.scheduler_address], check=True)
