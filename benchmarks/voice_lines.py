"""Lines for the voice benchmarks, written for them, with no numbers or names that could be spelt two ways."""

from voice.orders import Directed, Sentence
from voice.tone import tone_of

LINES = """\
You left the kitchen window open all night again.
I never thought the train would arrive so early.
Please bring the blue folder when you come upstairs.
My brother keeps his bicycle behind the old bakery.
Did you really sell the piano without asking me?
We waited by the river until the lights went out.
Somebody has moved the ladder away from the wall.
The doctor said she would call before the weekend.
Put that letter down and look at me properly.
There was nothing in the box but wet sand.
How long have you been standing in the garden?
The children painted every chair a different shade of green.
I promised your mother that we would be careful.
This bridge was never built to carry heavy trucks.
Nobody told the captain about the missing boat.
She folded the map and walked into the forest.
Is there any bread left for the journey home?
The last guest forgot his coat on the balcony.
Our dog barks whenever a stranger touches the gate.
I can smell smoke coming from the basement.
They finished the roof just before the storm began.
Your uncle wrote to say that the farm is sold.
Why would anyone hide a key inside a shoe?
The teacher opened the cupboard and started to laugh.
We should have turned left at the stone church.
He carried the lamp slowly down the narrow stairs.
All the apples fell while we were at the market.
I have kept this photograph in my pocket for years.
The meeting was moved because the manager felt ill.
Can you hear the music from across the lake?
A small bird flew straight through the open door.
You always choose the worst moment to be honest.
The soup needs more pepper and a little patience.
Her voice sounded strange on the telephone this morning.
We found fresh footprints in the snow near the barn.
Tell the driver to stop beside the yellow house.
The museum closes early during the winter months.
I thought you had thrown those boots away.
Every clock in the building stopped at the same time.
After dinner we can talk about the money.
""".splitlines()


def order_for(line: str, voice: str, emotion: str = "") -> Sentence:
    tone = tone_of((0, 0, 0), {emotion: 1.0} if emotion else {})
    return Sentence(tuple(Directed(word, tone=tone) for word in line.split()), voice)
