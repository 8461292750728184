"""What each kind of subscription costs the server with 1,000 actors, beside a client that asks for nothing.

uv run python -m benchmarks.subscriptions
"""

import asyncio
import time
from collections.abc import Sequence

from server.cues import Enter
from server.live.stream.broadcaster import Broadcaster, ClientQueue
from server.live.stream.subscriptions import Subscription
from server.stage.frame import Frame
from server.stage.stage import Stage

ACTORS, TICKS = 1000, 1200
FEW = frozenset({"a0", "a1", "a2", "a3"})
CLIENTS = {
    "everything": (Subscription(), False),
    "everything, compact": (Subscription(), True),
    "everyone at 10 a second": (Subscription(rate=10), True),
    "four, and the others' poses": (Subscription(FEW, others="poses"), False),
    "four, and the others' places": (Subscription(FEW, others="places"), False),
    "four": (Subscription(FEW), False),
}


async def cost(frames: Sequence[Frame], subscription: Subscription, compact: bool) -> str:
    """CPU time and bytes for each tick, from publishing a frame to handing its messages to a socket."""
    broadcaster, sent = Broadcaster(60, frames[0], 0.0), 0
    broadcaster.clients.add(seat := ClientQueue(broadcaster, compact=compact, subscription=subscription))

    async def listen() -> None:
        nonlocal sent
        async for message in seat.messages():
            sent += len(message)

    listening = asyncio.create_task(listen())
    await asyncio.sleep(0)
    sent, began_s = 0, time.process_time()
    for frame in frames:
        broadcaster.publish(frame, 0.0)
        await asyncio.sleep(0)
    spent_s = time.process_time() - began_s
    listening.cancel()
    return f"{1e6 * spent_s / len(frames):8.0f} us{sent / len(frames) / 1000:9.1f} kB"


async def main() -> None:
    stage = Stage()
    stage.take([Enter(actor=f"a{n}", position=[n % 32, n // 32]) for n in range(ACTORS)])
    full = stage.step()._replace(events=[], cut=False)
    entering = [
        full._replace(
            cast=full.cast._replace(revision=n, members=full.cast.members[:n]), poses=full.poses[:n]
        )
        for n in range(ACTORS + 1)
    ]
    print(f"{'Each tick':30}{'on stage':>23}{'entering one by one':>23}")
    for name, client in CLIENTS.items():
        print(f"{name:30}{await cost([full] * TICKS, *client)}{await cost(entering, *client)}")


if __name__ == "__main__":
    asyncio.run(main())
