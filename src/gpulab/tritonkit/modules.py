"""Loads a file of Triton kernels."""

import linecache
import sys
from pathlib import Path
from types import ModuleType

from gpulab.tritonkit.launching import install
from gpulab.tritonkit.sources import with_imports


def load(file: str | Path, name: str | None = None) -> ModuleType:
    """Run the file afresh, with the files beside it that it imports: each may ask which GPU it is for."""
    install()
    source = Path(file).expanduser().resolve()
    texts = with_imports(source)
    neighbours = [path.stem for path in texts if path != source]
    hidden = {stem: sys.modules.pop(stem) for stem in neighbours if stem in sys.modules}
    module = ModuleType(name or source.stem)
    module.__file__ = str(source)
    # Triton reads a kernel's text back through linecache, which knows fewer encodings than read_text.
    linecache.cache[str(source)] = len(texts[source]), None, f"{texts[source]}\n".splitlines(True), str(source)
    sys.path.insert(0, str(source.parent))
    try:
        exec(compile(texts[source], source, "exec", dont_inherit=True), vars(module))
    finally:
        sys.path.remove(str(source.parent))
        for stem in neighbours:
            sys.modules.pop(stem, None)
        sys.modules.update(hidden)
    return module
