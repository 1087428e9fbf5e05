"""The page in real Chromium, against a real service."""

import io
import json
import shutil
from pathlib import Path

import httpx
import numpy as np
import pytest
from PIL import Image

from serving import running_service

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=60_000)  # Only a failure waits this long.

SCANS = Path(__file__).parents[2] / "examples" / "scans"
TOF = [SCANS / "tof.png", SCANS / "tof.json"]
PHONE = {"width": 360, "height": 740}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def url():
    with running_service() as url:
        yield url


@pytest.fixture
def page(browser, url):
    """Open at /. A script error, a blocked resource or a request to another host fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert not faults


def reply_to(page, action, refusal=None):
    with page.expect_response("**/v1/measurements") as exchange:
        action()
    expect(page.locator("#answer")).to_have_attribute("aria-busy", "false")
    reply = exchange.value.json()
    assert reply.get("code") == refusal, reply.get("detail")
    return reply


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def picture_of_foot(page):
    return page.evaluate("new Promise(requestAnimationFrame).then(() => document.getElementById('foot').toDataURL())")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_every_sample_shows_its_size_intervals_and_drawing(page):
    samples = page.locator("#samples button").all()
    assert len(samples) == 4
    for sample in samples:
        reply = reply_to(page, sample.click)
        length = reply["measurements"]["length"]
        expect(page.locator("#best")).to_have_text(f"EU {reply['size']['eu']}")
        expect(page.locator("#measurements tr").first).to_contain_text(f"{length['low_mm']:.1f}")
        assert page.locator("#drawing").evaluate("image => image.decode().then(() => image.clientHeight)") > 200


def test_a_dropped_scan_is_measured_and_the_foot_turns(page):
    files = [[path.name, list(path.read_bytes())] for path in (SCANS / "lidar.npy", SCANS / "lidar.json")]
    drop = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of JSON.parse(files)) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.getElementById("drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    reply_to(page, lambda: page.evaluate(drop, json.dumps(files)))
    expect(page.get_by_label("Device")).to_have_value("arkit_lidar")
    before = picture_of_foot(page)
    page.locator("#foot").drag_to(page.locator("#foot"), target_position={"x": 20, "y": 20})
    assert picture_of_foot(page) != before


def test_it_works_by_keyboard_on_a_phone(page):
    def tab_to(selector):
        for _ in range(10):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    page.set_viewport_size(PHONE)
    tab_to("#files")
    tab_to("#samples button")
    reply_to(page, lambda: page.keyboard.press("Enter"))
    expect(page.locator("#best")).to_be_in_viewport()
    assert fits_the_screen(page)
    tab_to("#foot")
    before = picture_of_foot(page)
    page.keyboard.press("ArrowLeft")
    assert picture_of_foot(page) != before


def test_a_refusal_replaces_the_size_with_advice(page):
    reply_to(page, lambda: page.set_input_files("#files", TOF))
    empty = io.BytesIO()
    Image.fromarray(np.zeros_like(np.asarray(Image.open(TOF[0])))).save(empty, "png")
    files = [upload("empty.png", empty.getvalue()), upload("tof.json", TOF[1].read_bytes())]
    refusal = reply_to(page, lambda: page.set_input_files("#files", files), "no_depth")
    expect(page.get_by_role("alert")).to_contain_text(refusal["detail"])
    expect(page.locator("#guide")).to_be_visible()
    expect(page.locator("#best")).to_be_hidden()


def test_a_new_scan_does_not_inherit_the_last_ones_capture(page):
    reply_to(page, lambda: page.set_input_files("#files", TOF))
    reply_to(page, lambda: page.set_input_files("#files", SCANS / "stereo.png"), "missing_intrinsics")
    expect(page.get_by_label("Capture JSON")).to_be_visible()
    reply_to(page, lambda: page.set_input_files("#files", SCANS / "stereo.json"))


def test_file_names_and_chart_labels_stay_text(page):
    page.set_input_files("#chart", upload("chart.csv", f"Size,Length (mm)\n{MARKUP},100-390".encode()))
    files = [upload(f"{MARKUP}{path.suffix}", path.read_bytes()) for path in TOF]
    reply_to(page, lambda: page.set_input_files("#files", files))
    for place in ("#chosen", "#best", "#advice", "#candidates"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_a_key_is_asked_for_and_used(page):
    secret = "a-secret-for-the-page-tests-0123456789"
    with running_service(env={"FOOTGAUGE_API_KEYS": f"shop:{secret}"}) as guarded_url:
        page.goto(guarded_url)
        reply_to(page, page.get_by_role("button", name="Point cloud", exact=True).click, "unauthorized")
        expect(page.get_by_label("API key or token")).to_be_focused()
        page.keyboard.insert_text(secret)
        reply_to(page, lambda: page.keyboard.press("Enter"))
        expect(page.locator("#best")).to_be_visible()
    page.get_by_role("button", name="Measure").click()
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")


def test_the_reference_covers_the_spec(page, url):
    page.set_viewport_size(PHONE)
    page.get_by_role("link", name="API reference").click()
    spec = httpx.get(f"{url}/openapi.json").json()
    routes = [f"{method.upper()} {path}" for path, methods in spec["paths"].items() for method in methods]
    expect(page.locator("h3")).to_have_text([*routes, *spec["components"]["schemas"]])
    expect(page.locator("#Foot")).to_contain_text("length_mm")
    assert fits_the_screen(page)


@pytest.mark.parametrize("path", ["/page/missing.js", "/page/..%2Fapp.py", "/page/%00", "/samples/%2E%2E"])
def test_only_the_pages_own_files_are_served(url, path):
    assert httpx.get(url + path).status_code == 404
