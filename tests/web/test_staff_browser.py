"""Two assistants on the staff pages, in Chromium. The tests share a server, and not an assignment."""

import io
import re
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from matplotlib.figure import Figure
from playwright.sync_api import expect

from etude import Course
from etude.course import background
from etude.gradebook import jobs
from support import make_course, write
from web.browsing import chromium, listening, press, tab
from web.serving import FILES, script_in, site_of, until
from web.test_server_browser import check, follow, sign_in

pytestmark = pytest.mark.slow
ESSAYS = ["together", "undone", "flagged", "forms", "unfinished", "scans", "early"]
WHY = "essay_why = 'It has one minimum.'\n"
LOSS = "assignments/mine/loss.py"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = FILES | {f"assignments/{name}.toml": 'problems = ["essay"]' for name in ESSAYS}
    root = make_course(tmp_path_factory.mktemp("staff") / "course", ["ann", "bob", "cat"], files)
    with site_of(root) as site, listening(lambda _: site.app) as site.address:
        for name in [*ESSAYS, "quiz"]:
            Course(root).assignment(name).open()
        yield site


@pytest.fixture(scope="module")
def people(site):
    with chromium() as browser, tab(browser) as kim, tab(browser) as lee, tab(browser) as ann:
        for page, id in [(kim, "Kim"), (lee, "Lee"), (ann, "ann")]:
            page.add_init_script(AXE_SCRIPT)
            sign_in(page, site.address + urlsplit(site.link(id, id != "ann")).path)
        yield kim, lee, ann


def hand_in(site, name, **work):
    """Through the command line, which takes damaged files and has no limit on the rate."""
    folder = site.root / "in" / f"{name}-{len(list(site.root.glob('in/*')))}"
    for id, files in work.items():
        write(folder / id, files if isinstance(files, dict) else {"work.py": files})
    Course(site.root).assignment(name).grade(folder, jobs=1)


def visit(site, page, path):
    page.goto(site.address + path)
    check(page)


def tick(page, criterion):
    """The form cannot be sent until the page's script has arrived and added up the points."""
    page.get_by_label(criterion).check()
    expect(page.get_by_label("Points")).not_to_have_value("")


def refused(page, cause):
    """Return the error that the page shows, which must be in view."""
    error = page.locator(".refused")
    expect(error).to_contain_text(cause)
    expect(error).to_be_in_viewport()
    check(page)
    return error


def test_two_get_different_cases_and_the_second_decision_on_one_is_refused(site, people):
    kim, lee, _ = people
    hand_in(site, "together", ann=WHY, bob=WHY, cat="essay_why = 'No idea.'")
    for page, students in [(kim, "2 students: ann, bob"), (lee, "1 student: cat")]:
        visit(site, page, "/staff/together/review")
        expect(page.locator(".lead")).to_have_text(students)
    lee.keyboard.press("0")
    lee.keyboard.press("Enter")
    expect(lee.get_by_role("heading", name="Others have the open cases")).to_be_visible()
    check(lee)
    follow(lee, "Case 1")
    expect(lee.get_by_text("Kim has this case open")).to_be_visible()
    kim.keyboard.press("f")
    kim.keyboard.press("Enter")
    expect(kim.get_by_role("heading", name="Nothing awaits a person")).to_be_visible()
    lee.get_by_label("Points").fill("1")
    lee.get_by_label("Comment").first.fill("Only half")
    press(lee, "Mark 2 answers")
    expect(refused(lee, "Kim has changed this")).to_contain_text(
        re.compile("2 of 2.*Only half", re.S)
    )
    assert [points for _, points in site.rows("together").values()] == ["2", "2", "0"]


def test_a_tick_counts_though_the_script_has_not_arrived(site, people):
    kim, scripts = people[0], []
    hand_in(site, "early", ann=WHY)
    kim.route("**/course.js*", lambda route: scripts.append(route), times=1)
    with kim.expect_request("**/course.js*"):
        kim.goto(f"{site.address}/staff/early/review", wait_until="commit")
    kim.get_by_label("Names the minimum").check()
    scripts[0].continue_()
    expect(kim.get_by_label("Points")).to_have_value("1", timeout=20_000)


