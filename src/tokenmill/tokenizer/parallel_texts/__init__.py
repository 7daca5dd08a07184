"""One model-written paragraph in ten languages: the default of `evaluate.parallel`.

It is a package of its own, so that the texts are part of the code hash of evaluation only.
"""

from pathlib import Path

PARALLEL_TEXTS = Path(__file__).parent
