"""Runs make and an installed weir as a user would, whatever make has started the tests."""

import os
import shutil
import subprocess

import harness
import pytest
from harness import BUILD, PROGRAM, ROOT

# An outer make exports its flags and variables, such as BUILD, PREFIX and SANITIZE.
USERS_ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C"}

plain_build_only = pytest.mark.skipif(
    b"__asan_init" in PROGRAM.read_bytes(), reason="a sanitized build is not for installing"
)


def attempt(*command, env=None, **options):
    """The finished process, with all that it printed in stdout."""
    return subprocess.run(
        command,
        env=USERS_ENVIRONMENT | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def run(*command, **options):
    """All that a command printed, which must succeed."""
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def make_command(*arguments, checkout=ROOT):
    """A make that takes the build under test as it is, since other tests are using it."""
    settings = [f"BUILD={BUILD}", f"LIBRDKAFKA={os.environ.get('LIBRDKAFKA', '')}"]
    return ["make", "-s", "-C", checkout, "--old-file=all", *settings, *arguments]


def install(prefix):
    run(*make_command("install", f"PREFIX={prefix}"))
    return prefix


def use_program_in(prefix, monkeypatch):
    """Has the `weir` fixture and the daemon rig run the installed program."""
    monkeypatch.setattr(harness, "PROGRAM", prefix / "bin/weir")


def scaffold_format(folder, name):
    """Has weir write a format in the folder, and builds it untouched. Returns its own folder."""
    run(harness.PROGRAM, "new-plugin", "format", name, cwd=folder)
    run("make", cwd=folder / name)
    return folder / name


def deploy(plugin, jobs):
    """Copies a plugin's library and manifest from its folder to a config directory."""
    (jobs / "plugins").mkdir(mode=0o755, parents=True)
    for suffix in ["so", "json"]:
        shutil.copy(plugin / f"{plugin.name}.{suffix}", jobs / "plugins")


def paths_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}
