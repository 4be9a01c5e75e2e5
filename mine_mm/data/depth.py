"""Pictures of more than 8 bits a channel, brought to 8."""

import cv2
import numpy as np

_SENSOR_TOP = 1 << 14  # a sensor's 10 to 14 bits lie under this
_NARROW_SPAN = 1 << 12  # the upper 8 bits would leave 16 levels
_REACH = 4  # times the span of the bulk of the values, by which a lamp or a fire may widen the range
_LEAST_BULK = 1 / 16  # of the whole span


def to_8_bits(values: np.ndarray) -> np.ndarray:
    """A picture that uses its type's range keeps its exposure. A sensor's counts or degrees are stretched to 0..255."""
    if values.dtype == np.uint8:
        return values
    if values.dtype == np.uint16 and not ((values % 257).any() and (values % 256).any()):  # 8 bits, widened
        return (values >> 8).astype(np.uint8)
    numbers = values.astype(np.float32)
    is_known = np.isfinite(numbers)
    if not is_known.all():
        numbers[~is_known] = numbers[is_known].min() if is_known.any() else 0
    steady = cv2.medianBlur(numbers, 3)  # without dead and hot pixels
    low, high = float(steady.min()), float(steady.max())
    if values.dtype == np.uint16 and high >= _SENSOR_TOP and not 0 < high - low < _NARROW_SPAN:
        return (values >> 8).astype(np.uint8)
    if low >= 0 and high <= 1 and values.dtype.kind == 'f':
        low, high = 0, 1
    elif low >= 0 and high <= 255 and values.dtype.kind != 'f':
        low, high = 0, 255
    else:
        first, last = np.percentile(steady[::2, ::2], [1, 99]).tolist()
        reach = _REACH * max(last - first, _LEAST_BULK * (high - low))
        low, high = max(low, first - reach), min(high, last + reach)
    return ((numbers - low) * (255 / (high - low or 1))).clip(0, 255).round().astype(np.uint8)
