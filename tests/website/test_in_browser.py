"""The website as a reader uses it."""

from urllib.parse import unquote

import pytest

pytestmark = pytest.mark.slow

FIRST_KERNEL = "part0-intro/02-first-kernel/02-first-kernel.html"
MEMORY = "part1-arch/04-memory/04-memory.html"
SOFTMAX = "part3-kernels/12-softmax/12-softmax.html"
PHONE = {"width": 360, "height": 740}


def style(element, name):
    return element.evaluate(f"element => getComputedStyle(element).{name}")


@pytest.mark.parametrize(("locale", "language"), [("zh-TW", "zh-CN"), ("de", "en")])
def test_the_entrance_follows_the_browsers_language(page, visit, locale, language):
    page.add_init_script(f"Object.defineProperty(navigator, 'language', {{value: '{locale}'}})")
    visit("").wait_for_url(f"**/gpu-lab/{language}/index.html")
    assert page.get_attribute("html", "lang") == language


def test_a_phones_menu_leads_to_a_chapter(page, visit):
    page.set_viewport_size(PHONE)
    visit("en/index.html").click(".nav-overlay-icon")
    page.click(f'.sidebar-tree a[href="{MEMORY}"]')
    page.click(".next-page")
    page.wait_for_url("**/en/part1-arch/05-lds/05-lds.html")


def test_the_switch_keeps_the_page_and_the_section(visit):
    page = visit(f"en/{MEMORY}")
    page.locator("article section").nth(3).evaluate("section => section.scrollIntoView()")
    page.click(".language-switch")
    page.wait_for_url(lambda url: f"/zh-CN/{MEMORY}#" in url and "section:" not in url)
    assert unquote(page.url).endswith("#" + page.locator("article section").nth(3).get_attribute("id"))
    assert "模型" in page.locator("article").inner_text()  # who wrote the translation
    page.click(".language-switch")
    page.wait_for_url(f"**/en/{MEMORY}#*")


@pytest.mark.parametrize(
    ("language", "query", "chapter"),
    [
        ("zh-CN", "合并访存", "04-memory"),
        ("zh-CN", "占用率", "06-occupancy"),
        ("zh-CN", "占用率寄存器", "06-occupancy"),
        ("zh-CN", "RMSNorm", "13-rmsnorm"),
        ("en", "Occupancy", "06-occupancy"),
        ("en", "bank conflict swizzle", "05-lds"),
        ("en", "__ballot(", "03-wavefronts"),
    ],
)
def test_search_puts_the_chapter_among_the_first_hits(visit, language, query, chapter):
    page = visit(f"{language}/{SOFTMAX}")
    page.fill(".sidebar-search", query)
    page.keyboard.press("Enter")
    page.wait_for_selector("#search-hits mark")
    page.locator(f'#search-hits li:nth-child(-n+8) a[href*="{chapter}"]').first.click()
    assert page.wait_for_selector("section:target").is_visible()


def test_a_query_stays_text(visit):
    page = visit("en/search.html?q=<img src=x onerror=alert(1)>[zzzz")
    assert page.inner_text("#search-count").startswith("Nothing was found")
    assert page.locator("article img").count() == 0


def test_formulas_and_the_diagram_are_drawn(visit):
    fraction = visit(f"en/{SOFTMAX}").locator(".formula mfrac").first
    above, below = (part.bounding_box() for part in fraction.locator("> *").all())
    assert above["y"] + above["height"] <= below["y"]
    assert visit("en/docs/architecture.html").locator(".picture img").evaluate("image => image.naturalHeight") > 100


def test_a_solution_unfolds_as_highlighted_hip(visit):
    solution = visit(f"en/{FIRST_KERNEL}").locator(".solution:has(.highlight-hip)").first
    keyword = solution.get_by_text("__global__", exact=True).first
    assert not keyword.is_visible()
    solution.locator("summary").click()
    assert keyword.is_visible() and style(keyword, "color") != style(solution.locator("pre"), "color")


def test_the_theme_follows_the_system_and_then_the_button(page, visit):
    page.emulate_media(color_scheme="dark")
    body = visit(f"en/{MEMORY}").locator("body")
    assert style(body, "backgroundColor") != "rgb(255, 255, 255)"
    page.click(".theme-toggle-content button")
    assert style(visit(f"zh-CN/{MEMORY}").locator("body"), "backgroundColor") == "rgb(255, 255, 255)"


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_a_picture_steps_in_a_page_opened_as_a_file(page, site, language):
    page.goto((site / language / FIRST_KERNEL).as_uri())
    stepper = page.locator(".stepper").first
    image, controls = stepper.locator("img"), stepper.locator(".control")
    first = image.get_attribute("src")
    assert controls.locator("output").all_inner_texts() == ["21", "8", "13"]
    controls.first.locator("button").last.click()
    assert controls.locator("output").all_inner_texts() == ["22", "8", "13"]
    assert image.get_attribute("src") != first
    assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
    controls.last.locator("input").press("ArrowLeft")
    assert controls.locator("output").all_inner_texts() == ["21", "8", "12"]  # as the remark says
    assert stepper.locator(".remark").is_visible()


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_every_recorded_run_steps_in_a_page_opened_as_a_file(page, site, language):
    paths = [path for path in (site / language).rglob("*.html") if "<gpulab-debugger" in path.read_text()]
    assert paths
    for path in paths:
        page.goto(path.as_uri())
        for debugger in page.locator("gpulab-debugger").all():
            slider, positions = debugger.locator(".bar input[type=range]"), set()
            for end in ("min", "max"):
                slider.fill(slider.get_attribute(end) or "0")
                positions.add(debugger.locator(".position").inner_text())
            assert len(positions) == 2, path.name


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_every_page_fits_a_phone(page, visit, site, language):
    page.set_viewport_size(PHONE)
    unfolded_width = """() => {
        document.querySelectorAll("details").forEach(details => details.open = true);
        return document.documentElement.scrollWidth;
    }"""
    paths = [path.relative_to(site).as_posix() for path in (site / language).rglob("*.html")]
    assert len(paths) > 60
    assert [path for path in paths if visit(path).evaluate(unfolded_width) > PHONE["width"]] == []
