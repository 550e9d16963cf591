"""The Debian packages of the build under test. They go only into temporary folders."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import ROOT
from installing import install, make_command, paths_in, plain_build_only, run
from new_user import try_as_a_new_user

pytestmark = [
    pytest.mark.server,  # one test needs Kafka, and so all share one set of packages in every run
    plain_build_only,
    pytest.mark.skipif(bool(os.environ.get("LIBRDKAFKA")), reason="that library is in no package"),
]

NAMES = ["weir", "weir-plugins", "weir-sdk"]
NOBODY = 65534


class Package:
    def __init__(self, folder, name):
        [self.file] = folder.glob(f"{name}_*.deb")
        self.tree = folder / name
        run("dpkg-deb", "--extract", self.file, self.tree)

    def field(self, name):
        return run("dpkg-deb", "--field", self.file, name).strip()

    def first_choices(self):
        return {need.split()[0] for need in self.field("Depends").split(", ")}

    def libraries_named(self):
        """Those that its binaries link, and those that they open by name."""
        binaries = [*self.tree.glob("usr/bin/*"), *self.tree.glob("usr/lib/weir/*.so")]
        pattern = rb"\0(lib[\w+-]+\.so\.\d+)(?=\0)"
        return {
            name.decode() for path in binaries for name in re.findall(pattern, path.read_bytes())
        }

    def names_brought(self):
        """The names of the files in the packages that it depends on, as this machine has them."""
        others = [name for name in self.first_choices() if not re.match("weir|systemd", name)]
        return {os.path.basename(path) for path in run("dpkg-query", "-L", *others).splitlines()}


def link_image_sources(folder):
    """The Containerfile makes the packages too, from only these files."""
    admitted = (ROOT / "contrib/container/Containerfile.dockerignore").read_text()
    for name in re.findall(r"^!(.*)", admitted, re.MULTILINE):
        (folder / name).symlink_to(ROOT / name)
    return folder


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb") / "my packages"
    folder.mkdir()
    (folder / "weir_0.0.1_all.deb").write_text("an earlier version")
    maintainer = {"DEBFULLNAME": "A & B's", "DEBEMAIL": "ab@example.org"}
    sources = link_image_sources(tmp_path_factory.mktemp("sources"))
    command = make_command("deb-files", f"DEB_OUTPUT={folder}", checkout=sources)
    said = run(*command, env=maintainer, umask=0o077)
    assert "warning" not in said
    assert len(list(folder.iterdir())) == len(NAMES)
    return {name: Package(folder, name) for name in NAMES}


def test_the_program_depends_on_all_that_it_links_or_opens(packages):
    weir = packages["weir"]
    assert {"libjansson.so.4", "libmicrohttpd.so.12"} <= weir.libraries_named()
    assert weir.libraries_named() | {"zoneinfo"} <= weir.names_brought()
    assert f"weir-plugins (= {weir.field('Version')})" in weir.field("Depends")


def test_the_plugins_depend_on_all_that_they_link_open_or_run(packages):
    plugins = packages["weir-plugins"]
    assert {"librdkafka.so.1", "libcurl.so.4"} <= plugins.libraries_named()
    others = {"protoc", "zoneinfo", "update-ca-certificates"}
    assert plugins.libraries_named() | others <= plugins.names_brought()
    assert "libcurl4 (>= 7.85)" in plugins.field("Depends")


def test_the_sdk_depends_on_what_builds_a_plugin(packages):
    sdk = packages["weir-sdk"]
    assert {"gcc", "stdio.h", "make", "pkg-config"} <= sdk.names_brought()
    assert f"weir (= {sdk.field('Version')})" in sdk.field("Depends")


@pytest.mark.parametrize("name", NAMES)
def test_a_package_has_the_programs_version_and_roots_files(packages, name):
    package = packages[name]
    assert (
        package.field("Version") in run(packages["weir"].tree / "usr/bin/weir", "--version").split()
    )
    assert package.field("Maintainer") == "A & B's <ab@example.org>"
    for line in run("dpkg-deb", "--contents", package.file).splitlines():
        assert re.match(r"(.rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root ", line), line


def test_together_they_have_what_make_install_has(packages, tmp_path):
    def file_names(folder):
        return {name for name in paths_in(folder) if (folder / name).is_file()}

    installed = file_names(install(tmp_path))
    packaged = [name for package in packages.values() for name in file_names(package.tree / "usr")]
    assert len(packaged) == len(set(packaged))
    assert installed - set(packaged) == {
        "share/man/man1/weir.1",
        "share/weir/installed-files",
        "share/zsh/site-functions/_weir",
    }
    assert set(packaged) - installed == {
        "share/man/man1/weir.1.gz",
        "share/zsh/vendor-completions/_weir",
        *(f"share/doc/{name}/changelog.gz" for name in NAMES),
    }


def test_a_new_user_gets_from_the_packages_to_a_format_of_their_own(
    packages, weir, kafka, monkeypatch
):
    root = weir.folder / "root"
    for package in packages.values():
        run("dpkg-deb", "--extract", package.file, root)
    try_as_a_new_user(root / "usr", weir, kafka, monkeypatch)


class Machine:
    """A folder that dpkg takes for the root. Its scripts run outside it, so never as root."""

    def __init__(self, folder, packages):
        self.root = folder / "root"
        self._user = (
            {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
        )
        self._files = [shutil.copy(package.file, folder) for package in packages]
        self._log = folder / "dpkg.log"
        if self._user:
            os.chown(folder, NOBODY, NOBODY)
        self.run("mkdir", "-p", self.root / "var/lib/dpkg", self.root / "var/lib/weir")

    def run(self, *command):
        return run(*command, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, cwd="/", **self._user)

    def dpkg(self, *arguments):
        force = "--force-not-root,script-chrootless,depends"
        return self.run("dpkg", f"--root={self.root}", f"--log={self._log}", force, *arguments)

    def install(self):
        self.dpkg("--install", *self._files)

    def enabling_link(self):
        return self.root / "etc/systemd/system/multi-user.target.wants/weir.service"


@pytest.fixture
def machine(packages):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # only its owner can reach tmp_path
        machine = Machine(Path(folder), packages.values())
        machine.install()
        yield machine


def test_installing_makes_the_user_and_enables_the_service(machine):
    assert re.match(r"weir:x:\d+:\d+:.*:/var/lib/weir:", (machine.root / "etc/passwd").read_text())
    assert (machine.root / "etc/weir").is_dir()
    assert machine.enabling_link().is_symlink()

    machine.dpkg("--purge", *NAMES)
    assert [path for path in paths_in(machine.root) if "weir" in path] == []


def test_an_upgrade_leaves_a_disabled_service_disabled(machine):
    machine.enabling_link().unlink()
    machine.install()
    assert not machine.enabling_link().is_symlink()


def test_jobs_state_and_others_plugins_outlast_upgrade_removal_and_purge(machine):
    users = ["etc/weir/job.sql", "var/lib/weir/job.state", "usr/lib/weir/mine.so"]
    machine.run("touch", *(machine.root / name for name in users))
    machine.install()
    machine.dpkg("--remove", *NAMES)
    assert not (machine.root / "usr/bin/weir").exists()
    said = machine.dpkg("--purge", "weir")
    assert paths_in(machine.root) >= set(users)
    assert f"Keeping {machine.root}/var/lib/weir" in said
    assert not machine.enabling_link().is_symlink()
