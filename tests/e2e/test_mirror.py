"""--mirror and the mirror command. Named mirrors are played by a proxy on loopback."""

import configparser
import json
import re
import shutil
import subprocess
import sys
import time
import tomllib
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import pytest
from networks import Site, make_authority, plain_variables, serving
from systems import Linux, Wine, assert_trained_on_cpu

with (Path(__file__).resolve().parents[2] / "data/mirrors.toml").open("rb") as table:
    MIRRORS = {row["name"]: row for row in tomllib.load(table)["mirror"]}
INDEX, CHANNEL = MIRRORS["tsinghua"]["index"], MIRRORS["tsinghua"]["channel"]
ANACONDA = CHANNEL.removesuffix("/cloud/conda-forge")
FILES = {"pip": "PIP_CONFIG_FILE", "uv": "UV_CONFIG_FILE", "conda": "CONDARC"}
SAMPLES = {
    "pip": "# 我的设置\n[global]\ntimeout = 60\n\n[install]\n; keep\nno-compile = true\n",
    "uv": '# 我的设置\nlink-mode = "copy"\n\n[pip]\nstrict = true # keep\n',
    "conda": "# 我的设置\nchannels:\n  - conda-forge # keep\nauto_activate_base: false\n",
}


def host_of(url):
    return url.split("/")[2]


class User:
    def __init__(self, system, folder, proxy, authority):
        self.system, self.folder, self.proxy = system, folder, proxy
        self.files = {
            "pip": folder / ".config/pip/pip.conf",
            "uv": folder / ".config/uv/uv.toml",
            "conda": folder / ".condarc",
        }
        self.variables = {
            **plain_variables(system),
            **system.user_folders(folder),
            "HTTPS_PROXY": proxy.url,
            "SSL_CERT_FILE": system.path(authority),
        }
        if system.name == "windows":
            self.variables |= {FILES[tool]: system.path(file) for tool, file in self.files.items()}

    def run(self, *arguments, **more):
        return self.system.execute(self.system.program, *arguments, env=self.variables | more)

    def change(self, *arguments):
        run = self.run(*arguments, "--yes", "--json")
        assert run.code == 0, run.out
        return run.json

    def write(self, contents):
        for tool, content in contents.items():
            self.files[tool].parent.mkdir(parents=True, exist_ok=True)
            self.files[tool].write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self):
        return {tool: file.read_bytes() for tool, file in self.files.items() if file.exists()}

    def texts(self):
        return {tool: content.decode() for tool, content in self.read().items()}

    def publish(self, *names):
        for row in map(MIRRORS.get, names):
            self.proxy.publish(
                *(row[half].removeprefix("https://") for half in ("index", "channel"))
            )
            anaconda = row["channel"].removeprefix("https://").removesuffix("/cloud/conda-forge")
            for name in ("main", "r", "msys2", "free"):
                self.proxy.publish(None, f"{anaconda}/pkgs/{name}")

    def chosen(self, mirror):
        """What setup takes --mirror for. Without --yes it goes no further."""
        return self.run("setup", "--json", "--tensorflow", "2.10", "--mirror", mirror)


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    hosts = {host_of(row[half]) for row in MIRRORS.values() for half in ("index", "channel")}
    return make_authority(tmp_path_factory.mktemp("authority"), [*hosts, "localhost"])


@pytest.fixture
def site(authority):
    with serving(Site(authority[1])) as running:
        yield running


@pytest.fixture
def user(fresh, tmp_path, site, authority):
    return User(fresh, tmp_path / "user", site, authority[0])


@pytest.fixture
def linux_user(tmp_path, site, authority):
    return User(Linux(tmp_path / "home"), tmp_path / "user", site, authority[0])


def test_a_bare_address_is_probed_for_what_it_holds(user, site):
    site.publish("/a/pypi/web/simple", "/a/anaconda/cloud/conda-forge")
    site.publish("/b/simple", None)
    site.publish(None, "/c/conda-forge")
    site.files["/portal/simple/numpy/"] = b"<html>Please sign in</html>"
    places = [f"{site.url}/{place}" for place in ("a/", "b/simple/", "c", "portal")]
    found = user.run("mirror", "test", "--json", ",".join(places)).json["mirrors"]
    halves = {
        one["name"].removeprefix(site.url): [
            one[half]["url"].removeprefix(site.url)
            for half in ("index", "channel")
            if one[half]["answers"]
        ]
        for one in found
    }
    assert halves == {
        "/a": ["/a/pypi/web/simple", "/a/anaconda/cloud/conda-forge"],
        "/b/simple": ["/b/simple"],
        "/c": ["/c/conda-forge"],
        "/portal": [],
    }
    run = user.chosen(site.url + "/b/simple")
    assert run.json["mirror"]["channel"] is None and "no conda-forge" in run.err
    run = user.chosen(site.url + "/portal")
    assert run.code == 1 and "neither a package index" in run.json["error"]["message"]


