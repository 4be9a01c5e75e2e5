"""Fusing a window of frames into one picture in which what moves stands out.

`sum` is equations 2 to 6 of "A Fusion of Entropy-Enhanced Image Processing and Improved YOLOv8 for Smoke Recognition in
Mine Fires". A single window and a stream go through the same `RollingWindow`, and so give the same bytes.
"""

import bisect
import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from mine_mm.errors import UserError
from mine_mm.imaging.motion import Spread, grey, motion_channels, relative_motion_channels, without_exposure

METHODS = ('sum', 'motion', 'relative_motion', 'frame_difference', 'background_subtraction', 'none')
MAX_SPACING = 100  # frames; a stream holds this many for each member of a window
STRIP_BYTES = 3 << 19  # a thread's share of work, small enough to stay in the processor's cache


@dataclasses.dataclass(frozen=True)
class Fusion:
    """How frames are fused.

    Args:
        method: One of `METHODS`. `none` gives the middle frame.
        num_frames: The paper's M, 5 or 7.
        spacing: Frames from one member of a window to the next.
        seconds: The same in seconds. It outranks `spacing` wherever the frames' times are known.
        signed: Whether the differences in `sum` keep their sign.
        noise_floor: The sensor's noise, as a deviation in grey levels. Differences are then taken between frames
            smoothed over 3x3 pixels, and those that do not exceed it count as none.
        max_side: Larger frames are fused at this size, and the result enlarged. Change then looks alike on any camera.
    """

    method: str = 'sum'
    num_frames: int = 5
    spacing: int = 1
    seconds: float | None = None
    signed: bool = False
    noise_floor: float = 0
    max_side: int | None = None

    def __post_init__(self) -> None:
        number = int | float
        for name, is_valid, wanted in (
            ('method', self.method in METHODS, f'one of {", ".join(METHODS)}'),
            ('num_frames', isinstance(self.num_frames, int) and self.num_frames in (5, 7), '5 or 7'),
            ('spacing', isinstance(self.spacing, int) and 1 <= self.spacing <= MAX_SPACING, f'1 to {MAX_SPACING}'),
            (
                'seconds',
                self.seconds is None or (isinstance(self.seconds, number) and 0 < self.seconds < 1e6),
                'over 0',
            ),
            ('signed', self.signed in (False, self.method == 'sum'), 'False, unless the method is sum'),
            ('noise_floor', isinstance(self.noise_floor, number) and 0 <= self.noise_floor < 255, '0 to 254'),
            (
                'max_side',
                self.max_side is None or (isinstance(self.max_side, int) and self.max_side >= 32),
                '32 or more',
            ),
        ):
            if not is_valid:
                raise UserError(f"The fusion's {name} is {getattr(self, name)!r}. Make it {wanted}.")

    @classmethod
    def from_setting(cls, setting: Mapping[str, Any]) -> Fusion:
        known = [field.name for field in dataclasses.fields(cls)]
        if unknown := set(setting) - {'type', *known}:
            raise UserError(f'A fusion has no setting {min(unknown)}. It takes {", ".join(known)}.')
        return cls(**{key: setting[key] for key in known if key in setting})

    def to_setting(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @property
    def recipe(self) -> Fusion:
        """What decides a fused picture's look, whatever the frame rate."""
        return dataclasses.replace(self, spacing=1, seconds=None)

    def spacing_at(self, interval: float | None) -> int:
        """The spacing among frames that are `interval` seconds apart."""
        if not (self.seconds and interval):
            return self.spacing
        if (spacing := max(round(self.seconds / interval), 1)) > MAX_SPACING:
            raise UserError(
                f'The fusion takes frames {self.seconds:g} s apart, and these are {interval:g} s apart: over the limit '
                f'of {MAX_SPACING} to 1. Cut fewer frames, with `mine-mm frames --every {self.seconds:g}`.'
            )
        return spacing

    def step_at(self, interval: float | None) -> float:
        """From one member of a window to the next: in seconds, or without an `interval` in frames."""
        if self.seconds and interval and interval > self.seconds:
            return self.seconds
        return self.spacing_at(interval) * (interval or 1)

    def window_of(self, position: int, times: Sequence[float], step: float) -> list[int]:
        """The members of a frame's window, in an unbroken run of frames at these `times`.

        Each is the frame nearest to a `step` beyond the last, and is another frame unless the run ends there.
        """
        members = deque([position])
        for _ in range(self.num_frames // 2):
            members.appendleft(_neighbour(times, members[0], -step))
            members.append(_neighbour(times, members[-1], step))
        return list(members)

    def fuse(self, frames: Sequence[np.ndarray]) -> np.ndarray:
        """One picture from `num_frames` BGR uint8 frames of one size."""
        if len(frames) != self.num_frames:
            raise UserError(f'The fusion takes {self.num_frames} frames, and got {len(frames)}.')
        window = RollingWindow(self)
        for frame in frames:
            window.push(frame)
        return window.fused()

    def stream(self, frames: Iterable[np.ndarray], spacing: int | None = None) -> Iterator[np.ndarray]:
        """A picture for each frame of an unbroken run, in constant memory."""
        timed = ((frame, number) for number, frame in enumerate(frames))
        return (window.fused() for window in self.windows(timed, spacing or self.spacing))

    def windows(self, frames: Iterable[tuple[np.ndarray, float]], step: float) -> Iterator[RollingWindow]:
        """The window of each frame of an unbroken run, given with its time. It is valid until the next is asked for."""
        with ThreadPoolExecutor(max(cv2.getNumThreads(), 1)) as threads:
            rolling: dict[tuple[int, ...], RollingWindow] = {}  # by the members that it could pass on
            for numbers, members in self._members(frames, step):
                if window := rolling.pop(numbers[:-1], None):
                    members = members[-1:]
                window = window or RollingWindow(self, threads.map)
                for member in members:
                    window.add(member)
                rolling = {key: each for key, each in rolling.items() if key[0] >= numbers[0]} | {numbers[1:]: window}
                yield window

    def _members(
        self, frames: Iterable[tuple[np.ndarray, float]], step: float
    ) -> Iterator[tuple[tuple[int, ...], list[Member]]]:
        """The numbers and members of each window, as soon as no later frame could be one of them."""
        source, has_ended = iter(frames), False
        held: list[Member] = []
        times: list[float] = []
        position = dropped = 0
        while position < len(held) or not has_ended:
            if position < len(held):
                window = self.window_of(position, times, step)
                before, last = window[-2:]
                if has_ended or times[-1] >= times[before] + step or last - before == MAX_SPACING:
                    yield tuple(dropped + i for i in window), [held[i] for i in window]
                    del held[: window[0]], times[: window[0]]
                    position, dropped = position + 1 - window[0], dropped + window[0]
                    continue
            if timed := next(source, None):
                held.append(self.member(timed[0]))
                times.append(timed[1])
            has_ended = not timed

    def member(self, frame: np.ndarray) -> Member:
        if frame.dtype != np.uint8 or frame.shape[2:] != (3,):
            raise UserError(f'A frame is {frame.dtype} of shape {frame.shape}. Give BGR uint8, height x width x 3.')
        is_motion = self.method.endswith('motion')
        reduced = grey(frame) if is_motion else frame
        if (scale := (self.max_side or np.inf) / max(frame.shape[:2])) < 1:
            size = [max(round(side * scale), 1) for side in frame.shape[1::-1]]
            reduced = cv2.resize(reduced, size, interpolation=cv2.INTER_AREA)
        signal = cv2.blur(reduced, (3, 3)) if self.noise_floor else reduced
        if is_motion:
            signal = without_exposure(signal)
        return Member(frame, reduced, signal.astype(np.int16) if self.signed else signal)


class Member(NamedTuple):
    """A frame, the same as it is fused (smaller, and for motion grey), and what is differenced of that."""

    frame: np.ndarray
    reduced: np.ndarray
    signal: np.ndarray


def _neighbour(times: Sequence[float], position: int, step: float) -> int:
    """The other frame that is nearest to a `step` from this one, on that side. Without one, this one."""
    low, high = (position + 1, position + MAX_SPACING) if step > 0 else (position - MAX_SPACING, position - 1)
    low, high, wanted = max(low, 0), min(high, len(times) - 1), times[position] + step
    if low > high:
        return position
    after = bisect.bisect_left(times, wanted, low, high)
    return min(max(after - 1, low), after, key=lambda i: round(abs(times[i] - wanted), 4))  # a tie stays one


class RollingWindow:
    """The latest frames, and the sums of their differences. A new frame costs `num_frames - 1` differences.

    It keeps the arrays that it is given, so the caller must not write to them. `spread` maps work over strips.
    """

    def __init__(self, fusion: Fusion, spread: Spread = map) -> None:
        self.fusion = fusion
        self._spread = spread
        self.frames: deque[np.ndarray] = deque(maxlen=fusion.num_frames)
        self._reduced: deque[np.ndarray] = deque(maxlen=fusion.num_frames)
        self._signals: deque[np.ndarray] = deque(maxlen=fusion.num_frames)
        self._sums: list[np.ndarray] = []  # [k] is over all pairs among the latest k + 2 frames

    @property
    def middle(self) -> np.ndarray:
        return self.frames[self.fusion.num_frames // 2]

    def push(self, frame: np.ndarray) -> None:
        self.add(self.fusion.member(frame))

    def add(self, member: Member) -> None:
        frame = member.frame
        if self.frames and frame.shape != self.frames[-1].shape:
            sizes = ' and '.join(f'{each.shape[1]}x{each.shape[0]}' for each in (self.frames[-1], frame))
            raise UserError(f'Frames of mixed sizes, {sizes}, cannot be fused. Keep each size in a folder of its own.')
        self.frames.append(frame)
        self._reduced.append(member.reduced)
        self._signals.append(member.signal)
        if self.fusion.method in ('sum', 'motion', 'relative_motion') and len(self.frames) > 1:
            self._add_pairs()

    def fused(self) -> np.ndarray:
        """The picture of a full window, at the frames' size."""
        picture = self._fused()
        return picture if picture.shape == self.middle.shape else cv2.resize(picture, self.middle.shape[1::-1])

    def _fused(self) -> np.ndarray:
        method, signals, middle = self.fusion.method, self._signals, self.fusion.num_frames // 2
        if method == 'sum':
            return cv2.add(self._reduced[middle], self._sums[-1], dtype=cv2.CV_8U)  # equation 6
        if method == 'frame_difference':
            return self._difference(signals[middle], signals[middle - 1])
        if method == 'background_subtraction':
            return self._difference(signals[middle], _median(signals))
        if method == 'none':
            return self.middle.copy()
        channels = motion_channels if method == 'motion' else partial(relative_motion_channels, spread=self._spread)
        growth = self._floored(signals[middle] - signals[0])
        return channels(self._reduced[middle], growth, self._sums[-1], num_pairs=len(signals) * (len(signals) - 1) // 2)

    def _floored(self, change: np.ndarray) -> np.ndarray:
        if self.fusion.noise_floor:
            change *= abs(change) > self.fusion.noise_floor
        return change

    def _difference(self, later: np.ndarray, earlier: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        return self._floored((cv2.subtract if self.fusion.signed else cv2.absdiff)(later, earlier, out))

    def _add_pairs(self) -> None:
        """Equations 2 to 5. Absolute differences are never negative, so their saturating uint8 sum is exact."""
        new, *earlier = reversed(self._signals)
        if len(self._sums) < len(earlier):
            self._sums.append(np.empty(new.shape, new.dtype))
        self._sums = self._sums[-1:] + self._sums[:-1]  # each sum gains a frame, and the widest's array starts anew

        def add_strip(rows: slice) -> None:
            with_new = self._difference(new[rows], earlier[0][rows], self._sums[0][rows])
            change, running = np.empty_like(with_new), np.empty_like(with_new)
            for other, total in zip(earlier[1:], self._sums[1:], strict=True):
                with_new = cv2.add(with_new, self._difference(new[rows], other[rows], change), running)
                cv2.add(total[rows], with_new, total[rows])

        height = max(STRIP_BYTES // new[0].nbytes, 1)
        strips = [slice(top, top + height) for top in range(0, len(new), height)]
        list((self._spread if len(strips) > 1 else map)(add_strip, strips))


def _median(frames: Iterable[np.ndarray]) -> np.ndarray:
    """Of an odd number of frames, for each pixel. Sorting whole frames is far faster than `np.median`."""
    ordered = list(frames)
    for end in range(len(ordered) - 1, len(ordered) // 2 - 1, -1):
        for i in range(end):
            ordered[i : i + 2] = cv2.min(ordered[i], ordered[i + 1]), cv2.max(ordered[i], ordered[i + 1])
    return ordered[len(ordered) // 2]
