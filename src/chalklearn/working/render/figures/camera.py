"""Three dimensions seen on paper: a plane within the unit cube, and the angle to look from."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

Places = NDArray[np.float64]

CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))
EDGES = [(a, b) for a, b in product(CORNERS, repeat=2) if (b - a).sum() == abs(b - a).sum() == 1]
# In degrees. Seen from nearly along an axis, that axis would have no room for its labels.
AZIMUTHS = [quarter + turn for quarter in (-90, 0, 90, 180) for turn in range(25, 66, 5)]
ELEVATIONS = range(6, 31, 2)
USUAL = (-55, 18)
TILT = 0.2  # the sine of the angle at which a plane is seen best: thin, but still a surface
FEW = 30


class Cut(NamedTuple):
    """A plane in the cube: its normal, of length 1, and the corners of its outline, in order."""

    normal: Places
    outline: Places


class Camera(NamedTuple):
    """Unit vectors: to the right of the paper, up it, and towards the reader."""

    right: Places
    up: Places
    out: Places

    @classmethod
    def at(cls, azimuth: float, elevation: float) -> "Camera":
        turn, rise = np.radians([azimuth, elevation])
        out = np.array([np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)])
        right = np.array([-np.sin(turn), np.cos(turn), 0.0])
        return cls(right, np.cross(out, right), out)

    def flat(self, places: Places) -> Places:
        """(…, 3) to (…, 2), with the middle of the cube at the origin."""
        return (places - 0.5) @ np.column_stack([self.right, self.up])

    def behind(self, cut: Cut, places: Places) -> NDArray[np.bool_]:
        return (places - cut.outline[0]) @ cut.normal * (self.out @ cut.normal) < 0


def cut_cube(normal: Places, offset: float) -> Cut | None:
    """None if normal · place + offset = 0 misses the cube."""
    found = []
    for start, end in EDGES:
        first, second = start @ normal + offset, end @ normal + offset
        if first != second and min(first, second) <= 0 <= max(first, second):
            found.append(start + (end - start) * first / (first - second))
    corners = np.unique(np.round(found, 9), axis=0)
    if len(corners) < 3:
        return None
    normal = normal / abs(normal).max()
    normal, spokes = normal / np.linalg.norm(normal), corners - corners.mean(axis=0)
    angles = np.arctan2(spokes @ np.cross(normal, spokes[0]), spokes @ spokes[0])
    return Cut(normal, corners[np.argsort(angles)])


def best_camera(places: Places, cuts: Sequence[Cut]) -> Camera:
    """One that sees each plane nearly edge on, with the points clear of it and of each other."""
    few = np.unique(places, axis=0)
    few = few if 1 < len(few) <= FEW else few[:0]

    def fault(angles: tuple[int, int]) -> float:
        camera = Camera.at(*angles)
        total = float(abs(np.subtract(angles, USUAL)).sum()) / 2000
        total += 0.15 * (not -90 < angles[0] < 0)  # from elsewhere, x or y runs backwards
        if len(few):
            total += max(0.15 - pdist(camera.flat(few)).min(), 0) * 3
        for cut in cuts:
            outline = camera.flat(cut.outline)
            # A little larger than the plane, since a point has a size.
            hidden = [
                Path(outline).contains_points(camera.flat(places), radius=r) for r in (-0.05, 0.05)
            ]
            share = np.logical_or(*hidden).sum() / max(len(places), 1)
            total += abs(abs(camera.out @ cut.normal) - TILT) + 2 * share
        return total

    return Camera.at(*min(product(AZIMUTHS, ELEVATIONS), key=fault))