def test_a_student_sees_ticks_and_a_retyped_answer_and_each_can_be_undone(site, people):
    kim, lee, ann = people
    hand_in(site, "undone", ann=f"{WHY}essay_slope = '2w)'")
    visit(site, kim, "/staff/undone/review")
    kim.keyboard.press("r")
    kim.keyboard.type("2w\n")
    tick(kim, "Says it is global")
    press(kim, "Mark 1 answer")
    expect(kim.get_by_role("heading", name="Nothing awaits a person", exact=True)).to_be_visible()
    press(kim, "Undo")
    tick(kim, "Names the minimum")
    check(kim)
    press(kim, "Mark 1 answer")
    expect(kim.get_by_text("essay_why: 1 of 2 points (rubric 1)")).to_be_visible()
    site.marked("undone")
    site.etude("release", "undone", "grades")
    visit(site, ann, "/assignments/undone/attempts/1/feedback")
    expect(ann.locator("#essay_slope")).to_contain_text(re.compile(r"2w\)\s+Retyped by staff\s*2w"))
    ticks = r"✓ 1 of 1\s*Names the minimum\s*✗ 0 of 1\s*Says it is global"
    expect(ann.locator("#essay_why")).to_contain_text(re.compile(ticks))

    visit(site, lee, "/staff/undone/history")
    retyped = lee.get_by_role("listitem").filter(has_text="read as '2w'")
    expect(retyped).to_contain_text("Kim")
    press(retyped, "Undo")
    expect(lee.get_by_role("listitem").first).to_contain_text(re.compile("undid entry.*Lee", re.S))
    check(lee)
    assert site.rows("undone")["ann"] == ("review", "")
    visit(site, lee, "/staff/undone/students/ann")
    lee.get_by_text("History", exact=True).click()
    check(lee)
    press(lee, "Undo decided essay_why")
    expect(lee.get_by_text("is undone for ann")).to_be_visible()
    site.marked("undone")
    assert len(Course(site.root).assignment("undone").review()) == 2


def test_a_file_needs_a_total_or_to_be_accepted_and_a_total_buries_no_later_file(site, people):
    kim = people[0]
    borrowed = script_in(site.student("ann").get("/assignments/flagged/handout.py").data)
    hand_in(site, "flagged", bob=f"{borrowed}\nessay_slope = '2*w'", cat={"work.ipynb": "{ cut"})
    visit(site, kim, "/staff/flagged/review")
    code = kim.locator("pre.whole")
    expect(code).to_contain_text("essay_slope = '2*w'")
    expect(code).not_to_contain_text("_ETUDE_MANIFEST = ")
    kim.locator("#decision").evaluate("(form) => { form.noValidate = true }")
    press(kim, "Set the total of bob")
    refused(kim, "Give the total")
    assert site.rows("flagged")["bob"] == ("review", "")
    press(kim, "Accept the file")
    expect(kim.locator(".lead")).to_have_text("1 student: cat")
    kim.get_by_label("The total").fill("30")
    kim.get_by_label("Comment").fill("Read by eye")
    press(kim, "Set the total of cat")
    refused(kim, "at most 10 points")
    expect(kim.get_by_label("Comment")).to_have_value("Read by eye")
    kim.get_by_label("The total").fill("1")
    press(kim, "Set the total of cat")
    expect(kim.get_by_role("heading", name="Nothing awaits a person")).to_be_visible()
    assert site.rows("flagged")["cat"] == ("graded", "1")
    visit(site, kim, "/staff/flagged/students/cat")
    site.student("cat").upload("flagged", "essay_slope = '2*w'")
    kim.get_by_text("Override the total").click()
    kim.get_by_label("Points").first.fill("1.5")
    kim.get_by_label("Comment").first.fill("On second thoughts")
    press(kim, "Set the mark")
    refused(kim, "newer work")
    rows = site.rows("flagged")
    assert rows["bob"] == rows["cat"] == ("graded", "2")


def test_a_refused_form_stores_nothing_and_keeps_what_was_typed(site, people):
    kim, lee, _ = people
    homework = Course(site.root).assignment("forms")
    homework.policy(due="2099-02-05 12:00")
    hand_in(site, "forms", bob="essay_slope = 'w'")
    asked = {"part": "essay_slope", "reason": "A slip"}
    site.student("bob").post("/assignments/forms/attempts/1/regrade", **asked)
    stored = homework.history()

    visit(site, kim, "/staff/forms")
    kim.get_by_label("Attempts", exact=True).fill("3")
    kim.get_by_label("Time zone").fill("Europe/Londn")
    press(kim, "Save the policy")
    refused(kim, "Europe/Londn")
    expect(kim.get_by_label("Attempts", exact=True)).to_have_value("3")
    visit(site, kim, "/staff/forms/students/bob")
    kim.get_by_text("Extension, attempts and extra time").click()
    kim.get_by_label("Attempts in all").fill("4")
    kim.get_by_label("Extension until").fill("2099-02-01T12:00")
    press(kim, "Save the allowances")
    refused(kim, "before the due date")
    expect(kim.get_by_label("Extension until")).to_have_value("2099-02-01T12:00")
    kim.get_by_label("New points").fill("2")
    kim.get_by_label("Reply").fill(" ")
    press(kim, "Answer the request")
    refused(kim, "Write a reply")
    expect(kim.get_by_label("New points")).to_have_value("2")
    assert homework.history() == stored

    visit(site, lee, "/staff/forms/students/bob")
    lee.get_by_label("Reply").fill("It stands.")
    press(lee, "Answer the request")
    expect(lee.get_by_text("The request is answered.")).to_be_visible()
    kim.get_by_label("Reply").fill("Agreed.")
    press(kim, "Answer the request")
    expect(refused(kim, 'Lee has replied: "It stands."')).to_contain_text("Agreed.")
    assert site.rows("forms")["bob"] == ("graded", "0")


