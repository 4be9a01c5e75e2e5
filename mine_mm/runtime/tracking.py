"""Following detections from frame to frame, after ByteTrack (Zhang et al., 2022), with its published limits.

It differs in three ways, all for cameras that are judged only a few times a second. The filter steps by the time that
has passed. A small, quick thing does not overlap its last box at such a rate, so leftovers are matched by distance.
And motion alone cannot tell apart two people who meet, so their colours count too.
"""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from .results import Detections

WEAKEST = 0.1  # a detection under the threshold continues a track down to this score, and starts none
SURE_IOU, WEAK_IOU, NEW_IOU = 0.2, 0.5, 0.3
MOST_MISSED, LONGEST_UNSEEN = 30, 15.0  # frames, and seconds
MISSED_NEARBY = 5  # frames, after which a track is matched by distance only if its colours agree
NOISE_RATE = 30  # the two noises below are shares of a box's side, for each frame at this rate
POSITION_NOISE, VELOCITY_NOISE = 1 / 20, 1 / 160
FASTEST = 15  # its own sizes a second: a runner's head, or a lump on a belt
STRIPES = 4  # of a box, from top to bottom, each with its mean colour
COLOUR_SCALE = 25  # the mean difference, in levels, that divides a match's worth by e
COLOUR_MEMORY = 10  # frames

_TRACK = np.dtype(
    [(name, int) for name in ('id', 'label', 'hits', 'missed')]
    + [('seen', float), ('colours', float, 3 * STRIPES)]
    + [(name, float, 4) for name in ('place', 'speed', 'place_variance', 'covariance', 'speed_variance')]
)  # a Kalman filter of constant velocity for each of the centre's x and y, the width and the height


