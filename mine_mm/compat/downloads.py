"""torch hub's cache knows a download by its file name alone, so two addresses that end in best.pth share one file."""

import hashlib
from pathlib import Path
from urllib.parse import urlparse

import torch

from mine_mm.errors import UserError


def is_web_address(name: str | Path) -> bool:
    return str(name).startswith(('http://', 'https://'))


def downloaded(url: str, cache: str | None = None, *, progress: bool = True) -> Path:
    """The file that someone has put in the cache under torch's name, or else this address's own download."""
    by_name = Path(cache or Path(torch.hub.get_dir(), 'checkpoints'), Path(urlparse(url).path).name)
    if by_name.is_file():
        return by_name
    own = by_name.parent / hashlib.sha256(url.encode()).hexdigest()[:16] / by_name.name
    if not own.exists():
        own.parent.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(url, str(own), progress=progress)
        except OSError as error:
            raise UserError(f'Cannot download {url}: {error}. Fetch it elsewhere and save it as {by_name}.') from error
    return own
