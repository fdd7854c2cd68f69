"""A bell that is not divided by its width."""

from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import Quantity, Role


class DensityMissingSd(Rule):
    kind, rank, is_method = "density-missing-sd", 63, True
    message = "The density is not divided by the standard deviation, which favours wide clusters."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        for quantity, form in ((Quantity.SD, "{}/{}"), (Quantity.VARIANCE, "{}/SQRT({})")):
            roles = (Role(quantity, suspect.step - 1, j, (0,)) for j in range(suspect.trace.k))
            yield from suspect.with_each_bell(
                list(map(suspect.cells_with, roles)).__getitem__, form
            )

    def names(self, mend: Mend) -> bool:
        return mend.shows_in_e_step(lambda e: e.log_densities + e.log_widths)
