"""The server's page and its OpenAPI documentation, in Chromium and Firefox."""

from support.browsers import find_element, find_texts, hover_over, pop_page_errors, wait_until
from support.servers import run_server

ENTER_KEY = "\ue007"
FRAMEWORKS = ["amr", "drg", "eds", "ptg", "ucca"]


def submit_text(browser, text):
    textarea = find_element(browser, "textarea")
    textarea.clear()
    textarea.send_keys(text, ENTER_KEY)


def test_page_draws_every_framework_with_words_and_confidence(browser, client):
    browser.get(client.url)
    submit_text(browser, "Owls hoot. Mice <b>hide</b>.")
    captions = wait_until(browser, lambda: find_texts(browser, ".graph-list small"))
    assert len(captions) == 10
    assert all(sum(name in caption for caption in captions) == 2 for name in FRAMEWORKS)
    assert find_texts(browser, ".graph-list span")[-1] == "Mice <b>hide</b>."
    assert "amr" in captions[0]  # unanchored, so its words come from the alignments
    assert find_texts(browser, ".node .confidence")
    hover_over(browser, find_element(browser, ".panel svg .node"))
    assert wait_until(browser, lambda: find_texts(browser, ".sentence .highlighted"))
    assert pop_page_errors(browser) == []


def test_page_shows_errors_and_recovers(browser, predictor):
    def wait_for_status(text):
        wait_until(browser, lambda: find_texts(browser, "#status") == [text])

    with run_server(predictor, max_sentences=1) as client:
        browser.get(client.url)
        submit_text(browser, "Owls hoot. Mice hide.")
        wait_for_status("Error: the request has more than 1 sentences; split it")
        submit_text(browser, " ")
        wait_for_status("The text has no sentence.")
        submit_text(browser, "Owls hoot.")
        wait_for_status("")
        assert find_element(browser, ".panel svg").is_displayed()
    submit_text(browser, "Mice hide.")
    wait_for_status("Error: the server is not reachable")
    assert not find_element(browser, "#viewer").is_displayed()
    assert pop_page_errors(browser) == []


def test_openapi_page_loads_only_from_the_server(browser, client):
    browser.get(f"{client.url}/docs")
    assert wait_until(browser, lambda: find_texts(browser, ".opblock-summary-path")) == ["/parse", "/health"]
    urls = browser.execute_script(
        "return performance.getEntriesByType('resource').map((entry) => entry.name)"
    )
    assert urls and all(url.startswith((client.url, "data:")) for url in urls)
    assert pop_page_errors(browser) == []