def test_an_export_or_a_release_first_says_what_is_unfinished(site, people):
    kim = people[0]
    hand_in(site, "unfinished", ann=WHY)
    for page in ("/staff/gradebook", "/staff/unfinished"):
        visit(site, kim, page)
        follow(kim, "canvas.csv")
        expect(kim.get_by_text(re.compile("without a final mark: ann")).last).to_be_visible()
        with kim.expect_download():
            kim.get_by_role("link", name="Download canvas.csv anyway").click()
    follow(kim, "Go back")
    press(kim, "Release the grades")
    expect(kim.get_by_role("heading", name="Some marks are not final")).to_be_visible()
    assert not site.server.course.policy("unfinished").is_released("grades")
    press(kim, "Release the grades anyway")
    expect(kim.get_by_text("The grades are released.")).to_be_visible()


def drawn(format):
    figure, file = Figure(figsize=(8, 6)), io.BytesIO()
    figure.text(0.1, 0.5, "The loss is convex, so its minimum is global.", size=18)
    figure.savefig(file, format=format, dpi=200)
    return file.getvalue()


def test_a_photo_can_be_enlarged_and_a_pdf_is_shown(site, people):
    kim, code = people[0], {"work.py": "essay_slope = '2*w'"}
    files = {"essay_why.jpg": drawn("jpg"), "essay_why.pdf": drawn("pdf")}
    hand_in(site, "scans", ann=code | files)
    kim.goto(f"{site.address}/staff/scans/review")
    small = kim.locator(".answered img").bounding_box()
    press(kim, "essay_why.jpg")
    large = kim.locator("dialog img")
    assert large.bounding_box()["width"] > 1.5 * small["width"] > 900
    press(kim, "Turn")
    expect(large).to_have_js_property("naturalHeight", 1600)
    kim.keyboard.press("Escape")
    expect(large).to_have_count(0)
    kim.get_by_title("essay_why.pdf").scroll_into_view_if_needed()
    shown = kim.request.get(site.address + kim.get_by_title("essay_why.pdf").get_attribute("src"))
    assert (shown.headers["content-type"], shown.body()) == (
        "application/pdf",
        files["essay_why.pdf"],
    )

    def is_in_viewer():
        kim.wait_for_timeout(50)  # which lets Playwright hear of new frames
        return any(frame.url.startswith("chrome-extension://") for frame in kim.frames)

    until(is_in_viewer)


def edit(site, text):
    before = site.server.course
    write(site.root, {LOSS: text})
    until(lambda: site.server.course is not before)


def test_marking_again_covers_every_attempt_and_says_what_changed_or_failed(
    site, people, monkeypatch
):
    kim = people[0]
    hand_in(site, "quiz", ann="loss_slope = '3*w**2'", bob="loss_slope = '2*w'")
    hand_in(site, "quiz", ann="loss_slope = 'w'")

    def mark_again():
        visit(site, kim, "/staff/quiz")
        press(kim, "Mark all again")

    edit(site, "raise ValueError('a typo')")
    mark_again()
    expect(kim.get_by_role("heading", name="Marking failed for 2 students")).to_be_visible()
    expect(kim.locator(".note.incorrect")).to_contain_text("a typo")
    check(kim)
    follow(kim, "quiz")
    expect(kim.get_by_text("Marking again failed for 2 students")).to_be_visible()

    edit(site, FILES[LOSS].replace("w**2", "w**3"))
    with monkeypatch.context() as patched:
        patched.setattr(background, "MOST_FAILURES", 1)
        patched.setattr(background.Marker, "_mark", lambda *_: 1 / 0)
        mark_again()
        expect(kim.locator(".note.incorrect")).to_have_text(re.compile(r"by zero\s*ann, bob"))
    assert not jobs.waiting(site.server.store, "quiz")

    mark_again()
    expect(kim.get_by_role("heading", name="Marks changed for 2 students")).to_be_visible()
    expect(kim.get_by_text("is still being marked")).to_have_count(0)
    expect(kim.get_by_text("Marking failed")).to_have_count(0)
    rows = [row.split("\t")[:5] for row in kim.locator("tbody tr").all_inner_texts()]
    assert rows == [["ann", "1", "loss_slope", "0", "2"], ["bob", "1", "loss_slope", "2", "0"]]
    check(kim)
    site.etude("policy", "quiz", "--counts", "best")
    assert site.rows("quiz")["ann"] == ("graded", "2")
