"""A bar for calls that take a while."""

import sys
import time
import warnings
from typing import Any

_DELAY_SECONDS = 0.5


def _someone_watches() -> bool:
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    """It appears only once the call has run for a moment, and leaves nothing behind."""

    def __init__(self, wanted: bool | None) -> None:
        self._wanted = wanted
        self._started = time.monotonic()
        self._bar: Any = None

    def show(self, element: str, fraction: float) -> None:
        if self._bar is None:
            if time.monotonic() - self._started < _DELAY_SECONDS:
                return
            if not (_someone_watches() if self._wanted is None else self._wanted):
                return
            # Without ipywidgets, tqdm warns before it falls back on text.
            with warnings.catch_warnings(action="ignore"):
                from tqdm.auto import tqdm
            self._bar = tqdm(total=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        self._bar.n = fraction
        self._bar.set_description("".join(filter(str.isprintable, element)))

    def close(self) -> None:
        if self._bar is not None:
            # A notebook keeps a bar that is not full, and turns it red.
            self._bar.n = 1
            self._bar.close()
