"""The limiter's rules, on a simulated clock, and the headers that feed them."""

import heapq
import itertools
import math

import pytest

from onetask.models.protocol import Transient
from onetask.models.rate_limit import CALM_SECONDS, FIRST_WAVE, Bucket, Pace, Ticket, buckets, retry_after

DATE = {"date": "Fri, 25 Dec 2026 10:00:00 GMT"}


class Crowd:
    """Calls of a second each, all wanting to go at once. `admit(now, in hand)` gives None, or the refusal."""

    def __init__(self, calls, admit, reading=lambda: (), tokens=0):
        self.pace, self.admit, self.reading, self.tokens = Pace(), admit, reading, tokens
        self.queued, self.in_hand, self.refusals, self.now, self.widths = calls, 0, 0, 0.0, []
        self.agenda, self.order = [], itertools.count()
        while self.queued or self.agenda:
            self.send_all_that_may_go()
            self.now, _, happen = heapq.heappop(self.agenda)
            happen()

    def later(self, seconds, happen):
        heapq.heappush(self.agenda, (self.now + seconds, next(self.order), happen))

    def send_all_that_may_go(self):
        while self.queued and not (wait := self.pace.wait(ticket := Ticket("m", self.tokens), self.now)):
            self.queued -= 1
            self.send(ticket)
        if self.queued and (wait.is_timed or not self.agenda):
            self.agenda = [one for one in self.agenda if one[2] is not int]
            heapq.heapify(self.agenda)
            self.later(wait.seconds + 1e-6, int)

    def send(self, ticket):
        def come_back():
            self.queued += 1

        def end():
            self.in_hand -= 1
            self.pace.succeed(ticket, self.now)

        self.pace.send(ticket, self.now)
        if refusal := self.admit(self.now, self.in_hand):
            self.refusals += 1
            self.later(0.01, lambda: self.pace.fail(ticket, refusal, self.now))
            self.later(0.01 + refusal.retry_after, come_back)
            return
        self.in_hand += 1
        self.widths.append((self.now, self.in_hand))
        reading = self.reading()
        self.later(0.1, lambda: self.pace.begin(ticket, reading, self.now))
        self.later(1, end)


def too_many(seconds=1):
    return Transient("429 Slow down", 429, seconds)


@pytest.mark.parametrize("room", [1, 2, 4, 7, 20])
def test_it_finds_how_many_calls_an_endpoint_takes_at_once(room):
    crowd = Crowd(8 * room, lambda now, in_hand: too_many() if in_hand >= room else None)
    assert len(crowd.widths) == 8 * room and crowd.now <= 1.3 * 8 and crowd.refusals <= max(16, room)


def test_an_endpoint_that_refuses_nothing_soon_has_every_call():
    crowd = Crowd(100, lambda now, in_hand: None)
    assert [in_hand for now, in_hand in crowd.widths if now == 0][-1] == FIRST_WAVE and crowd.now < 1.5


def test_it_recovers_when_an_outage_ends():
    crowd = Crowd(200, lambda now, in_hand: Transient("529 Overloaded", 529, 1) if now < 5 else None)
    assert crowd.refusals <= FIRST_WAVE + 5
    assert max(in_hand for now, in_hand in crowd.widths if now < 13) >= 32


def test_it_notices_a_limit_that_is_raised():
    crowd = Crowd(2000, lambda now, in_hand: too_many() if in_hand >= (2 if now < 100 else 30) else None)
    assert max(in_hand for now, in_hand in crowd.widths if now < 130) == 30


def test_a_quiet_time_undoes_a_refusal_though_no_call_has_ended():
    pace, ticket = Pace(), Ticket("m", 0)
    pace.send(ticket, 0)
    pace.fail(ticket, too_many(0), 0)
    pace.send(ticket, 1)
    assert "they go 1 at a time" in pace.wait(Ticket("m", 0), 1).why
    assert pace.wait(Ticket("m", 0), CALM_SECONDS) is None
    assert pace.wait(Ticket("m", 0), 100 * CALM_SECONDS) is None and pace.width == math.inf


@pytest.mark.parametrize(("kind", "cost"), [("requests", 1), ("input-tokens", 500)])
def test_the_headers_alone_keep_it_within_a_token_bucket(kind, cost):
    size, refill = FIRST_WAVE * cost, 2 * cost
    server = {"left": size, "at": 0}

    def admit(now, in_hand):
        server.update(left=min(size, server["left"] + refill * (now - server["at"])), at=now)
        if server["left"] < cost:
            return too_many()
        server["left"] -= cost
        return None

    crowd = Crowd(50, admit, lambda: [Bucket(kind, size, server["left"], refill)], tokens=500)
    assert crowd.refusals == 0 and crowd.now <= 1.1 * ((50 - FIRST_WAVE) / 2 + 1)


def test_one_models_limit_does_not_hold_another():
    pace, ticket = Pace(), Ticket("opus", 0)
    pace.send(ticket, 0)
    pace.begin(ticket, [Bucket("requests", 60, 0, 1)], 0)
    wait = pace.wait(Ticket("opus", 0), 0.25)
    assert (wait.seconds, wait.why) == (0.75, "its limit of 60 requests for opus is used up")
    assert pace.wait(Ticket("haiku", 0), 0.25) is None


def test_a_request_larger_than_its_bucket_waits_only_until_that_is_full():
    pace, ticket = Pace(), Ticket("m", 0)
    pace.send(ticket, 0)
    pace.begin(ticket, [Bucket("input-tokens", 6000, 0, 100)], 0)
    assert pace.wait(Ticket("m", 10**6), 0).seconds == 60


def anthropic(limit, remaining, reset):
    facts = {"limit": limit, "remaining": remaining, "reset": reset}
    return {**DATE, **{f"anthropic-ratelimit-input-tokens-{fact}": value for fact, value in facts.items()}}


def openai(limit, remaining, reset):
    facts = {"limit": limit, "remaining": remaining, "reset": reset}
    return {f"x-ratelimit-{fact}-requests": value for fact, value in facts.items()}


@pytest.mark.parametrize(
    ("headers", "read"),
    [
        (anthropic("60000", "30000", "2026-12-25T10:00:30Z"), [Bucket("input-tokens", 60000, 30000, 1000)]),
        (anthropic("60000", "60000", "2026-12-25T10:00:00Z"), [Bucket("input-tokens", 60000, 60000, 1000)]),
        (anthropic("60000", "0", "soon"), [Bucket("input-tokens", 60000, 0, 1000)]),
        (openai("1000", "640", "1h0m0s"), [Bucket("requests", 1000, 640, 0.1)]),
        (openai("10", "9", "250ms"), [Bucket("requests", 10, 9, 4)]),
        *((openai(limit, left, "1s"), []) for limit, left in [("0", "0"), ("-1", "-1"), ("inf", "1"), ("5", "")]),
    ],
)
def test_rate_limit_headers(headers, read):
    assert buckets(headers) == read


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "6500"}, 6.5),
        ({**DATE, "retry-after": "Fri, 25 Dec 2026 10:00:12 GMT"}, 12),
        ({**DATE, "retry-after": "Fri, 25 Dec 2026 09:00:00 GMT"}, 0),
        *(({"retry-after": nonsense}, 0) for nonsense in ("", "-3", "nan", "1e99", "tomorrow", "0001-01-01")),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds
