"""The `browser` fixture, which runs a test in Chromium and in Firefox, and queries on its page."""

import os
import shutil

import pytest
lazy from selenium import webdriver
lazy from selenium.webdriver.support.wait import WebDriverWait

VIEWPORT_SIZE = {"width": 1366, "height": 768}
_TIMEOUT_SECONDS = 60
_EXECUTABLE_NAMES = {
    "chromium": (["chromium", "chromium-browser", "google-chrome"], "chromedriver"),
    "firefox": (["firefox", "firefox-esr"], "geckodriver"),
}
_DISABLED_CHROMIUM_FEATURES = ("gpu", "quic", "background-networking", "component-update", "sync")
# geckodriver's profile disables updates and telemetry; these disable the remaining background requests.
_FIREFOX_PREFERENCES = {
    "browser.region.network.url": "",
    "browser.topsites.contile.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
_ERROR_RECORDER = """() => {
  window.pageErrors = [];
  addEventListener("error", (event) => pageErrors.push(event.message));
  addEventListener("unhandledrejection", (event) => pageErrors.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => pageErrors.push(event.violatedDirective));
}"""


@pytest.fixture(scope="session", params=list(_EXECUTABLE_NAMES))
def browser(request, tmp_path_factory):
    """A headless WebDriver that saves downloads in `browser.download_directory`."""
    pytest.importorskip("selenium", reason="needs selenium")
    browser_names, driver_name = _EXECUTABLE_NAMES[request.param]
    browser_path = next(filter(None, map(shutil.which, browser_names)), None)
    driver_path = shutil.which(driver_name)
    if not browser_path or not driver_path:
        pytest.skip(f"needs {request.param} and {driver_name} on the PATH")
    download_directory = tmp_path_factory.mktemp("downloads")
    start_browser = _start_chromium if request.param == "chromium" else _start_firefox
    with start_browser(browser_path, driver_path, download_directory) as driver:
        driver.download_directory = download_directory
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=VIEWPORT_SIZE)
        driver.script.add_preload_script(function_declaration=_ERROR_RECORDER)
        yield driver


def _start_chromium(browser_path, driver_path, download_directory):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = browser_path, True
    options.arguments.extend(["--headless", "--no-first-run", "--window-size=1400,1000"])
    options.arguments.extend(f"--disable-{feature}" for feature in _DISABLED_CHROMIUM_FEATURES)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root otherwise
    options.add_experimental_option("prefs", {"download.default_directory": str(download_directory)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver_path))


def _start_firefox(browser_path, driver_path, download_directory):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = browser_path, True
    options.arguments.extend(["--headless", "--width=1400", "--height=1000"])
    options.preferences.update(_FIREFOX_PREFERENCES)
    options.preferences.update(
        {
            "browser.download.alwaysOpenPanel": False,
            "browser.download.dir": str(download_directory),
            "browser.download.folderList": 2,
        }
    )
    # Firefox accepts `services.settings.server` only with this variable.
    environment = {**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    return webdriver.Firefox(options, webdriver.FirefoxService(driver_path, env=environment))


def find_element(browser, selector):
    """Return the first element that matches the CSS `selector`."""
    return browser.find_element("css selector", selector)


def find_texts(browser, selector):
    """Return the text content of each element that matches the CSS `selector`."""
    script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
    return browser.execute_script(script, selector)


def hover_over(browser, element):
    """Move the pointer to the center of `element`."""
    webdriver.ActionChains(browser, duration=0).move_to_element(element).perform()


def press_keys(browser, *keys):
    """Send `keys` to the focused element."""
    webdriver.ActionChains(browser, duration=0).send_keys(*keys).perform()


def wait_until(browser, predicate):
    """Call `predicate()` until its result is true, and return that result."""
    return WebDriverWait(browser, _TIMEOUT_SECONDS, poll_frequency=0.1).until(lambda _: predicate())


def pop_page_errors(browser):
    """Return and clear the current page's uncaught errors and Content-Security-Policy violations."""
    return browser.execute_script("return pageErrors.splice(0)")
