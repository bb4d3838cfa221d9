"""Where each region sits on a map of equal squares."""

from collections.abc import Sequence
from typing import NamedTuple

from ..corpus.columns import Label, label_key

_US_GRID = """
AK .. .. .. .. .. .. .. .. .. ME
.. .. .. .. .. .. .. .. .. VT NH
WA ID MT ND MN WI MI .. NY MA RI
OR NV WY SD IA IL IN OH PA NJ CT
CA UT CO NE MO KY WV VA MD DE ..
.. AZ NM KS AR TN NC SC DC .. ..
.. .. .. OK LA MS AL GA .. .. ..
HI .. .. TX .. .. .. .. FL .. ..
"""
# In the order of their FIPS codes, with a gap where a code is not used.
_US_STATES = (
    "AL Alabama,AK Alaska,,AZ Arizona,AR Arkansas,CA California,,CO Colorado,CT Connecticut,DE Delaware,"
    "DC District of Columbia,FL Florida,GA Georgia,,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,"
    "KY Kentucky,LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,MS Mississippi,"
    "MO Missouri,MT Montana,NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York,"
    "NC North Carolina,ND North Dakota,OH Ohio,OK Oklahoma,OR Oregon,PA Pennsylvania,,RI Rhode Island,"
    "SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,UT Utah,VT Vermont,VA Virginia,,WA Washington,"
    "WV West Virginia,WI Wisconsin,WY Wyoming"
)
_STATE_OF = {
    label_key(name): state[:2]
    for fips, state in enumerate(_US_STATES.split(","), 1)
    if state
    for name in (state[:2], f"US-{state[:2]}", state[3:], f"{fips:02}")
}
_TERRITORIES = "PR Puerto Rico,GU Guam,VI Virgin Islands,AS American Samoa,MP Northern Mariana Islands"
_TERRITORY_OF = {label_key(name): place[:2] for place in _TERRITORIES.split(",") for name in (place[:2], place[3:])}


class Square(NamedTuple):
    name: str
    region: Label | None  # None for a state with no text
    column: int
    row: int


def us_squares(regions: Sequence[Label]) -> list[Square] | None:
    """The United States, if the regions are its states by postal code or name. FIPS codes need their leading zeros.

    >>> us_squares(["Alaska", "06"])[0]
    Square(name='AK', region='Alaska', column=0, row=0)
    """
    states = {_STATE_OF.get(label_key(region)): region for region in regions}
    extra = [region for region in regions if label_key(region) not in _STATE_OF]
    repeated = len(states.keys() - {None}) + len(extra) < len(regions)
    if repeated or any(label_key(region) not in _TERRITORY_OF for region in extra):
        return None
    rows = [line.split() for line in _US_GRID.strip().splitlines()]
    squares = [
        Square(code, states.get(code), column, row)
        for row, codes in enumerate(rows)
        for column, code in enumerate(codes)
        if code != ".."
    ]
    codes = [_TERRITORY_OF[label_key(region)] for region in extra]
    return squares + [Square(codes[index], region, 10 - index, len(rows)) for index, region in enumerate(extra)]
