"""The group bots of DingTalk, WeCom and Feishu: each one's request, limits and codes."""

import base64
import hmac
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

Request = tuple[str, dict[str, Any]]  # a URL and a body


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), 'sha256')).decode()


def _wecom(url: str, secret: str | None, text: str, now: float) -> Request:
    return url, dict(msgtype='text', text=dict(content=text))


def _dingtalk(url: str, secret: str | None, text: str, now: float) -> Request:
    if secret:
        stamp = round(1000 * now)
        url += '?&'['?' in url] + urlencode(dict(timestamp=stamp, sign=_signature(secret, f'{stamp}\n{secret}')))
    return _wecom(url, None, text, now)


def _feishu(url: str, secret: str | None, text: str, now: float) -> Request:
    signed = dict(timestamp=str(int(now)), sign=_signature(f'{int(now)}\n{secret}', '')) if secret else {}
    return url, dict(signed, msg_type='text', content=dict(text=text))


class Platform(NamedTuple):
    """`fields` are those of a reply's code and message. `pauses` are the seconds that some codes call for."""

    request: Callable[[str, str | None, str, float], Request]
    per_minute: int
    fields: tuple[str, str]
    pauses: dict[int, float]
    bad_text: tuple[int, ...] = ()


PLATFORMS = dict(
    dingtalk=Platform(
        _dingtalk, 20, ('errcode', 'errmsg'), {-1: 0, 130101: 600, 410100: 600}, (430101, 430102, 430104)
    ),
    wecom=Platform(_wecom, 20, ('errcode', 'errmsg'), {-1: 0, 45009: 60}),
    feishu=Platform(_feishu, 100, ('code', 'msg'), {11232: 10}),
)
