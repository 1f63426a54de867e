"""The HTML page, in Chromium and Firefox."""

from itertools import count
from xml.etree.ElementTree import fromstring

import pytest
from msgspec.structs import replace
from PIL import Image

from mrp_suite import Anchor, Edge, Graph, Node, write
from mrp_suite.graph.model import mark_failed
from support.browsers import find_element, find_texts, hover_over, pop_page_errors, press_keys, wait_until
from support.visualization import MARKUP, build_markup_graph, find_svg_texts, load_sample_graphs

webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")
Keys = webdriver.Keys
IS_VISIBLE_SCRIPT = """
const [inner, outer] = [arguments[0], arguments[0].closest(".viewport, .graph-list")].map(
  (element) => element.getBoundingClientRect());
return inner.left >= outer.left - 1 && inner.right <= Math.min(outer.right, innerWidth) + 1
  && inner.top >= outer.top - 1 && inner.bottom <= Math.min(outer.bottom, innerHeight) + 1;
"""


@pytest.fixture
def open_page(mrp, browser, tmp_path):
    """Open the page of some graphs, and check on teardown that it raised no error and made no request."""
    page_numbers = count()

    def write_and_open(graphs, gold=None):
        page_path = tmp_path / f"page-{next(page_numbers)}.html"
        write(graphs, tmp_path / "system.mrp")
        write(gold or [], tmp_path / "gold.mrp")
        gold_arguments = ["--gold", tmp_path / "gold.mrp"] if gold else []
        mrp("show", tmp_path / "system.mrp", *gold_arguments, "-o", page_path)
        browser.get(page_path.as_uri())
        return page_path.as_uri()

    yield write_and_open
    assert pop_page_errors(browser) == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def build_sample_pair():
    """Return system and gold graphs of each framework, which differ in one EDS label."""
    system, gold = load_sample_graphs()[::8], load_sample_graphs()[::8]
    system[2].nodes[1].label = "_boy_n_1"
    return system, gold


def build_wide_graph():
    """Build a tree of 41 nodes that is several times wider than the viewport."""
    nodes = [
        Node(index, f"_predicate_{index}", anchors=[Anchor(2 * index, 2 * index + 1)]) for index in range(41)
    ]
    edges = [Edge(0, index, "ARG1") for index in range(1, 41)]
    return Graph("wide", 1, "eds", input="w " * 41, tops=[0], nodes=nodes, edges=edges)


def build_empty_graphs(graph_count):
    """Build graphs without nodes, which need no layout."""
    return [Graph(f"s{index}", input=f"Sentence {index}.") for index in range(1, graph_count + 1)]


def get_name(browser):
    return find_texts(browser, ".graph-name")[0]


def get_marked_words(browser, class_name):
    return "".join(find_texts(browser, f".sentence .{class_name}"))


def is_visible(browser, selector):
    return browser.execute_script(IS_VISIBLE_SCRIPT, find_element(browser, selector))


def has_focus(browser, selector):
    return browser.execute_script("return document.activeElement.matches(arguments[0])", selector)


def get_scale(browser):
    return browser.execute_script("return document.querySelector('.panel svg').getScreenCTM().a")


def click_svg_element(browser, element):
    # `WebElement.click` scrolls first, which fails in Firefox for an SVG element in a scrolled container.
    webdriver.ActionChains(browser, duration=0).click(element).perform()


def search_graphs(browser, query):
    """Enter `query`, and return the ids of the listed graphs."""
    script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
    browser.execute_script(script, find_element(browser, "[name=search]"), query)
    return [text.split(" · ")[0] for text in find_texts(browser, ".graph-list small")]


def open_fragment(browser, fragment):
    script = (
        "addEventListener('hashchange', () => arguments[1](), {once: true}); location.hash = arguments[0]"
    )
    browser.execute_async_script(script, fragment)


def test_hovering_highlights_words_and_corresponding_nodes(open_page, browser):
    open_page(*build_sample_pair())
    assert get_name(browser) == "dev-01 · eds eng"
    assert find_texts(browser, ".score") == ["F1 0.944: 17 matched, 1 missing, 1 surplus"]
    hover_over(browser, find_element(browser, ".system .node[data-id='1']"))
    assert get_marked_words(browser, "highlighted") == "girl"
    assert find_texts(browser, ".node.highlighted text[fill]:nth-of-type(1)") == ["_girl_n_1", "_boy_n_1"]

    find_element(browser, ".graph-list li:last-child button").click()
    browser.refresh()
    assert get_name(browser) == "dev-01 · ucca eng"
    hover_over(browser, find_element(browser, ".gold .node[data-id='8']"))
    assert get_marked_words(browser, "highlighted") == "Thegirl"
    hover_over(browser, find_element(browser, ".sentence span:nth-child(11)"))
    assert find_texts(browser, ".node.highlighted text") == ["opened", "opened"]


