"""Files of any kind, from a student whose id has slashes."""

import base64
import io
import zipfile

from support import notebook
from web.serving import site_of, small_course

ESSAY = b"<script>alert('my essay')</script>"


def test_staff_get_every_file_as_a_download(tmp_path):
    with site_of(small_course(tmp_path, ["CS/21/042"])) as site:
        site.etude("open", "hw")
        files = {"work.ipynb.txt": notebook("essay_slope = '2*w'").encode(), "why.html": ESSAY}
        sent = [(io.BytesIO(content), name) for name, content in files.items()]
        assert (
            site.student("CS/21/042").post("/assignments/hw/upload", file=sent).status_code == 303
        )
        assert site.rows("hw")["CS/21/042"][0] == "review"

        staff, address = site.staff(), "/staff/hw/students/CS~21~042"
        assert address in staff.get("/staff/hw").text
        page = staff.get(address).text
        link = f"data:application/octet-stream;base64,{base64.b64encode(ESSAY).decode()}"
        assert f'<a download="why.html" href="{link}">' in page and "essay_slope = " in page
        packed = zipfile.ZipFile(io.BytesIO(staff.get(f"{address}/attempts/1").data))
        assert {name: packed.read(name) for name in packed.namelist()} == files
