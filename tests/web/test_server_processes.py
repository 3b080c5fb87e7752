"""`etude serve` itself: killed, doubled, and behind nginx."""

import http.client
import io
import os
import re
import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle

import psutil
import pytest

from etude.gradebook import jobs
from etude.gradebook.folder import require_course
from support import ROOT, etude, make_course, write
from web.serving import (
    FILES,
    Visitor,
    at_port,
    grades,
    missing,
    new_postgres,
    printed_links,
    remote,
    server,
    small_course,
    until,
)

CLASS = [f"s{number:02d}" for number in range(40)]
WORK = "loss_slope = '2*w'\ndef double(x): return x + x"


def assert_marked_once(root, students):
    course = require_course(root)
    until(lambda: not jobs.waiting(course.store, "quiz"))
    book, rows = course.gradebook("quiz"), grades(root, "quiz")
    attempts = book.attempts()
    assert attempts.keys() >= set(students)
    for id, [attempt] in attempts.items():
        assert len(book.past_results(attempt.id)) == 1 and rows[id] == ("graded", "5")


@pytest.mark.slow
def test_kill_9_loses_no_acknowledged_upload_and_leaves_no_process(tmp_path):
    root, acknowledged = small_course(tmp_path, CLASS), []
    etude(root, "open", "quiz")
    with server(root) as (process, port), ThreadPoolExecutor(4) as pool:
        listening = [
            each.laddr.ip
            for each in psutil.Process(process.pid).net_connections()
            if each.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
        visitors = {id: Visitor(at_port(port), link) for id, link in printed_links(root).items()}

        def upload(id):
            with suppress(OSError, http.client.HTTPException):
                assert visitors[id].upload("quiz", WORK).status_code == 303
                acknowledged.append(id)
            if id == CLASS[25]:
                process.kill()

        list(map(upload, CLASS[:3]))
        until(require_course(root).gradebook("quiz").graded)
        children = psutil.Process(process.pid).children(recursive=True)
        list(pool.map(upload, CLASS[3:]))
    assert 20 < len(acknowledged) < len(CLASS)
    until(lambda: not any(map(is_alive, children)))
    with server(root):
        assert_marked_once(root, acknowledged)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_two_processes_serve_one_course_from_postgresql(tmp_path):
    with new_postgres() as url:
        root = make_course(tmp_path / "course", CLASS[:12], FILES | {".etude/database-url": url})
        etude(root, "policy", "quiz", "--attempts", "1")
        etude(root, "open", "quiz")
        with server(root) as (_, one), server(root) as (_, other), ThreadPoolExecutor(8) as pool:
            ports = cycle([one, other])
            either = remote(lambda: http.client.HTTPConnection("127.0.0.1", next(ports)))
            visitors = [Visitor(either, link) for link in printed_links(root).values()]
            twice = [(each, f"{WORK}  # {k}") for each in visitors for k in range(2)]
            codes = list(pool.map(lambda pair: pair[0].upload("quiz", pair[1]).status_code, twice))
            assert sorted(codes) == [303] * 12 + [409] * 12
            assert_marked_once(root, CLASS[:12])
            assert "Correct" in visitors[0].read("/assignments/quiz/attempts/1/feedback")


@pytest.mark.slow
def test_the_documented_nginx_serves_the_course_over_tls(tmp_path):
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        missing("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        public_port = probe.getsockname()[1]
    url, root = f"https://localhost:{public_port}", small_course(tmp_path, ["ann"])
    write(root, {"course.toml": f'url = "{url}"'})
    etude(root, "open", "quiz")
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout ml.key -out ml.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    with server(root) as (_, port):
        site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)[1]
        site = (
            site.replace("443", f"127.0.0.1:{public_port}")
            .replace(":8000", f":{port}")
            .replace("/etc/ssl/etude", str(tmp_path))
        )
        scratch = "".join(
            f"{kind}_temp_path {tmp_path};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        config = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access; {scratch} {site} }}"
        write(tmp_path, {"nginx.conf": config})
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                until((tmp_path / "pid").exists)
                trust = ssl.create_default_context(cafile=tmp_path / "ml.pem")
                secure = remote(
                    lambda: http.client.HTTPSConnection("localhost", public_port, context=trust)
                )
                link = printed_links(root)["ann"]
                first = Visitor(secure, base=url).get(link.removeprefix(url))
                assert re.match(r"__Host-.*; Secure; HttpOnly", first.headers["Set-Cookie"])
                assert "Strict-Transport-Security" in first.headers
                ann = Visitor(secure, link, url)
                file = io.BytesIO(f"{WORK}\n".encode()), "work.py"
                scan = io.BytesIO(bytes(15_000_000)), "scan.png"
                receipt = ann.post("/assignments/quiz/upload", {"Origin": url}, file=[file, scan])
                assert "Your work is handed in" in ann.read(receipt.location)
                assert_marked_once(root, ["ann"])
            finally:
                proxy.terminate()
    assert link.rpartition("/")[2] not in (tmp_path / "access").read_text()
