#!/usr/bin/env bash
# Builds the autograder's image: libseccomp, Python 3.11 or later, and the packages.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
[ -d "$root/source" ] || root=/autograder
python="$root/environment/bin/python"
instructors=$(<"$root/source/python-version")

apt_install() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}

# Ubuntu 22.04's own python3.11 is a release candidate.
is_fit() {
    "$1" -c 'import ctypes, sqlite3, sys
sys.exit(sys.version_info < (3, 11) or sys.version_info.releaselevel != "final")' 2>/dev/null
}

install_with() {
    "$1" -m venv --clear "$root/environment" &&
        "$python" -m pip install --disable-pip-version-check --no-cache-dir --prefer-binary \
            --requirement "$root/source/requirements.txt" \
            --constraint "$root/source/constraints.txt"
}

# The instructor's version comes first, since their packages surely exist for it.
use_present_python() {
    local name tried=" " version
    for name in "python$instructors" python3 python3.{11..20}; do
        is_fit "$name" || continue
        version=$("$name" --version)
        [[ $tried == *" $version "* ]] && continue
        tried+="$version "
        install_with "$name" && return
    done
    return 1
}

use_fetched_python() {
    python3 -m pip --version >/dev/null 2>&1 || apt_install python3-pip ca-certificates
    python3 -m pip install --no-cache-dir --upgrade --target "$root/uv" "uv>=0.8,<1"
    export UV_PYTHON_INSTALL_DIR="$root/python"
    "$root/uv/bin/uv" python install --no-bin "$instructors"
    install_with "$("$root/uv/bin/uv" python find --no-project --managed-python "$instructors")"
}

[[ $(/sbin/ldconfig -p) == *libseccomp.so.2* ]] || apt_install libseccomp2
use_present_python || use_fetched_python

export PYTHONPATH="$root/source/engine"
"$python" -m compileall -q "$PYTHONPATH"
"$python" -P -c "import pyseccomp"
"$python" -P -m etude.lms.gradescope.runner check "$root"