def test_search_is_exact_and_marks_hits(open_page, browser):
    def build_graph(graph_id, text, label, role):
        nodes = [Node(0, label, ["num"], ["pl"]), Node(1, "New York")]
        return Graph(graph_id, input=text, nodes=nodes, edges=[Edge(0, 1, role)])

    open_page(
        [
            build_graph("a", "Great seats, going cheap.", "eat-01", "ARG3-of"),
            build_graph("b", "🦉 Cafe\u0301 owls eat mice.", "a+b(c)", "G"),
            build_graph("c", "Mice don’t  EAT owls; 猫吃鱼。", "cat", "ARG3"),
            build_graph("eat-1", "Eating", "g", "ARG30"),
        ]
    )
    expected_ids = {
        "eat": ["b", "c"],
        "G": ["b", "eat-1"],
        ":G": ["b"],
        ":ARG3": ["c"],
        "arg3*": ["a", "c", "eat-1"],
        "eat-01": ["a"],
        "eat-1": ["eat-1"],
        "*eat*": ["a", "b", "c", "eat-1"],
        "owls eat": ["b", "c"],
        '"owls eat"': ["b"],
        "“don't eat": ["c"],
        '"new york" :num pl cat': ["c"],
        "york": [],
        "café": ["b"],
        "cafe": [],
        "吃": ["c"],
        "a+b(c)": ["b"],
        "[\\": [],
    }
    assert {query: search_graphs(browser, query) for query in expected_ids} == expected_ids
    assert find_texts(browser, ".message")[0].startswith("No graph matches.")

    search_graphs(browser, "café mice :G a+b(c)")
    assert get_marked_words(browser, "hit") == "Cafe\u0301mice"
    assert find_texts(browser, "svg .hit text:first-of-type") == ["G", "a+b(c)"]
    search_graphs(browser, "")
    assert find_texts(browser, ".hit, .message") == [""]


def test_link_selects_its_graph_or_reports_that_it_is_missing(open_page, browser):
    other_graphs = [Graph("3"), Graph("20001001"), Graph("a b&c=+é"), Graph("s1", framework="amr")]
    open_page([*build_empty_graphs(100), *other_graphs])
    assert search_graphs(browser, "s2") == ["s2"]
    expected_names = {
        "#75": "s75",
        "#s30": "s30",
        "#id=s90": "s90",
        "#id=3": "3",
        "#20001001": "20001001",
        "#a b&c=+é": "a b&c=+é",
        "#id=s1&number=104": "s1 · amr",
        "#id=s60&search=s2": "s60",
    }
    for fragment, expected_name in expected_names.items():
        open_fragment(browser, fragment)
        assert find_texts(browser, ".count, .message, .graph-name") == ["104 of 104", "", expected_name]
        assert is_visible(browser, "[aria-current]")
    for fragment in ("#105", "#0", "#absent", "#id=75", "#%E0"):
        open_fragment(browser, fragment)
        assert get_name(browser) == "" and "No graph on this page has" in find_texts(browser, ".message")[0]
    open_fragment(browser, "#3")
    assert get_name(browser) == "s3" and "open #id=3" in find_texts(browser, ".message")[0]

    find_element(browser, ".graph-list li:nth-child(103) button").click()
    browser.refresh()
    assert get_name(browser) == "a b&c=+é" and is_visible(browser, "[aria-current]")


def test_back_and_reload_restore_and_apply_the_controls(open_page, browser):
    def get_state():
        script = "return [...document.querySelectorAll('input, select')].map((control) => control.value)"
        return browser.execute_script(script), find_texts(browser, "small, .graph-name, [aria-pressed=true]")

    open_page(*build_sample_pair())
    find_element(browser, "[name=search]").send_keys("girl :ARG1")
    find_element(browser, "[name=order] [value=file]").click()
    find_element(browser, "[aria-pressed]").click()
    expected_texts = ["F1 1.000 · dev-01 · amr eng", "F1 0.944 · dev-01 · eds eng", "dev-01 · amr eng", "Fit"]
    expected_state = (["girl :ARG1", "", "file"], expected_texts)
    assert get_state() == expected_state
    open_page(build_empty_graphs(1))
    browser.back()
    assert get_state() == expected_state
    browser.refresh()
    assert get_state() == expected_state
    find_element(browser, "[name=group] :last-child").click()
    assert find_texts(browser, ".count") == ["0 of 5"]