def test_auto_takes_each_half_from_the_fastest_and_waits_for_none_that_hangs(user, site):
    user.publish("default", "tsinghua", "ustc")
    site.publish(MIRRORS["aliyun"]["index"].removeprefix("https://"), None)
    site.delays = {host_of(MIRRORS["default"][half]): 600 for half in ("index", "channel")}
    site.delays |= {host_of(INDEX): 600, host_of(MIRRORS["ustc"]["index"]): 1}
    user.variables["GPUREADY_TIMEOUT"] = "90"
    started = time.monotonic()
    mirror = user.chosen("auto").json["mirror"]
    assert time.monotonic() - started < 30
    assert mirror["index"] == MIRRORS["aliyun"]["index"]
    assert mirror["channel"] == MIRRORS["ustc"]["channel"]


def test_a_named_mirror_without_conda_borrows_anothers_and_not_the_default(linux_user, site):
    linux_user.publish("default", "tsinghua")
    site.publish(MIRRORS["aliyun"]["index"].removeprefix("https://"), None)
    mirror = linux_user.chosen("Aliyun").json["mirror"]
    assert (mirror["index"], mirror["channel"]) == (MIRRORS["aliyun"]["index"], CHANNEL)
    assert {host for host, _, _ in site.requests}.isdisjoint(
        host_of(MIRRORS["default"][half]) for half in ("index", "channel")
    )
    assert linux_user.read() == {}
    linux_user.change("mirror", "use", "aliyun")
    assert set(linux_user.read()) == {"pip", "uv"}


@pytest.mark.parametrize("wrong", ["tsinghau", "ftp://x/simple", "https://me:s3/cret@x/simple"])
def test_a_wrong_mirror_is_bad_usage(linux_user, wrong):
    for run in (linux_user.chosen(wrong), linux_user.run("mirror", "use", wrong, "--yes")):
        assert run.code == 2 and "tsinghua" in run.out + run.err
        assert "cret" not in run.out + run.err


def test_use_adds_only_its_lines_and_reset_and_undo_take_them_away(user, site):
    samples = {tool: text.replace("我的设置", "mine") for tool, text in SAMPLES.items()}
    user.write(samples)
    for name in ("main", "msys2"):
        site.publish(None, f"{ANACONDA.removeprefix('https://')}/pkgs/{name}")
    refused = user.run("mirror", "use", "tsinghua")
    assert refused.code == 2 and INDEX in refused.out and user.texts() == samples

    used = user.change("mirror", "use", "tsinghua")
    assert used["in_use"] == {"pip": INDEX, "uv": INDEX, "conda": CHANNEL}
    pkgs = "".join(f"  - {ANACONDA}/pkgs/{name}\n" for name in ("main", "msys2"))
    edited = {
        "pip": samples["pip"].replace("[global]\n", f"[global]\nindex-url = {INDEX}\n"),
        "uv": samples["uv"] + f'[[index]]\nurl = "{INDEX}"\ndefault = true\n',
        "conda": samples["conda"]
        + f"default_channels:\n{pkgs}custom_channels:\n  conda-forge: {ANACONDA}/cloud\n",
    }
    assert user.texts() == edited
    assert user.change("mirror", "use", "tsinghua")["changes"] == []
    user.change("mirror", "use", "ustc")
    assert "tsinghua" not in "".join(user.texts().values())
    user.change("mirror", "reset")
    assert user.texts() == samples
    user.change("undo")
    user.change("undo")
    assert user.texts() == edited


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_are_read_as_notepad_saves_them(user, encoding):
    saved = {
        tool: text.strip().replace("\n", "\r\n").encode(encoding) for tool, text in SAMPLES.items()
    }
    user.write(saved)
    user.change("mirror", "use", "tsinghua")
    after = user.read()
    # Each as its tool reads it. Wine's ANSI is Western.
    ansi = "cp1252" if user.system.name == "windows" else "utf-8"
    pip = configparser.RawConfigParser()
    pip.read_string(after["pip"].decode(ansi))
    assert dict(pip["global"]) == {"index-url": INDEX, "timeout": "60"}
    assert tomllib.loads(after["uv"].decode())["index"] == [{"url": INDEX, "default": True}]
    assert after["uv"].startswith("# 我的设置\r\n".encode())
    assert after["conda"].startswith(b"# ") and after["conda"].endswith(b"/cloud")
    assert all(text.count(b"\n") == text.count(b"\r\n") for text in after.values())
    user.change("undo")
    assert user.read() == saved


