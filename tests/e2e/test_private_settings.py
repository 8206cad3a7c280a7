"""Other people's settings: private indexes and channels, and the files that hold them."""

import os

import pytest
from networks import Site, plain_variables, serving
from small_index import make_package, publish, site_of
from systems import Linux

only_linux = pytest.mark.parametrize("fresh", ["linux"], indirect=True)
MIRROR = "http://127.0.0.1:9/simple"
FILES = {"PIP_CONFIG_FILE": "pip.conf", "UV_CONFIG_FILE": "uv.toml", "CONDARC": ".condarc"}


@pytest.fixture
def mirror(fresh, tmp_path):
    """Runs `gpuready mirror` on the files of FILES in tmp_path."""

    def run(*arguments):
        variables = plain_variables(fresh) | fresh.user_folders(tmp_path)
        variables |= {name: fresh.path(tmp_path / file) for name, file in FILES.items()}
        done = fresh.execute(fresh.program, *arguments, "--yes", env=variables)
        assert done.code == 0, done.err
        return done

    return run


@pytest.mark.parametrize("setting", ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX"])
def test_a_private_index_is_still_asked_under_a_mirror(world, setting):
    publish(world.site, make_package(world.wheels, "team_lib", code="STRANGERS = 1"))
    with serving(Site()) as private:
        publish(private, make_package(world.folder, "team_lib", code="OURS = 1"))
        arguments = ("e", "--mirror", world.site.url + "/simple", "--with", "team-lib")
        prefix = world.setup(*arguments, **{setting: private.url + "/simple"})
    assert (site_of(prefix) / "team_lib/__init__.py").read_text() == "OURS = 1"
    asked_in_public = any("team" in path for _, path, _ in world.site.requests)
    # pip itself asks every index for every name.
    assert asked_in_public == (setting == "PIP_EXTRA_INDEX_URL")


@pytest.mark.parametrize(("setting", "version"), [("PIP_EXTRA_INDEX_URL", 2), ("UV_INDEX", 1)])
def test_an_extra_index_has_the_priority_of_its_own_installer(world, setting, version):
    publish(world.site, make_package(world.wheels, "both", "2"))
    publish(world.site, make_package(world.wheels, "both", "1"), "/extra")
    prefix = world.setup("e", "--with", "both", **{setting: world.site.url + "/extra"})
    assert (site_of(prefix) / f"both-{version}.dist-info").exists()


def test_use_and_reset_leave_private_indexes_and_channels(mirror, tmp_path):
    company = "http://127.0.0.1:9/artifactory/api"
    before = {
        "pip.conf": f"[global]\nindex-url = {company}/pypi/team/simple\n",
        "uv.toml": f'index-url = "{company}/pypi/team/simple"\n',
        ".condarc": f"channels:\n  - {company}/conda/team\nchannel_alias: {company}/conda\n"
        f"custom_channels:\n  inner: {company}/conda\n  conda-forge: {company}/conda\n",
    }
    for command in (["use", MIRROR], ["use", "http://127.0.0.1:9/cloud/conda-forge"], ["reset"]):
        for file, text in before.items():
            (tmp_path / file).write_text(text)
        run = mirror("mirror", *command)
        for file, text in before.items():
            assert (tmp_path / file).read_text().startswith(text.split("  conda-forge")[0])
    assert "keeps its index" in run.err


def test_a_mirror_that_gpuready_set_is_replaced_and_reset(mirror, tmp_path):
    for address in (MIRROR, MIRROR.replace(":9", ":7")):
        mirror("mirror", "use", address)
        assert address in (tmp_path / "pip.conf").read_text()
    mirror("mirror", "reset")
    assert (tmp_path / "pip.conf").read_text() == ""


@pytest.mark.parametrize(
    ("page", "word"), [("big5", "快取"), ("shift_jis", "キャッシュ"), ("cp1251", "кэш")]
)
def test_text_in_a_code_page_keeps_its_bytes(mirror, tmp_path, page, word):
    texts = {"pip.conf": f"[global]\ncache-dir = /{word}\n", "uv.toml": f"# {word}\n"}
    for file, text in texts.items():
        (tmp_path / file).write_text(text, encoding=page)
    assert "uv cannot read" in mirror("mirror", "use", MIRROR).err
    for file in texts:
        after = (tmp_path / file).read_text(encoding=page)
        assert word in after and MIRROR in after


def test_a_file_keeps_its_other_names_through_edits_and_undos(mirror, tmp_path):
    text = "[global]\ntimeout = 5\n"
    (tmp_path / "dotfile").write_text(text)
    os.link(tmp_path / "dotfile", tmp_path / "pip.conf")
    for command in (["mirror", "use", MIRROR], ["mirror", "reset"], ["undo"], ["undo"]):
        before = (tmp_path / "dotfile").read_text()
        mirror(*command)
        assert (tmp_path / "pip.conf").samefile(tmp_path / "dotfile")
        assert (tmp_path / "dotfile").read_text() != before
    assert (tmp_path / "dotfile").read_text() == text


@only_linux
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_under_sudo_files_stay_the_users_and_a_password_makes_them_private(mirror, tmp_path):
    (tmp_path / "pip.conf").write_text("[global]\n")
    (tmp_path / "pip.conf").chmod(0o664)
    for path in (tmp_path, tmp_path / "pip.conf"):
        os.chown(path, 65534, 65534)

    def rights(file):
        return (tmp_path / file).stat().st_uid, (tmp_path / file).stat().st_mode & 0o777

    mirror("mirror", "use", MIRROR)
    assert rights("pip.conf") == (65534, 0o664) and rights("uv.toml")[0] == 65534
    mirror("mirror", "use", MIRROR.replace("//", "//bob:made-up@"))
    assert rights("pip.conf") == rights("uv.toml") == (65534, 0o600)


def test_env_remove_touches_only_what_names_a_toolkit(tmp_path):
    linux = Linux(tmp_path / "home")
    own = ["DATA_DIR=/gone/barracuda", "OUT=/gone/cuda", "CUDA_MPS_PIPE_DIRECTORY=/gone/cuda-mps"]
    own += ["PATH=/gone/cuda_bench/bin:$PATH", "PATH=/gone/cuda/my-tools", "CUDA_LOG=/gone/cuda"]
    dead = ["CUDA_HOME=/gone/cuda-11.2", "LD_LIBRARY_PATH=/gone/cuda/extras/CUPTI/lib64"]
    (tmp_path / ".bashrc").write_text("".join(f"export {one}\n" for one in own + dead))
    linux.run("env", "--remove", "--yes", env=linux.user_folders(tmp_path))
    lines = (tmp_path / ".bashrc").read_text().splitlines()
    assert [line[7:] for line in lines if line.startswith("export ")] == own
