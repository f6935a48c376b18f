"""Uses the reports that html_test.cpp wrote into the working directory, with real input events."""

import itertools
import os
import shutil
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

TIMEOUT_S = 30
LOAD_NUMBERS = itertools.count()


class ReportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        for flag in ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]:
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"], [])

    def open_report(self, name="comparison", fragment="", width=1280):
        metrics = {"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        # A new query loads the page again, which a new fragment does not.
        self.browser.get(f"{Path(name + '.html').resolve().as_uri()}?{next(LOAD_NUMBERS)}{fragment}")

    def evaluate(self, expression, *arguments):
        return self.browser.execute_script("return " + expression, *arguments)

    def find_element(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def get_texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def wait_until(self, condition):
        return WebDriverWait(self.browser, TIMEOUT_S, poll_frequency=0.02).until(lambda _: condition())

    def click(self, selector):
        element = self.find_element(selector)
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def type_search(self, query):
        self.find_element("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, query)

    def evaluate_chart(self, section, expression):
        return self.evaluate(f"((chart) => {expression})(Chart.getChart(document.querySelector('#{section} canvas')))")

    def show_chart(self, section):
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", self.find_element(f"#{section} canvas"))
        self.wait_until(lambda: self.evaluate_chart(section, "Boolean(chart)"))

    def read_tooltip(self, section, x_value, y_value):
        """Moves the mouse to a point in data coordinates, and returns the tooltip once the chart has handled that."""
        x, y = self.evaluate_chart(
            section,
            f"""{{ const box = chart.canvas.getBoundingClientRect();
                  chart.tooltip.body = null;
                  chart.tooltip.setActiveElements([], {{}});
                  return [box.left + chart.scales.x.getPixelForValue({x_value}),
                          box.top + chart.scales.y.getPixelForValue({y_value})]; }}""",
        )
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": x, "y": y})
        return self.wait_until(lambda: self.evaluate_chart(section, "chart.tooltip.body?.[0].lines[0]"))

    def test_the_gated_failure_comes_before_larger_ungated_regressions(self):
        self.open_report()
        self.assertEqual(self.get_texts("#overview .failure a")[0], "parse")
        self.assertIn("json::skip_space (src/lex.cpp:41, code changed)", self.find_element(".failure").text)
        self.assertEqual(self.get_texts("#comparison td a")[0], "parse")

    def test_a_filtered_report_keeps_the_outcome_and_names_the_failure(self):
        self.open_report("filtered")
        self.assertRegex(self.find_element("h1").text, "^FAILED: 1 regressed")
        self.assertIn("parse: failed the gate; left out by --filter", self.get_texts("#overview li"))
        self.assertEqual(self.get_texts("#results td a"), ["latency"])

    def test_an_address_opens_one_scenario(self):
        self.open_report(fragment="#search=store1+mode0")
        self.click("#results td a")
        self.wait_until(lambda: len(self.get_texts("#results td a")) == 1)
        self.open_report(fragment=self.evaluate("location.hash"))
        self.assertEqual(self.get_texts("#results td a"), ["sweep mode=mode0 store=store1"])
        self.browser.find_element(By.LINK_TEXT, "Show all").click()
        self.wait_until(lambda: len(self.get_texts("#results td a")) == 3)

    def test_search_sort_and_theme_survive_a_keystroke_and_a_reload(self):
        self.open_report()
        light_background = self.find_element("body").value_of_css_property("background-color")
        self.click("#results th button")
        self.click("#results th button")
        self.type_search("ted2")
        self.click("#theme")
        for _ in range(2):
            self.assertEqual(self.get_texts("#results td a")[:2], ["ungated29", "ungated28"])
            self.assertEqual(self.find_element("#search").get_property("value"), "ted2")
            self.assertNotEqual(self.find_element("body").value_of_css_property("background-color"), light_background)
            self.browser.refresh()

    def test_search_takes_globs_and_verdicts_and_narrows_the_notes(self):
        self.open_report()
        self.assertEqual(len(self.get_texts("#overview li")), 1)
        ungated = [f"ungated1{digit}" for digit in range(10)]
        for query, expected in [("p*e", ["parse"]), ("failed", ["parse"]), ("regressed *d1?", ungated)]:
            self.type_search(query)
            self.assertEqual(self.get_texts("#results td a"), expected)
            self.assertEqual(self.get_texts("#overview li"), [])
        self.type_search("cold")
        self.assertIn("the cache was cold", self.find_element("#overview li").text)

    def test_sorting_by_keyboard_keeps_the_focus(self):
        self.open_report()
        title = self.find_element("#results th:nth-child(2) button")
        title.send_keys(Keys.ENTER)
        ActionChains(self.browser).send_keys(Keys.ENTER).perform()
        self.assertEqual(self.browser.switch_to.active_element, title)
        self.assertEqual(self.get_texts("#results td a")[0], "failover")

    def test_the_latency_chart_and_its_table_have_the_p99_of_show(self):
        self.open_report(fragment="#scenario=latency")
        expected = Path("p99.txt").read_text(encoding="utf-8")
        self.show_chart("distributions")
        self.assertEqual(self.read_tooltip("distributions", 2, 40_000), "this run, p99: " + expected)
        self.click("#distributions summary")
        rows = self.wait_until(lambda: self.get_texts("#distributions tbody tr"))
        self.assertIn("p99" + 2 * expected, rows)

    def test_a_timeline_labels_every_span_and_its_tooltip_names_the_one_under_the_mouse(self):
        self.open_report(fragment="#scenario=failover")
        self.show_chart("timelines")
        self.assertEqual(self.evaluate_chart("timelines", "chart.scales.y.ticks.length"), 16)
        for time_ns, row, name in [(0.5e6, 0, "whole"), (3.5e6, 0, "whole"), (7.1e6, 8, "step7"), (15e6, 0, "whole")]:
            self.assertRegex(self.read_tooltip("timelines", time_ns, row), f"^{name}: ")

    def test_a_chart_of_twelve_series_has_every_label_and_legend_entry(self):
        self.open_report(fragment="#scenario=sweep")
        self.show_chart("sweeps")
        self.assertEqual(len(set(self.get_texts("#sweeps .legend button"))), 12)
        self.assertEqual(self.evaluate_chart("sweeps", "chart.scales.x.ticks.filter((tick) => tick.label).length"), 12)
        colors = self.evaluate_chart("sweeps", "chart.data.datasets.map((dataset) => dataset.borderColor)")
        self.assertEqual(len(set(colors)), 12)
        self.click("#sweeps summary")
        cells = self.wait_until(lambda: self.get_texts("#sweeps td"))
        self.assertEqual(cells[:2], ["sweep mode=mode0 store=store0", "100 ns"])

    def test_a_load_has_its_intervals_and_marks_as_text(self):
        self.open_report(fragment="#scenario=load")
        self.show_chart("loads")
        self.click("#loads summary")
        cells = self.wait_until(lambda: self.get_texts("#loads tbody td"))
        self.assertEqual(cells[:8], ["500 ms", "90/s", "0/s", "", "1.5 s", "40/s", "7/s", "fault"])

    def test_a_phone_shows_compact_rows_and_uncovered_titles(self):
        self.open_report(width=390)
        self.assertLessEqual(self.evaluate("document.documentElement.scrollWidth"), 390)
        rows = "[...document.querySelectorAll('#results tr, #comparison tr')]"
        self.assertLess(max(self.evaluate(rows + ".map((row) => row.offsetHeight)")), 120)
        self.assertGreater(self.find_element("#results td").size["width"], 300)
        self.browser.find_element(By.LINK_TEXT, "Comparison").click()
        title_top = "document.querySelector('#comparison h2').getBoundingClientRect().top"
        self.wait_until(lambda: self.find_element("header").size["height"] <= self.evaluate(title_top) < 200)

    def test_a_cause_has_a_flame_graph_and_an_assembly_diff_as_text(self):
        self.open_report(fragment="#causes")
        self.assertEqual(self.get_texts("img"), [])
        self.assertEqual(self.get_texts(".assembly ins, .assembly del"), ["-cmp byte [rax], 0x20", "+call <isspace>"])
        frames = {frame.text: frame for frame in self.browser.find_elements(By.CSS_SELECTOR, ".flame button")}
        full_width = frames["all"].rect["width"]
        self.assertAlmostEqual(frames["json::skip_space"].rect["width"] / full_width, 385 / 1235, places=2)
        names = ["json::skip_space", "removed_function", "parse"]
        self.assertEqual(len({frames[name].value_of_css_property("background-color") for name in names}), 3)
        frames["json::skip_space"].click()
        self.assertEqual(self.get_texts(".flame button"), ["all", "parse", "json::read_value", "json::skip_space"])
        self.assertIn("210 ns to 385 ns with its callees; self time +175 ns", self.find_element(".frame-details").text)

    def test_a_ranking_lists_its_entries_best_first_and_those_that_failed(self):
        self.open_report("ranking")
        self.assertEqual(self.get_texts("#rankings td:first-child"), ["<b>1.so", "<b>0.so"])
        best, other = [bar.rect["width"] for bar in self.browser.find_elements(By.CSS_SELECTOR, "#rankings .fill")]
        self.assertAlmostEqual(other / best, 3, places=1)
        self.assertRegex(self.find_element("#rankings .error").text, "^<b>2.so is not ranked: .*was killed")


if __name__ == "__main__":
    unittest.main()
