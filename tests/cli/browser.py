"""Drives a report in headless Chromium, and reads back what it has drawn."""

import base64
import io
import os
import re
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

FLAGS = [
    "--headless=new",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
# A wheel's gesture ends 150 ms after its last turn.
SETTLE = """const [pause, done] = arguments;
const isDrawn = () => document.querySelector("main")?.ariaBusy === "false";
const check = () => (isDrawn() ? done() : setTimeout(check, 10));
setTimeout(check, pause);"""


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = "/usr/bin/chromium"
        for flag in FLAGS:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.downloads = Path(downloads)
        self.driver = webdriver.Chrome(options=options, service=Service("/usr/bin/chromedriver"))

    def open(self, page, address="", width=1280, height=2400):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.get(Path(page).resolve().as_uri() + address)
        return self.settle()

    def settle(self, pause=40):
        try:
            self.driver.execute_async_script(SETTLE, pause)
        finally:
            # Exceptions, malformed SVG and breaches of the security policy are all logged.
            assert [entry["message"] for entry in self.driver.get_log("browser")] == []
        drawn = self.run("return document.querySelector('main').innerHTML")
        assert not re.search(r".{0,80}(NaN|undefined|Infinity|\[object)", drawn)
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    @property
    def address(self):
        return parse_qs(self.run("return location.hash")[1:])

    @property
    def view(self):
        """Its first and last position."""
        return tuple(map(int, self.address["region"][0].split(":")[-1].split("-")))

    def click(self, selector):
        self.one(selector).click()
        return self.settle()

    def choose(self, menu, value):
        Select(self.one(f"#{menu}")).select_by_value(value)
        return self.settle()

    def type(self, field, text):
        self.one(f"#{field}").clear()
        self.one(f"#{field}").send_keys(text + "\n")
        return self.settle()

    def box(self, selector, number=0):
        return self.run("return arguments[0].getBoundingClientRect()", self.all(selector)[number])

    def at(self, selector, x, y, number=0):
        """Actions that begin with the pointer so far from an element's top left corner."""
        box = self.box(selector, number)
        actions = ActionChains(self.driver, duration=0)
        pointer = actions.w3c_actions.pointer_action
        pointer.move_to_location(round(box["left"] + x), int(np.ceil(box["top"] + y)))
        return actions

    def heatmaps(self, figure):
        """Each as rows x pixels of colours such as 0x0a2f66."""
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.toDataURL())"
        urls = self.run(script, f"figure.{figure} canvas")
        images = (Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in urls)
        return [np.array(image.convert("RGB")) @ [1 << 16, 1 << 8, 1] for image in images]

    def legend(self, figure):
        """The colour of each name in the figure's last legend."""
        script = """const all = document.querySelectorAll(arguments[0] + " .legend");
        return [...all[all.length - 1].children]
            .map((g) => [g.textContent, g.firstChild.getAttribute("fill")])"""
        return {name: int(fill[1:], 16) for name, fill in self.run(script, f"figure.{figure}")}

    def curves(self, track, kind="curve"):
        """The points of each path, in the units that the track's own axes show."""
        script = """const [track, kind] = arguments, frame = document.querySelector(track);
        const value = (text) => Number(text.replaceAll(",", "").replace("\\u2212", "-"));
        const ticks = (axis) => [...axis.querySelectorAll(".tick")]
            .filter((tick) => tick.textContent)
            .map((tick) => [tick.transform.baseVal[0].matrix, tick.textContent])
            .map(([{ e, f }, text]) => [e + f - 0.5, value(text)]);
        return [ticks([...frame.closest("figure").querySelectorAll(".x-axis")].at(-1)),
                ticks(frame.querySelector(".y-axis")),
                [...frame.querySelectorAll("." + kind)].map((path) => path.getAttribute("d"))]"""
        across, up, paths = self.run(script, track, kind)
        x, y = (np.poly1d(np.polyfit(*np.array(ticks).T, 1)) for ticks in (across, up))
        points = (np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", d), float) for d in paths)
        return [(x(own[:, 0]), y(own[:, 1])) for own in points]
