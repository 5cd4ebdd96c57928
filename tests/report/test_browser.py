"""The HTML page in headless Chromium, at a phone's width."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest

from reporting import ReportCase, around, series

# The window cannot be made as narrow as a phone, so the page is loaded in a frame that is.
HARNESS = """<!DOCTYPE html><iframe src="page.html" width="360" height="700" onload="probe(this)"></iframe>
<pre></pre><script>
function probe(frame) {
  const page = frame.contentDocument, view = frame.contentWindow;
  const table = page.querySelectorAll("table")[1];
  const names = () => [...table.tBodies[0].rows].map(row => row.cells[0].textContent);
  const heading = [...table.querySelectorAll("button")].find(each => each.textContent == "old");
  const found = {sorted: [1, 2].map(() => (heading.click(), names()))};
  found.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  found.fetched = view.performance.getEntriesByType("resource").length;
  found.plots = [...page.querySelectorAll("svg")].map(svg => svg.getBoundingClientRect().width);
  found.ground = view.getComputedStyle(page.body).backgroundColor.match(/\\d+/g).map(Number);
  document.querySelector("pre").textContent = JSON.stringify(found);
}
</script>"""

MARKUP = "</td><script>document.body.remove()</script>" + "w" * 80


class Browser(ReportCase):
    def probe(self, scheme):
        browser = shutil.which("chromium") or shutil.which("chromium-browser")
        self.assertIsNotNone(browser, "install chromium")
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update",
                 "--allow-file-access-from-files", f"--user-data-dir={self.folder / scheme}",
                 f"--blink-settings=preferredColorScheme={int(scheme == 'light')}", "--dump-dom"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        done = subprocess.run([browser, *flags, (self.folder / "harness.html").as_uri()],
                              capture_output=True, text=True, timeout=120, check=True)
        return json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", done.stdout)[1]))

    def test_page(self):
        rows = {"middle": 0.9, MARKUP: 2, "quick": 0.03}
        name = self.save("race.json", *(
            series(side, around(centre * factor), row, metric=metric)
            for metric in ("wall", "peak-rss") for row, centre in rows.items()
            for side, factor in (("old", 1), ("new", 0.9))))
        self.text("--export-html", "page.html", name)
        (self.folder / "harness.html").write_text(HARNESS)
        light, dark = self.probe("light"), self.probe("dark")
        self.assertEqual(light["sorted"], [["quick", "middle", MARKUP], [MARKUP, "middle", "quick"]])
        self.assertEqual((light["overflow"], light["fetched"]), (0, 0))
        self.assertEqual([250 < width <= 360 for width in light["plots"]], [True] * 6)
        self.assertTrue(min(light["ground"]) > 200 and max(dark["ground"]) < 60)


if __name__ == "__main__":
    unittest.main()
