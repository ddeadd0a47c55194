"""`gpulab update`: `git pull` for a clone whose notebooks were run, which git itself would refuse to touch."""

import shutil
import subprocess

from gpulab.course import course_root
from gpulab.distribution import bundle, layout
from gpulab.distribution.merging import Change, merge, released
from gpulab.errors import GpulabError


def update() -> list[Change]:
    """Update the course from the branch that it follows, or from the installed package if `init` laid it out."""
    root = course_root()
    if layout.is_laid_out(root) or not (root / ".git").exists():
        return layout.init(root)
    if not shutil.which("git"):
        raise GpulabError("git was not found. Run `sudo apt install git`.")

    def git(*words: str, failure: str = "") -> bytes:
        # Not through run_child: a fetch may ask for a password.
        done = subprocess.run(["git", *words], cwd=root, capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise GpulabError(f"{failure or f'git {words[0]} failed.'}\n{said}".strip())
        return done.stdout

    git("rev-parse", "--git-dir", failure=f"git cannot use {root}.")
    unfollowed = "This clone is not on a branch that follows another. Try `git switch main`."
    git("rev-parse", "@{upstream}", failure=unfollowed)
    git("fetch", failure="The course could not be fetched. Nothing was changed.")
    latest = git("rev-parse", "@{upstream}").decode().strip()
    if not git("rev-list", f"HEAD..{latest}"):
        return []
    own_work = "Nothing was changed. Commit your work, and merge with `git pull --no-rebase`."
    git("merge-base", "--is-ancestor", "HEAD", latest, failure=f"This clone has commits of its own. {own_work}")
    git("diff", "--cached", "--quiet", failure=f"This clone has changes that were staged with `git add`. {own_work}")

    old, new = (bundle.unpack(git("archive", "--format=zip", "-0", commit)) for commit in ("HEAD", latest))
    changes = merge(root, {name: released(name, file.content) for name, file in old.items()}, new)
    git("reset", "--mixed", "--quiet", latest)  # moves the branch, and touches no file
    return changes
