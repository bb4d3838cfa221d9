"""A small, readable, synthetic corpus with a few planted differences."""

import re

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.sentence import RegionSentence
from ..corpus.tokenizers import tokenize

REGIONS = ("US", "UK")
# Per topic: things, what is done to them, what they are like, and where they are.
_TOPICS = {
    "clothes": (
        "coat shirt scarf glove jacket hat sock belt dress",
        "wore folded mended ironed tried",
        "woollen tight warm stylish faded",
        "wardrobe laundry boutique",
    ),
    "cars": (
        "engine wheel mirror bumper brake tank radiator door axle",
        "repaired oiled dented inspected replaced",
        "rusty leaking noisy greasy bent",
        "garage workshop driveway",
    ),
    "school": (
        "lesson essay exam lecture quiz project thesis seminar course",
        "failed graded revised studied passed",
        "tricky written final boring oral",
        "classroom library college",
    ),
    "sport": (
        "match game cup race tournament season derby contest league",
        "won watched refereed lost played",
        "thrilling close rainy historic fierce",
        "stadium arena clubhouse",
    ),
    "baking": (
        "cake tart muffin pie scone loaf pudding bun waffle",
        "baked tasted sliced glazed served",
        "sweet crumbly golden buttery fresh",
        "kitchen bakery cafe",
    ),
    "buildings": (
        "staircase roof corridor ceiling balcony lobby chimney attic hallway",
        "painted cleaned built measured rewired",
        "narrow draughty dark spacious crumbling",
        "hotel tower mansion",
    ),
    "garden": (
        "rose hedge tulip fern oak lawn vine orchid shrub",
        "watered pruned planted weeded grew",
        "leafy wilting fragrant thorny evergreen",
        "greenhouse park meadow",
    ),
    "money": (
        "loan budget invoice tax wage debt fee pension refund",
        "paid audited raised owed calculated",
        "monthly overdue hefty modest annual",
        "bank office treasury",
    ),
    "music": (
        "song melody anthem ballad chorus tune sonata hymn duet",
        "sang hummed composed recorded rehearsed",
        "catchy mournful loud gentle lively",
        "studio chapel theatre",
    ),
    "pets": (
        "puppy kitten rabbit pony parrot hamster goat terrier duck",
        "fed groomed adopted stroked trained",
        "playful hungry timid furry sleepy",
        "kennel barn shelter",
    ),
    "travel": (
        "bus tram ferry taxi van coach train barge tractor",
        "drove boarded parked missed hired",
        "crowded slow empty delayed speeding",
        "depot station harbour",
    ),
    "law": (
        "verdict appeal contract statute lawsuit warrant petition treaty clause",
        "signed drafted challenged filed upheld",
        "binding unjust legal disputed federal",
        "court senate tribunal",
    ),
}
# A word's topic in the US, and its usual topic in the UK. Its frequency is the same in both.
SENSES = {
    "boot": ("clothes", "cars"),
    "test": ("school", "sport"),
    "bill": ("law", "money"),
    "plant": ("buildings", "garden"),
    "jam": ("music", "baking"),
}
# A topic's thing, with the name that each region prefers. Both names are used in the same way.
SYNONYMS = {"travel": ("truck", "lorry"), "clothes": ("sweater", "jumper"), "baking": ("cookie", "biscuit")}
_FRAMES = (
    "{when} {who} {verb} the {quality} {thing} at the {place}.",
    "{who} said that the {thing} in the {place} was {very} {quality} {when}.",
    "at the {place}, {who} {verb} a {very} {quality} {thing} {when}.",
    "{who} had never {verb} such a {quality} {thing} outside the {place}.",
    "the {thing} that {who} {verb} near the {place} {when} seemed {very} {quality}.",
)
_FILLERS = {
    "who": [
        f"{whose} {person}"
        for whose in ("my", "our", "her", "his", "their")
        for person in ("aunt", "cousin", "friend", "brother", "boss", "sister", "uncle", "landlord")
    ],
    "when": [
        "yesterday",
        "today",
        "last week",
        "this morning",
        "last night",
        "on Monday",
        "on Friday",
        "in June",
        "last year",
    ],
    "very": ["very", "rather", "really", "quite", "fairly", "truly"],
}
AUTHORS, SENTENCES = 40, 300  # per region, and per author
CHANGED_SHARE, PREFERRED_SHARE = 0.6, 0.85


def demo_corpus(seed: int = 1) -> Corpus:
    """Synthetic US and UK sentences by 80 authors, in which boot, test, bill, plant and jam differ in meaning.

    >>> import gensim_geo as geo
    >>> geo.evaluation.demo_corpus().regions
    ['UK', 'US']
    """
    random = np.random.default_rng(seed)
    topics = {name: [part.split() for part in parts] for name, parts in _TOPICS.items()}

    def pick(options: list[str] | tuple[str, ...]) -> str:
        return options[int(random.random() * len(options))]

    def sentence(side: int, topic: str) -> str:
        planted = [word for word, homes in SENSES.items() if homes[0] == topic]
        thing = pick([*topics[topic][0], *planted, *SYNONYMS.get(topic, ())])
        if thing in SYNONYMS.get(topic, ()):
            thing = SYNONYMS[topic][side if random.random() < PREFERRED_SHARE else 1 - side]
        elif thing in SENSES and side and random.random() < CHANGED_SHARE:
            topic = SENSES[thing][1]
        slots = dict(zip(("verb", "quality", "place"), topics[topic][1:], strict=True)) | _FILLERS
        text = pick(_FRAMES).format(thing=thing, **{name: pick(options) for name, options in slots.items()})
        text = re.sub(r"\ba (?=[aeiou])", "an ", text)
        return text[0].upper() + text[1:]

    sentences = []
    for side, region in enumerate(REGIONS):
        for author in range(AUTHORS):
            interests = random.choice(list(topics), SENTENCES, p=random.dirichlet(np.full(len(topics), 8.0)))
            sentences += [
                RegionSentence(sentence(side, topic), region, f"{region}-{author}") for topic in interests.tolist()
            ]
    return Corpus(sentences, tokenizer=tokenize)
