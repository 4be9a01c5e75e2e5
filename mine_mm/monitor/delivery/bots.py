"""Alarms and faults as messages in a group chat."""

import json
import re
import time

from ..events import Event, EventLog
from ..rule_settings import ALARMS
from ..wording import WORDS, sentence
from .outbox import Outbox
from .platforms import PLATFORMS
from .posting import FAILURES, posting
from .settings import BotSettings

HEADING = '[mine-mm]'  # a keyword for the bot's security setting
MOST_BYTES = 2048  # WeCom's limit, and the lowest
MOST_SPELT_OUT = 100
MINUTE = 64.0  # seconds, with a margin
REFUSAL_PAUSE = 60.0  # a wrong secret does not mend itself soon, and each call counts against a monthly quota
MOST_REPLY_BYTES = 1 << 16
INERT = str.maketrans('<@', '＜＠')  # these would call on the group's members


class Bot(Outbox):
    """Its messages are spaced to keep under the platform's limit, and each takes all the waiting events that fit."""

    kind = 'bot'

    def __init__(self, settings: BotSettings, log: EventLog) -> None:
        self.settings, self.platform = settings, PLATFORMS[settings.kind]
        self._turn = self._paused_until = 0.0
        self._refusal = ''
        self._alone = 0  # how many events go one by one, to find the one whose text is refused
        super().__init__(settings.url, log, settings.name)

    def wants(self, event: Event) -> bool:
        """Of the notices, only those that are alarms."""
        return super().wants(event) and (event['state'] != 'notice' or event['event'] in ALARMS)

    def deliver(self) -> str | None:
        while len(self.waiting) and self.has_time:
            if time.monotonic() < self._paused_until:
                return self._refusal
            time.sleep(max(self._turn - time.monotonic(), 0))
            names, text = self._message()
            try:
                code, words = self._send(text)
            except FAILURES as error:
                return type(error).__name__
            finally:
                self._turn = time.monotonic() + MINUTE / self.platform.per_minute
            if code in self.platform.bad_text and len(names) > 1:
                self._alone = len(names)
                continue
            if code in self.platform.bad_text:
                self.tell('notice', f'{words}, so the event {names[0]} is given up')
            elif code != 0:
                self._refusal = words
                self._paused_until = time.monotonic() + (
                    0 if code is None else self.platform.pauses.get(code, REFUSAL_PAUSE)
                )
                return words
            self._alone = max(self._alone - 1, 0)
            for name in names:
                self.waiting.remove(name)
        return None

    def _message(self) -> tuple[list[str], str]:
        """After a long outage the oldest events are only counted, so that they do not hold up today's."""
        waiting, language = self.waiting.events(), self.settings.language
        names = [] if self._alone else list(waiting)[:-MOST_SPELT_OUT]
        text = f'{HEADING} {WORDS[language]["skipped"].format(count=len(names))}' if names else HEADING
        for name in list(waiting)[len(names) :][: 1 if self._alone else None]:
            longer = f'{text}\n{sentence(waiting[name], language).translate(INERT)}'
            if names and len(longer.encode()) > MOST_BYTES:
                break
            names, text = [*names, name], longer
        return names, text.encode()[:MOST_BYTES].decode(errors='ignore')

    def _send(self, text: str) -> tuple[int | None, str]:
        """The code in the reply, which comes with status 200 for most failures too, and its words."""
        with posting(*self.platform.request(self.address.url, self.settings.secret, text, time.time())) as answer:
            status, body = answer.status, answer.read(MOST_REPLY_BYTES)
        try:
            code, message = map(json.loads(body).get, self.platform.fields)
        except ValueError, AttributeError, RecursionError:
            code = None
        if type(code) is not int or (status != 200 and not code):
            return None, f'status {status}, without the reply of a {self.settings.kind} bot'
        message = re.sub(r'[\w-]{20,}', '…', str(message), flags=re.ASCII)  # it may repeat the token
        return code, f'code {code}, {message[:200]}'
