"""A site's `mqtt` and `bots`."""

import dataclasses
from typing import Any
from urllib.parse import unquote, urlsplit

from ..addresses import Address, with_variables
from ..checks import checked, checked_name, expect, expect_among
from ..wording import WORDS
from .platforms import PLATFORMS


@dataclasses.dataclass(frozen=True)
class BotSettings:
    name: str
    kind: str
    url: Address
    secret: str | None = dataclasses.field(default=None, repr=False)
    language: str = 'zh'


def read_broker(text: Any) -> Address:
    address = Address.parse(str(text), ('mqtt', 'mqtts'))
    topic = unquote(address.url.removeprefix(urlsplit(address.url)._replace(path='', query='', fragment='').geturl()))
    is_right = topic.isprintable() and len(topic) < 200 and not set(topic) & set('+#?$')
    expect(is_right, "The path of mqtt, which is the topics' start,", 'under 200 characters, without +, #, ? or $')
    return address


def read_bots(bots: Any) -> list[BotSettings]:
    expect(isinstance(bots, dict), 'bots', 'names, each with its settings')
    return [_bot(checked_name(name, "A bot's name"), settings) for name, settings in bots.items()]


def _bot(name: str, settings: Any) -> BotSettings:
    settings = checked(settings, ['kind', 'url', 'secret', 'language'], where := f'the bot {name}')
    expect_among(settings.get('kind'), PLATFORMS, f'kind of {where}')
    expect_among(settings.get('language', 'zh'), WORDS, f'language of {where}')
    expect('url' in settings, f'url of {where}', 'given')
    settings['url'] = Address.parse(str(settings['url']), ('https', 'http'))
    if 'secret' in settings:
        expect(settings['kind'] != 'wecom', f'secret of {where}', 'left out, since WeCom signs nothing')
        settings['secret'] = with_variables(str(settings['secret'])).strip()
    return BotSettings(name, **settings)
