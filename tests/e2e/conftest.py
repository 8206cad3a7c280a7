import functools
import http.server
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from networks import Site, serving
from small_index import SmallWorld
from stand_ins import Setup
from systems import BUILD, WINE_PREFIX, Linux, Wine

SYSTEMS = {"linux": Linux, "windows": Wine}


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked full")
    parser.addoption("--record", action="store_true", help="save what was rehearsed in docs/")


def pytest_configure():
    """The tests read English, whatever the machine's locale is."""
    for name in ("LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"):
        os.environ.pop(name, None)
    os.environ["LANG"] = "C.UTF-8"


def is_of_full_tier(item):
    given = item.callspec.params.values() if hasattr(item, "callspec") else ()
    is_under_wine = any(one in ("wine", "windows", Wine) for one in given)
    return "full" in item.keywords or ("slow_under_wine" in item.keywords and is_under_wine)


def pytest_collection_modifyitems(config, items):
    # The longest file starts first, so that two workers end at about the same time.
    items.sort(key=lambda item: item.path.name != "test_setup.py")
    if not config.getoption("--full"):
        left_out = [item for item in items if is_of_full_tier(item)]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session", autouse=True)
def wine_server():
    """Without a server that stays, every Windows program would start Wine anew."""
    if not WINE_PREFIX.exists():
        subprocess.run(["cp", "-a", BUILD / "wine/prefix", WINE_PREFIX], check=True)
    variables = Wine(None).bare_variables()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": variables}
    subprocess.run([shutil.which("wineserver"), "--persistent"], **quiet)
    subprocess.run([shutil.which("wine"), "wineboot"], check=True, **quiet)
    yield
    subprocess.run([shutil.which("wineserver"), "--kill"], **quiet)


@pytest.fixture(scope="session")
def space(tmp_path_factory, request):
    """Room for environments. Tests that install share a cache, so each package comes once."""
    folder = tmp_path_factory.mktemp("space")
    needed = 12
    if request.config.getoption("--full"):
        needed = 15 if "BY_HAND_FOLDER" in os.environ else 80
    assert shutil.disk_usage(folder).free > needed << 30, f"these tests need {needed} GiB of disk"
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def store(space):
    """Where by_hand.py keeps its environments."""
    folder = Path(os.environ.get("BY_HAND_FOLDER", space / "by-hand"))
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def linux(space):
    return Linux(space / "linux")


@pytest.fixture(scope="session")
def wine(space):
    return Wine(space / "windows")


@pytest.fixture(params=["linux", "wine"])
def system(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=SYSTEMS)
def fresh(request, tmp_path):
    """A system on which gpuready has never run."""
    yield SYSTEMS[request.param](tmp_path / "home")
    shutil.rmtree(tmp_path)


@pytest.fixture
def stand_in(system, store, space, tmp_path):
    """See stand_ins.py. Each test has a gpuready of its own, with nothing to undo."""
    yield Setup(type(system)(tmp_path / "home"), store, space, tmp_path)
    shutil.rmtree(tmp_path)


@pytest.fixture
def world(fresh, store, space, tmp_path):
    """See small_index.py."""
    with serving(Site()) as site:
        yield SmallWorld(fresh, site, tmp_path, store, space)


@pytest.fixture
def registry(stand_in):
    """Runs reg.exe on the user's variables, and puts them back afterwards."""
    wine = stand_in.system

    def reg(verb, *arguments):
        return wine.execute("reg", verb, r"HKCU\Environment", *arguments, env=wine.variables()).out

    saved = wine.path(stand_in.folder / "saved.reg")
    reg("export", saved)
    yield reg
    reg("delete", "/va", "/f")
    wine.execute("reg", "import", saved, env=wine.variables())


@pytest.fixture
def server(tmp_path):
    """Serves the folder `server.folder` on loopback at `server.url`."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        running.folder, running.url = folder, f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()
