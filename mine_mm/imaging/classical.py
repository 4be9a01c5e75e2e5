"""The baseline enhancers that learn nothing. Each maps float32 in [0, 1], (H, W, 3) in either order, to the same."""

from collections.abc import Callable

import cv2
import numpy as np

from mine_mm.errors import UserError

from .clahe import equalise
from .entropy import entropy

ILLUMINATION_SIDE = 320  # the sparse solve runs at this size at most, so its cost does not grow with the picture


def gamma(image: np.ndarray) -> np.ndarray:
    return image ** (1 / 2.2)


def _dark_channel(image: np.ndarray, patch: int) -> np.ndarray:
    return cv2.erode(np.minimum.reduce(cv2.split(image)), np.ones((patch, patch), np.uint8))


def _airlight(image: np.ndarray, dark: np.ndarray, count: int) -> np.ndarray:
    """The brightest colour among the `count` haziest pixels."""
    count = min(max(count, 1), dark.size)
    haziest = image.reshape(-1, 3)[np.argpartition(dark.ravel(), -count)[-count:]]
    return haziest[haziest.sum(1).argmax()].clip(min=0.05)


def _guided(guide: np.ndarray, values: np.ndarray, radius: int, epsilon: float) -> np.ndarray:
    """The guided filter (He et al., 2010). OpenCV has it only in its contrib build."""

    def mean(x: np.ndarray) -> np.ndarray:
        return cv2.blur(x, (2 * radius + 1,) * 2)

    centre, level = mean(guide), mean(values)
    slope = (mean(guide * values) - centre * level) / (mean(guide * guide) - centre**2 + epsilon)
    return mean(slope) * guide + mean(level - slope * centre)


def dark_channel_prior(image: np.ndarray) -> np.ndarray:
    """He et al., 2009, with the guided filter in place of matting."""
    dark = _dark_channel(image, 15)
    airlight = _airlight(image, dark, dark.size // 1000)
    transmission = _guided(image.mean(2), 1 - 0.95 * _dark_channel(image / airlight, 15), 30, 1e-3)
    return (image - airlight) / transmission.clip(min=0.1)[..., None] + airlight


def dong(image: np.ndarray) -> np.ndarray:
    """Dong et al., 2011: a dark picture's negative looks hazy, so dehaze that."""
    negative = 1 - image
    airlight = _airlight(negative, _dark_channel(negative, 1), 100)
    transmission = 1 - 0.8 * _dark_channel(negative / airlight, 3)
    transmission = np.where(transmission < 0.5, 2 * transmission**2, transmission).clip(min=0.01)
    return 1 - ((negative - airlight) / transmission[..., None] + airlight)


def illumination(image: np.ndarray, *, smoothness: float = 0.15, sigma: float = 2) -> np.ndarray:
    """LIME's map, (H, W, 1): the brightest channel, smoothed by weighted least squares but across lasting edges."""
    from scipy import sparse  # slow to import, and the light install lacks it
    from scipy.sparse.linalg import splu

    scale = min(ILLUMINATION_SIDE / max(image.shape), 1)
    width, height = (max(round(side * scale), 2) for side in image.shape[1::-1])
    rough = cv2.resize(np.maximum.reduce(cv2.split(image)), (width, height), interpolation=cv2.INTER_AREA)
    system = sparse.identity(rough.size)
    for axis, length in enumerate(rough.shape):
        step = np.diff(rough, axis=axis)
        weights = 1 / (abs(cv2.GaussianBlur(step, (0, 0), sigma)) + 1e-3) / (abs(step) + 1e-3)
        factors = [sparse.identity(height), sparse.identity(width)]
        factors[axis] = sparse.diags([-1.0, 1.0], [0, 1], shape=(length - 1, length))
        gradient = sparse.kron(*factors, format='csr')
        system = system + smoothness * scale**2 * gradient.T @ sparse.diags(weights.ravel()) @ gradient
    smooth = splu(system.tocsc(), permc_spec='MMD_AT_PLUS_A').solve(rough.ravel().astype(float))
    return cv2.resize(smooth.reshape(rough.shape).astype(np.float32), image.shape[1::-1]).clip(1e-3, 1)[..., None]


def lime(image: np.ndarray) -> np.ndarray:
    """Guo et al., 2017, without its denoiser."""
    return image / illumination(image) ** 0.8


def _exposed(image: np.ndarray, ratio: float) -> np.ndarray:
    """BIMEF's camera response."""
    power = ratio**-0.3293
    return float(np.exp(1.1258 * (1 - power))) * image**power


def bimef(image: np.ndarray) -> np.ndarray:
    """Ying et al., 2017: blend in the exposure, of up to 7 times the light, that tells most about the dark parts."""
    light = illumination(image)
    brightness = np.cbrt(cv2.resize(image, (50, 50), interpolation=cv2.INTER_AREA).prod(2))
    dark = brightness[cv2.resize(light, (50, 50)) < 0.5]
    if not dark.size:
        return image

    def information(ratio: float) -> float:
        return entropy(np.bincount((255 * _exposed(dark, ratio)).clip(0, 255).round().astype(int), minlength=256))

    weight = light**0.5
    return weight * image + (1 - weight) * _exposed(image, max(np.linspace(1, 7, 25).tolist(), key=information))


def _on_bytes(method: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    return lambda bgr: (255 * method(bgr.astype(np.float32) / 255)).clip(0, 255).round().astype(np.uint8)


CLASSICAL: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    'gamma': _on_bytes(gamma),
    'clahe': equalise,
    'dark-channel': _on_bytes(dark_channel_prior),
    'lime': _on_bytes(lime),
    'dong': _on_bytes(dong),
    'bimef': _on_bytes(bimef),
}


def classical_enhancer(name: str) -> Callable[[np.ndarray], np.ndarray]:
    """The method of that name, on BGR uint8."""
    if name not in tuple(CLASSICAL):
        raise UserError(f'No classical enhancer is called {str(name)[:80]!r}. Name one of {", ".join(CLASSICAL)}.')
    return CLASSICAL[name]
