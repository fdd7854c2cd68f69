"""How `verify` does on a batch of layouts: python -m benchmarks.first_contact BATCH ..."""

import sys

from tests.audit.contact import score
from tests.audit.people import batch

print("| Batch | Correct sheets passed | Slips located | False passes | False fails |")
for name in sys.argv[1:]:
    clean = [score(one, None) for one in batch(name)]
    faulty = [score(one, slip) for one in batch(name) for slip in one.slips]
    shares = (f"{sum(one.is_right for one in own)} of {len(own)}" for own in (clean, faulty))
    passes = sum(one.report.verdict == "pass" for one in faulty)
    fails = sum(one.report.verdict == "fail" for one in clean)
    print("|", " | ".join(map(str, (name, *shares, passes, fails))), "|", flush=True)
