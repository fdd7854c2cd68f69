"""Whether correct sheets still pass when rewritten at random: python -m benchmarks.rewrites SEED"""

import random
import sys
from collections import Counter

import numpy as np

from tests.audit.mutations import outcome
from tests.audit.people import BATCHES, batch
from tests.audit.rewrites import is_plain, rewritten
from xlgmm.audit.audit import audit

rng, verdicts = random.Random(int(sys.argv[1])), Counter()
for layout in (layout for name in BATCHES for layout in batch(name)):
    if is_plain(draft := layout.build(None)):
        other = rewritten(draft, rng)
        if np.allclose(outcome(other), outcome(draft), 1e-9):
            report = audit(other.book())
            verdicts[report.verdict] += 1
            if report.verdict != "pass":
                print(layout.name, report.findings[:1], flush=True)
print(dict(verdicts))
