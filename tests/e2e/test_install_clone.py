"""From `git clone` to a running job. This builds weir anew, so as cheaply as it can."""

import os
import shutil

from harness import BUILD, ROOT
from installing import plain_build_only, run
from new_user import try_as_a_new_user

pytestmark = plain_build_only


def publish(repository):
    """Commits the sources as they are now to a new repository, and returns its URL."""
    run("git", "init", "--bare", repository)
    not_sources = [path for path in [ROOT / ".deps", BUILD] if ROOT in path.parents]
    excluded = "".join(f"/{path.relative_to(ROOT)}\n" for path in not_sources)
    (repository / "info/exclude").write_text(excluded)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--message=All", cwd=ROOT)
    return repository.as_uri()


def times_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_new_user_gets_from_a_clone_to_a_format_of_their_own(weir, kafka, monkeypatch):
    clone, prefix = weir.folder / "clone", weir.folder / "my prefix"
    run("git", "clone", publish(weir.folder / "weir.git"), clone)
    run("make", f"-j{len(os.sched_getaffinity(0))}", "CFLAGS=-O0", cwd=clone)

    built = times_in(clone)
    run("make", "install", f"PREFIX={prefix}", cwd=clone)
    assert times_in(clone) == built  # so "sudo make install" leaves nothing of root's there

    shutil.rmtree(clone)
    try_as_a_new_user(prefix, weir, kafka, monkeypatch)