def test_a_malformed_file_stops_every_change(user):
    for tool, text in {
        "pip": "[global]\ntimeout 60\n",
        "uv": "# mine\nlink-mode = copy\n",
        "conda": "channels:\n\t- defaults\n",
    }.items():
        user.write(SAMPLES | {tool: text})
        before = user.read()
        run = user.run("mirror", "use", "tsinghua", "--yes")
        assert run.code == 2 and user.files[tool].name in run.err and "line 2" in run.err
        assert user.read() == before


def test_links_and_permissions_stay_and_new_files_go_again(linux_user, tmp_path):
    dotfile = tmp_path / "dotfiles-condarc"
    dotfile.write_text(SAMPLES["conda"])
    dotfile.chmod(0o600)
    linux_user.folder.mkdir()
    linux_user.files["conda"].symlink_to(dotfile)
    linux_user.change("mirror", "use", "tsinghua")
    assert linux_user.files["conda"].is_symlink() and ANACONDA in dotfile.read_text()
    assert dotfile.stat().st_mode & 0o777 == 0o600
    linux_user.change("mirror", "reset")
    assert linux_user.texts() == {"conda": SAMPLES["conda"]}


def test_windows_files_are_where_the_tools_look(tmp_path):
    wine = Wine(tmp_path / "home")
    script = tmp_path / "use.bat"
    script.write_text(
        f"@set APPDATA={wine.path(tmp_path / 'Roaming')}\n@set USERPROFILE={wine.path(tmp_path)}\n"
        f'@"{wine.path(wine.program)}" mirror use tsinghua --yes\n'
    )
    wine.execute("cmd", "/c", wine.path(script), env=plain_variables(wine))
    assert (tmp_path / "Roaming/pip/pip.ini").read_bytes() == (
        f"[global]\r\nindex-url = {INDEX}\r\n".encode()
    )
    assert INDEX in (tmp_path / "Roaming/uv/uv.toml").read_text()
    assert ANACONDA in (tmp_path / ".condarc").read_text()


def test_a_password_goes_into_the_files_and_nowhere_else(linux_user, site):
    site.publish()
    site.credentials = "me:s3,cret$"
    run = linux_user.run("mirror", "use", site.url.replace("//", "//me:s3,cret$@"), "--yes")
    assert all("me:s3%2Ccret%24@" in text for text in linux_user.texts().values())
    shown = run.out + run.err + linux_user.run("mirror", "list").out
    journal = next(linux_user.system.home.rglob("journals/*.json")).read_text()
    assert "***@" in shown and "cret" not in shown + journal


@pytest.mark.full
def test_the_real_tools_ask_the_mirror_that_was_set(linux_user, site, authority, tmp_path):
    pip = [sys.executable, "-m", "pip"]
    subprocess.run([*pip, "download", "--quiet", "--no-deps", "-d", tmp_path, "uv"], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("uv-*.whl"))) as wheel:
        uv = Path(wheel.extract(next(n for n in wheel.namelist() if n.endswith("/uv")), tmp_path))
    uv.chmod(0o755)
    linux_user.write({tool: text.encode("utf-16") for tool, text in SAMPLES.items()})
    linux_user.change("mirror", "use", "tsinghua")
    trust = {name: str(authority[0]) for name in ("PIP_CERT", "MAMBA_SSL_VERIFY")}
    for command, page in (
        ([*pip, "download", "nothing"], INDEX + "/nothing/"),
        ([uv, "pip", "install", "--dry-run", "--system", "--target=x", "nothing"], INDEX),
        (["micromamba", "create", "--dry-run", "-p", tmp_path / "env", "nothing"], CHANNEL),
    ):
        site.requests.clear()
        subprocess.run(command, env=linux_user.variables | trust, cwd=tmp_path, check=False)
        asked = [f"https://{host}{path}" for host, path, _ in site.requests]
        assert any(url.startswith(page) for url in asked), asked
        assert {host_of(url) for url in asked} == {host_of(INDEX)}


