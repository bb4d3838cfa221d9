"""Testing again within the periods or facets in which the regions are unbalanced."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..support.runtime import step_name
from .design.design import Design
from .options import Options
from .result import Result


def check_confounds(result: Result, design: Design, test: Callable[[Design, Options], Result]) -> None:
    """Add ``q_within``, each word's largest q under any such strata, and ``holds``: whether a listed word survives."""
    table, options, q_values = result.table, result.setup.options, {}
    for imbalance in design.imbalances:
        if imbalance.separable and table["significant"].any():
            within = replace(options, strata=[imbalance.strata], by_region=False)
            try:
                with step_name(f"Within each {imbalance.strata}"):
                    q_values[imbalance.strata] = test(within.design(design.corpus, *design.named), within).table["q"]
            except InputError:  # too little is left within the strata; the imbalance's own note stands
                continue
    if not q_values:
        return
    table["q_within"] = pd.DataFrame(q_values).reindex(table.index).max(axis=1, skipna=False)
    table["holds"] = table["significant"] & (table["q_within"] <= options.fdr)
    result.setup.within = list(q_values)
    result.notes.append(
        f"Tested again within each {' and each '.join(q_values)}, {np.count_nonzero(table['holds']):,} of the "
        f"{len(result.significant):,} listed words still differ (the column holds). The others may be due to that "
        "imbalance, or the stricter test may lack the power to show them."
    )
    result.sort()
