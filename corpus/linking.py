"""Average linkage: join the two most alike groups, until none are alike enough."""

import numpy as np
from numpy.typing import NDArray

Likeness = NDArray[np.float32]

_LARGEST_FAVOURED_SIZE = 20


def linked(likeness: Likeness, least: float, favour: float = 0.0) -> NDArray[np.intp]:
    """A group number from 0 for each row of a symmetric matrix, which is used up as scratch space.

    The mean likeness of two groups is multiplied by their sizes to the power of `favour`. The
    limit on that keeps a large group from swallowing all around it.
    """
    count = len(likeness)
    sums, groups = likeness, np.arange(count)
    np.fill_diagonal(sums, -np.inf)
    sizes, scales = np.ones(count), np.ones(count, dtype=np.float32)
    partners, best = sums.argmax(axis=1), sums.max(axis=1)
    while best[kept := best.argmax()] >= least:
        gone = partners[kept]
        sums[kept] += sums[gone]
        sums[:, kept] = sums[kept]
        sums[:, gone] = best[gone] = -np.inf
        groups[groups == gone] = kept
        sizes[kept] += sizes[gone]
        scales[kept] = min(sizes[kept], _LARGEST_FAVOURED_SIZE) ** favour / sizes[kept]
        sums[gone] = -np.inf
        # Any other row's best pair is either unchanged, or found in the joined group's own row.
        for row in np.flatnonzero(((partners == kept) | (partners == gone)) & (best >= least)):
            means = sums[row] * scales
            partners[row] = means.argmax()
            best[row] = means[partners[row]] * scales[row]
    return np.unique(groups, return_inverse=True)[1]
