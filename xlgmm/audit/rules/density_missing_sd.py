"""A bell with no 1/σ before it."""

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
            role = Role(quantity, suspect.step - 1, None, (0,))
            yield from suspect.with_each_bell(
                lambda j, role=role: suspect.cells_with(role._replace(cluster=j)), form
            )

    def names(self, mend: Mend) -> bool:
        return mend.shows_in_e_step(lambda e: e.log_densities + e.log_widths)