class Relay(Site):
    """A mirror of what pip and micromamba use on this machine."""

    def __init__(self, tls, secure):
        super().__init__(tls, secure)
        pip = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
        own = subprocess.run(pip, capture_output=True, text=True, check=False).stdout.strip()
        self.sources = {
            "/pypi/simple": (own or MIRRORS["default"]["index"]).rstrip("/"),
            "/anaconda/cloud/conda-forge": MIRRORS["default"]["channel"],
        }

    def find(self, host, path):
        start = next((start for start in self.sources if path.startswith(start + "/")), None)
        if start is None:
            return None
        url = self.sources[start] + path.removeprefix(start)
        try:
            with urllib.request.urlopen(url) as answer:
                body = answer.read()
        except urllib.error.HTTPError:
            return None
        if not path.endswith("/"):
            return body

        def relayed(link):
            _, _, where, rest = urllib.parse.urljoin(url, link[1]).split("/", 3)
            self.sources[f"/files/{where}"] = f"https://{where}"
            return f'href="/files/{where}/{rest}"'

        self.sources = dict(self.sources)
        return re.sub(r'href="([^"]*)"', relayed, body.decode()).encode()


@pytest.mark.full
def test_setup_gets_everything_from_the_mirror(fresh, authority, tmp_path):
    """With no installers, a company's certificate, a password, and settings that lead elsewhere."""
    # Under Wine micromamba.exe cannot use a file of certificates.
    secure = fresh.name == "linux"
    with serving(Relay(authority[1], secure)) as mirror, serving(Site(authority[1])) as elsewhere:
        mirror.credentials = "me:s3cret"
        user = User(fresh, tmp_path / "user", elsewhere, authority[0])
        settings = {
            "pip": f"[global]\nindex-url = {elsewhere.url}\nextra-index-url = {INDEX}\n",
            "uv": f'[[index]]\nurl = "{INDEX}"\n',
            "conda": f"channels: [{elsewhere.url}/conda-forge]\n",
        }
        user.write(settings)
        user.variables |= fresh.without_installers(tmp_path / "path")
        user.variables |= {"HTTP_PROXY": elsewhere.url, "NO_PROXY": "localhost,127.0.0.1"}
        user.variables["GPUREADY_TIMEOUT"] = "60"
        address = mirror.url.replace("//", "//me:s3cret@")
        run = user.run("setup", "--yes", "--json", "--tensorflow", "2.10", "--mirror", address)
        assert_trained_on_cpu(run)
        assert elsewhere.requests == [] and user.texts() == settings
        prefix = fresh.host_path(run.json["environment"]["prefix"])
        assert "s3cret" not in run.out + run.err + (prefix / ".gpuready/setup.log").read_text()
        fetched = [path.rsplit("/")[-1].lower().replace("_", "-") for _, path, _ in mirror.requests]
        lock = json.loads((prefix / "gpuready.lock").read_text())
        for spec in ("micromamba", "uv", *lock["conda"], *lock["pip"]):
            name = spec.split("=")[0].lower().replace("_", "-")
            assert any(re.match(name.replace("-", ".") + r"-\d", file) for file in fetched), name
    shutil.rmtree(fresh.home)


def test_an_index_that_refuses_its_files_is_passed_over(linux_user, site):
    user = linux_user
    user.publish("tsinghua", "ustc")
    for name in ("tsinghua", "ustc"):
        page = MIRRORS[name]["index"].removeprefix("https://") + "/numpy/"
        site.files[page] = (
            f'<a href="../../packages/{name}/numpy-1.whl#sha256=0">numpy</a>'.encode()
        )
    refused = "/pypi/web/packages/tsinghua/numpy-1.whl"
    site.files[refused] = site.files["/pypi/packages/ustc/numpy-1.whl"] = b"wheel"
    site.faults[refused] = [403] * 9
    site.delays[host_of(MIRRORS["ustc"]["index"])] = 1

    (tested,) = user.run("mirror", "test", "tsinghua", "--json").json["mirrors"]
    assert not tested["index"]["answers"] and "refuses their files" in tested["index"]["problem"]
    for choice in ("tsinghua", "auto"):
        assert user.chosen(choice).json["mirror"]["index"] == MIRRORS["ustc"]["index"]


def test_only_those_of_anacondas_channels_that_answer_are_written(linux_user, site):
    user = linux_user
    user.publish("tsinghua")
    del site.files[ANACONDA.removeprefix("https://") + "/pkgs/r/noarch/repodata.json"]
    user.change("mirror", "use", "tsinghua")
    assert re.findall(r"/pkgs/\w+", user.texts()["conda"]) == ["/pkgs/main", "/pkgs/msys2"]

    own = "https://repo.anaconda.com/pkgs"
    user.write({"conda": f"default_channels:\n  - {own}/main\n  - {own}/r\n"})
    user.change("mirror", "use", "tsinghua")
    assert re.findall(r"\S+/pkgs/\w+", user.texts()["conda"]) == [
        f"{ANACONDA}/pkgs/main",
        f"{own}/r",
    ]
