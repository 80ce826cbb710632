import os
import re

import pytest

from tests.report.browsers import Chromium, Firefox


@pytest.fixture(scope="session", params=[Chromium, Firefox])
def browser(request, tmp_path_factory):
    if not request.param.program() or os.name != "posix":
        pytest.skip(f"{request.param.__name__} is not on PATH")
    started = request.param(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def page(browser):
    yield browser
    assert browser.run("problems") == []
    text = browser.run("document.body.innerText")
    assert not re.search(r"NaN|undefined|null|false|Infinity|\[object", text)
