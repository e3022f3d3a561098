"""Cover-song search: finds other versions of a song among a million tracks.

>>> catalog = coverseek.Catalog("library", create=True)
>>> catalog.add_files("music")
>>> coverseek.Searcher(catalog).search("song.mp3").matches[0]
"""

import copyreg
from operator import attrgetter

try:
    from ._core import *  # noqa: F403
    from ._core import Catalog, version
except ImportError as error:
    if "cannot open shared object file" not in str(error):
        raise
    raise ImportError(
        f"coverseek lacks a system library ({error}). A wheel needs the system packages that it "
        "was built with, which docs/install.md lists."
    ) from None

__version__ = version()

# As with Python's own, functions pickle by name and methods with their object, so that a process
# pool takes `searcher.search` or `partial(coverseek.scan, catalog)`.
copyreg.pickle(type(version), attrgetter("__qualname__"))
copyreg.pickle(type(Catalog.ids), attrgetter("__qualname__"))
copyreg.pickle(
    type(Catalog.ids.__get__(object())),
    lambda method: (getattr, (method.__self__, method.__name__)),
)