def _ious(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of boxes as centres and sides."""
    low = np.maximum((first[:, :2] - first[:, 2:] / 2)[:, None], second[:, :2] - second[:, 2:] / 2)
    high = np.minimum((first[:, :2] + first[:, 2:] / 2)[:, None], second[:, :2] + second[:, 2:] / 2)
    shared = np.maximum(high - low, 0).prod(2)
    return shared / (first[:, 2:].prod(1)[:, None] + second[:, 2:].prod(1) - shared)  # (first, second)


def _colours(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """From a grid of pixels in each box's middle, where there is least background."""
    x = places[:, :1] + places[:, 2:3] * np.linspace(-0.2, 0.2, 5)
    y = places[:, 1:2] + places[:, 3:4] * np.linspace(-0.4, 0.4, 4 * STRIPES)
    x, y = x.astype(int).clip(0, image.shape[1] - 1), y.astype(int).clip(0, image.shape[0] - 1)
    return image[y[:, :, None], x[:, None]].reshape(-1, STRIPES, 4 * 5, 3).mean(2).reshape(-1, 3 * STRIPES)


def _sides(places: np.ndarray) -> np.ndarray:
    return places[:, [2, 3, 2, 3]]


class Tracker:
    """Call it on each frame's detections, down to `floor`. A track keeps its class.

    `new_ids` are the tracks that the last frame began. Such a track ends unless the next frame has it too.
    """

    def __init__(self, threshold: float, ids: Iterator[int] | None = None) -> None:
        self.threshold, self.floor = threshold, min(threshold, WEAKEST)
        self.new_ids: list[int] = []
        self._ids = ids or itertools.count(1)
        self._tracks = np.zeros(0, _TRACK)
        self._seconds = 0.0
        self._shape: tuple[int, ...] = ()

    def __call__(self, found: Detections, seconds: float) -> Detections:
        """The detections with their `ids`, less the weak ones that continue no track."""
        step, self._seconds = seconds - self._seconds, seconds
        is_same_scene, self._shape = step >= 0 and found.image.shape == self._shape, found.image.shape
        tracks = self._tracks[is_same_scene & (seconds - self._tracks['seen'] <= LONGEST_UNSEEN)]
        self._predict(tracks, step)
        corners = found.boxes.astype(float)
        places = np.hstack([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]])
        is_sure, colours = found.scores >= self.threshold, _colours(found.image, places)
        resemblance = np.exp(-abs(tracks['colours'][:, None] - colours).mean(2) / COLOUR_SCALE)
        rows = self._match(tracks, places, found.labels, is_sure, resemblance, step)
        is_matched = rows >= 0
        tracks['missed'] += 1
        tracks[rows[is_matched]] = self._corrected(tracks[rows[is_matched]], places[is_matched], colours[is_matched])
        is_new = is_sure & ~is_matched
        new = self._started(places[is_new], found.labels[is_new])
        new['colours'] = colours[is_new]
        ids = np.zeros(len(found), int)
        ids[is_matched], ids[is_new] = tracks['id'][rows[is_matched]], new['id']
        tracks = tracks[tracks['missed'] <= np.where(tracks['hits'] > 1, MOST_MISSED, 0)]
        self._tracks, self.new_ids = np.concatenate([tracks, new]) if len(new) else tracks, new['id'].tolist()
        return dataclasses.replace(found, ids=ids).only(is_matched | is_new)

    @staticmethod
    def _predict(tracks: np.ndarray, step: float) -> None:
        frames, squares = step * NOISE_RATE, _sides(tracks['place']) ** 2
        drift = frames * (NOISE_RATE * VELOCITY_NOISE) ** 2 * squares  # of the speed, over the step
        tracks['speed'][tracks['missed'] > 0, 2:] = 0
        tracks['place'] += step * tracks['speed']
        np.maximum(tracks['place'][:, 2:], 1, out=tracks['place'][:, 2:])
        tracks['place_variance'] += (
            step * (2 * tracks['covariance'] + step * (tracks['speed_variance'] + drift / 3))
            + frames * POSITION_NOISE**2 * squares
        )
        tracks['covariance'] += step * (tracks['speed_variance'] + drift / 2)
        tracks['speed_variance'] += drift

    def _corrected(self, tracks: np.ndarray, places: np.ndarray, colours: np.ndarray) -> np.ndarray:
        """A centre that lies half a side from where it was expected has changed its speed, and that is taken up."""
        surprise = places - tracks['place']
        swerve = np.maximum(surprise[:, :2] ** 2 - (places[:, 2:] / 2) ** 2, 0)
        since = np.maximum(self._seconds - tracks['seen'], 1 / NOISE_RATE)[:, None]
        for name, power in (('place_variance', 0), ('covariance', 1), ('speed_variance', 2)):
            tracks[name][:, :2] += swerve / since**power
        total = tracks['place_variance'] + (POSITION_NOISE * _sides(places)) ** 2
        place_gain, speed_gain = tracks['place_variance'] / total, tracks['covariance'] / total
        tracks['place'] += place_gain * surprise
        tracks['speed'] += speed_gain * surprise
        tracks['speed_variance'] -= speed_gain * tracks['covariance']
        tracks['covariance'] *= 1 - place_gain
        tracks['place_variance'] *= 1 - place_gain
        tracks['hits'] += 1
        tracks['colours'] += (colours - tracks['colours']) / np.minimum(tracks['hits'], COLOUR_MEMORY)[:, None]
        tracks['missed'], tracks['seen'] = 0, self._seconds
        return tracks

    def _started(self, places: np.ndarray, labels: np.ndarray) -> np.ndarray:
        tracks = np.zeros(len(places), _TRACK)
        if len(places):
            tracks['id'] = list(itertools.islice(self._ids, len(places)))
            tracks['label'], tracks['hits'], tracks['seen'], tracks['place'] = labels, 1, self._seconds, places
            tracks['place_variance'] = (2 * POSITION_NOISE * _sides(places)) ** 2
            tracks['speed_variance'] = (10 * NOISE_RATE * VELOCITY_NOISE * _sides(places)) ** 2
        return tracks

    @staticmethod
    def _match(
        tracks: np.ndarray,
        places: np.ndarray,
        labels: np.ndarray,
        is_sure: np.ndarray,
        resemblance: np.ndarray,
        step: float,
    ) -> np.ndarray:
        """Each detection's row in `tracks`, or -1."""
        rows, is_open = np.full(len(places), -1), tracks['label'][:, None] == labels  # (tracks, detections)

        def assign(is_allowed: np.ndarray, likeness: np.ndarray) -> None:
            if (is_allowed := is_allowed & is_open).any():
                left, right = linear_sum_assignment(likeness * resemblance * is_allowed, maximize=True)
                left, right = left[is_pair := is_allowed[left, right]], right[is_pair]
                rows[right], is_open[left], is_open[:, right] = left, False, False

        ious = _ious(tracks['place'], places)
        is_known, is_current = tracks['hits'][:, None] > 1, tracks['missed'][:, None] == 0
        assign(is_known & is_sure & (ious >= SURE_IOU), ious)
        assign(is_known & is_current & ~is_sure & (ious >= WEAK_IOU), ious)
        assign(~is_known & is_sure & (ious >= NEW_IOU), ious)
        if (is_open & is_sure).any():
            size, missed = np.sqrt(tracks['place'][:, 2:].prod(1, keepdims=True)), tracks['missed'][:, None]
            turning = size + 2 * step * np.linalg.norm(tracks['speed'][:, :2], axis=1, keepdims=True)
            reach = np.where(is_known, turning, size * (1 + FASTEST * step))
            distance = np.linalg.norm(tracks['place'][:, None, :2] - places[:, :2], axis=2)
            is_alike = (np.abs(np.log(tracks['place'][:, None, 2:] / places[:, 2:])) < np.log(1.5)).all(2)
            assign(is_sure & (missed <= MISSED_NEARBY) & is_alike & (distance < reach), 1 - distance / reach)
            reach = size * (1 + step * missed)  # one who was hidden may have strayed by their own size each second
            assign(is_sure & is_known & (resemblance > 0.5) & (distance < reach), 1 - distance / reach)
        return rows
