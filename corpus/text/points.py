"""Text as an array of code points, on which NumPy works far faster than a loop would."""

from codecs import utf_32_le_decode, utf_32_le_encode

import numpy as np
from numpy.typing import NDArray


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], dtype=np.uint32)


def text_of(points: NDArray[np.uint32]) -> str:
    return utf_32_le_decode(points.data)[0]


def distinct(values: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Like `np.unique`, at a fraction of its cost on arrays as short as a text."""
    ordered = np.sort(values)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))
