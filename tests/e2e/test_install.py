"""`make install` and `make uninstall`, of the build under test."""

import json
import os
import re
import stat

import pytest
from daemon_rig import NEIGHBOUR, Daemon, saying
from harness import PROBE, ROOT
from installing import (
    attempt,
    install,
    make_command,
    paths_in,
    plain_build_only,
    run,
    use_program_in,
)

pytestmark = plain_build_only

EXPECTED = {
    "bin/weir",
    "include/weir/plugin.h",
    "include/weir/util/text.h",
    "lib/libweir-sdk.a",
    "lib/pkgconfig/weir-sdk.pc",
    "lib/systemd/system/weir.service",
    "lib/sysusers.d/weir.conf",
    "share/bash-completion/completions/weir",
    "share/doc/weir/README.md",
    "share/doc/weir/contrib/examples/kafka-protobuf-to-json/order.proto",
    "share/doc/weir/docs/connectors/kafka.md",
    "share/fish/vendor_completions.d/weir.fish",
    "share/man/man1/weir.1",
    "share/weir/templates/format/plugin.c",
    "share/zsh/site-functions/_weir",
}


def plugin_files(checkout):
    manifests = list(checkout.glob("manifests/*.json"))
    libraries = {json.loads(path.read_text())["library"] for path in manifests}
    return libraries | {path.name for path in manifests}


def right_mode(path):
    is_program = path.is_file() and path.read_bytes().startswith(b"#!/") or path.match("bin/weir")
    return 0o755 if path.is_dir() or is_program else 0o644


@pytest.mark.parametrize("umask", [0o000, 0o077], ids=oct)
def test_all_is_staged_with_the_right_modes(tmp_path, umask):
    stage = tmp_path / """it's a "stage"; `true` *"""
    run(*make_command("install", f"DESTDIR={stage}"), umask=umask)
    prefix = stage / "usr/local"
    assert list(tmp_path.iterdir()) == [stage]
    assert paths_in(prefix) >= EXPECTED
    assert paths_in(prefix / "lib/weir") == plugin_files(ROOT)
    for path in [stage, *stage.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == right_mode(path), path
    unit = (prefix / "lib/systemd/system/weir.service").read_text()
    assert "\nExecStart=/usr/local/bin/weir run /etc/weir " in unit


@pytest.fixture(scope="module")
def odd_prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("odd") / "100% weir & co")


def test_systemd_finds_the_program_under_any_prefix(odd_prefix):
    unit = odd_prefix / "lib/systemd/system/weir.service"
    assert run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit) == ""


def test_the_installed_manuals_pages_find_each_other(odd_prefix):
    links = [
        page.parent / target
        for page in odd_prefix.glob("share/doc/weir/docs/**/*.md")
        for target in re.findall(r"\]\((?!http)([^)#]+\.(?:md|svg))", page.read_text())
    ]
    inside = [
        link for link in links if (odd_prefix / "share/doc/weir/docs") in link.resolve().parents
    ]
    assert len(inside) > 50
    assert [link for link in inside if not link.exists()] == []


def test_uninstalling_needs_no_build_and_removes_only_what_was_installed(weir):
    prefix = weir.folder / "my prefix"
    (prefix / "bin").mkdir(parents=True)
    weir.write(prefix / "share/man/man1/other.1", "another program's")
    before = paths_in(prefix)
    install(prefix)
    weir.install("probe", PROBE, folder=prefix / "lib/weir")
    weir.write(prefix / "share/weir/mine.sql", "SELECT 1")

    no_build = weir.folder / "no-build"
    said = run("make", "-C", ROOT, "uninstall", f"PREFIX={prefix}", f"BUILD={no_build}")
    plugin = {"lib", "lib/weir", "lib/weir/probe.json", "lib/weir/probe.so"}
    assert paths_in(prefix) == before | plugin | {"share/weir", "share/weir/mine.sql"}
    assert f"not part of this weir: {prefix}/lib/weir/probe.json" in said
    assert not no_build.exists()


def checkout_without(plugin, folder):
    """A later version's sources. The build still has the plugin, as after a `git pull`."""
    (folder / "manifests").mkdir(parents=True)
    for path in [*ROOT.glob("manifests/*"), *ROOT.iterdir()]:
        if path.name not in {"manifests", f"{plugin}.json"}:
            (folder / path.relative_to(ROOT)).symlink_to(path)
    return folder


def test_an_upgrade_removes_a_dropped_plugin_and_keeps_a_third_partys(weir):
    prefix = install(weir.folder / "prefix")
    weir.install("probe", PROBE, folder=prefix / "lib/weir")
    later = checkout_without("socket", weir.folder / "later")

    said = run(*make_command("install", f"PREFIX={prefix}", checkout=later))
    assert paths_in(prefix / "lib/weir") == plugin_files(later) | {"probe.json", "probe.so"}
    assert "no longer has: lib/weir/socket.so" in said
    assert re.findall(r"not part of this weir: .*/(.*)", said) == ["probe.json"]

    run(*make_command("uninstall", f"PREFIX={prefix}", checkout=later))
    assert paths_in(prefix) == {"lib", "lib/weir", "lib/weir/probe.json", "lib/weir/probe.so"}


def test_a_daemon_runs_on_while_it_is_installed_over(weir, monkeypatch):
    prefix = install(weir.folder / "prefix")
    use_program_in(prefix, monkeypatch)
    weir.write("conf/neighbour.sql", NEIGHBOUR)
    daemon = Daemon(weir)
    daemon.wait_for_status("neighbour", state="running")

    with (prefix / "lib/weir/datagen.so").open("rb") as mapped:
        install(prefix)
        assert os.fstat(mapped.fileno()).st_nlink == 0  # replaced, and not written into

    weir.write("conf/job.sql", saying("new"))
    daemon.wait_for_row("new")
    daemon.assert_neighbour_carried_on()
    daemon.stop()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["install", "PREFIX=~/.local"], "It must be an absolute path"),
        (["install", "PREFIX=/a-file/below"], "Use sudo, or a PREFIX of your own"),
        (["uninstall"], 'Give the PREFIX and DESTDIR that "make install" had'),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(weir, arguments, message):
    weir.write("stage/a-file", "")
    done = attempt(*make_command(*arguments, f"DESTDIR={weir.folder}/stage"))
    assert done.returncode != 0
    assert message in done.stdout
    assert paths_in(weir.folder) == {"stage", "stage/a-file"}


def test_installing_does_not_switch_to_another_librdkafka(weir):
    weir.write("other/include/librdkafka/rdkafka.h", "")
    settings = [f"PREFIX={weir.folder}/prefix", f"LIBRDKAFKA={weir.folder}/other"]
    done = attempt(*make_command("install", *settings))
    assert "was built with another LIBRDKAFKA" in done.stdout
    assert not (weir.folder / "prefix").exists()