def test_large_pair_is_legible_and_supports_zooming_panning_and_pinning(open_page, browser):
    open_page([build_wide_graph()], [build_wide_graph()])
    assert 12 * get_scale(browser) >= 10.99
    assert is_visible(browser, ".gold .node[data-id='0']") and not is_visible(
        browser, ".system [data-id='40']"
    )

    node = find_element(browser, ".gold .node[data-id='40']")
    browser.execute_script("arguments[0].closest('.viewport').scrollLeft = 1e6", node)
    hover_over(browser, node)
    assert is_visible(browser, ".system .node.highlighted[data-id='40']")
    click_svg_element(browser, node)
    hover_over(browser, find_element(browser, ".sentence span"))
    assert find_texts(browser, ".node.pinned title") == ["node 40", "node 40"]
    assert get_marked_words(browser, "pinned") == "w" and is_visible(browser, ".system .node.pinned")

    previous_x = node.rect["x"]
    webdriver.ActionChains(browser, duration=0).click_and_hold(node).move_by_offset(-100, 0).move_by_offset(
        130, 0
    ).release().perform()
    assert node.rect["x"] == pytest.approx(previous_x + 30, abs=2)
    assert len(find_texts(browser, ".node.pinned")) == 2
    click_svg_element(browser, node)
    assert find_texts(browser, ".pinned") == []

    press_keys(browser, "+")
    assert get_scale(browser) == pytest.approx(1.25 * 11 / 12, abs=0.01)
    press_keys(browser, "f")
    assert is_visible(browser, ".gold svg") and is_visible(browser, ".system svg")
    find_element(browser, ".zoom").click()
    assert get_scale(browser) == pytest.approx(11 / 12, abs=0.01)
    wheel_actions = webdriver.ActionChains(browser, duration=0).key_down(Keys.CONTROL)
    origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_viewport(800, 300)
    wheel_actions.scroll_from_origin(origin, 0, -100).key_up(Keys.CONTROL).perform()
    wait_until(browser, lambda: get_scale(browser) > 1)


def test_saved_images_have_a_caption_and_a_color_key(open_page, browser):
    def save_image(button_index, file_name):
        find_element(browser, f".system button:nth-child({button_index})").click()
        path = browser.download_directory / file_name
        wait_until(browser, lambda: path.exists() and path.stat().st_size)
        return path

    open_page(*build_sample_pair())
    svg = save_image(1, "dev-01-eds-eng-system.svg").read_text("utf-8")
    expected_texts = {"dev-01 · eds · eng · system · F1 0.944", "red: not in the gold graph", "_boy_n_1"}
    assert expected_texts <= set(find_svg_texts(svg))
    with Image.open(save_image(2, "dev-01-eds-eng-system.png")) as image:
        colors = {color for _, color in image.convert("RGB").getcolors(2**24)}
        assert image.width == pytest.approx(3 * float(fromstring(svg).get("width")), abs=3)
        assert {(0xFF, 0xFF, 0xFF), (0xD1, 0x35, 0x0B)} <= colors


def test_keyboard_reaches_nodes_and_focus_follows_the_selection(open_page, browser):
    open_page([*load_sample_graphs()[:2], *build_empty_graphs(400)])
    assert has_focus(browser, "[aria-current]")
    press_keys(browser, Keys.END)
    assert get_name(browser) == "s400" and has_focus(browser, "[aria-current]")
    assert is_visible(browser, "[aria-current]")
    press_keys(browser, Keys.HOME, *[Keys.TAB] * 7)
    assert has_focus(browser, ".node.highlighted")
    press_keys(browser, Keys.RIGHT, Keys.ENTER)
    assert has_focus(browser, ".node.pinned") and find_texts(browser, ".node.pinned text") == ["girl"]
    press_keys(browser, Keys.DOWN)
    assert get_name(browser) == "dev-02 · amr eng" and has_focus(browser, ".node")
    press_keys(browser, Keys.SPACE, Keys.ESCAPE)
    assert find_texts(browser, ".pinned") == [] and has_focus(browser, "[aria-current]")
    press_keys(browser, "/", "s1*0", Keys.DOWN)
    assert get_name(browser) == "s100" and has_focus(browser, "[name=search]")


def test_confidence_and_failure_reason_are_shown(open_page, browser):
    graph = Graph("1", nodes=[Node(0, "owl", extra={"confidence": 0.875})], extra={"confidence": 0.5})
    mark_failed(failed_graph := Graph("2", input="Too long."), "the sentence has 900 tokens")
    open_page([graph, failed_graph])
    assert find_texts(browser, ".score, .node .confidence") == ["p=0.50", "p=0.88"]
    press_keys(browser, Keys.DOWN)
    assert find_texts(browser, ".empty") == ["Not parsed: the sentence has 900 tokens"]


def test_markup_is_escaped_on_a_page_of_1000_graphs(open_page, browser):
    open_page([*build_empty_graphs(998), build_markup_graph(), replace(build_markup_graph(), id="last")])
    assert find_texts(browser, ".count") == ["1000 of 1000"]
    find_element(browser, "[name=search]").send_keys("owl")
    assert find_texts(browser, ".count, .sentence") == ["2 of 1000", f"🦉 owl {MARKUP}"]
    assert find_texts(browser, "svg text").count(MARKUP) == 2 and not find_texts(browser, "#x")
    hover_over(browser, find_element(browser, ".node"))
    assert get_marked_words(browser, "highlighted") == "owl"
