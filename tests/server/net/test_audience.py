import json

from server.net.audience import MAX_QUEUED_EVENTS, Audience, Seat
from tests.sounds import EMPTY


def seat_in(audience):
    seat = Seat(audience)
    audience.seats.add(seat)
    return seat.messages()


async def test_a_stalled_client_loses_the_oldest_events_and_is_told():
    audience = Audience(60, EMPTY, 0.0)
    messages = seat_in(audience)
    audience.tell([{"event": "cue.done", "id": number} for number in range(MAX_QUEUED_EVENTS + 3)])
    _, notice, oldest = [json.loads(await anext(messages)) for _ in range(3)]
    assert notice == {"event": "events.dropped", "count": 3} and oldest["id"] == 3


async def test_clients_share_one_encoding():
    audience = Audience(60, EMPTY, 0.0)
    one, other = [
        [await anext(messages) for _ in range(2)] for messages in (seat_in(audience), seat_in(audience))
    ]
    assert isinstance(one[1], bytes) and one[1] is other[1]
