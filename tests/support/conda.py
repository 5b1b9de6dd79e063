"""Programs from conda-forge."""

import shutil
from pathlib import Path

from tests.support.cache import cached
from tests.support.process import CommandError, check


def conda_prefix(name: str, package: str, otherwise: str) -> Path:
    """Installs a package into the cache's folder `name`. `otherwise` tells a user without conda what to do."""

    def install(folder: Path) -> None:
        conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if not conda:
            raise CommandError(f"{otherwise}, or install micromamba to have it fetched")
        channel = ["--override-channels", "--channel", "conda-forge"]
        check([conda, "create", "--yes", "--prefix", folder / "env", *channel, package])

    return cached(name, install) / "env"
