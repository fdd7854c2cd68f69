"""What the search for causes has to go on, once a run has been followed to its end."""

from functools import cache

from xlgmm.audit.faults import Explainer
from xlgmm.audit.mistakes import mistaken_steps
from xlgmm.audit.program import Node, ancestors
from xlgmm.audit.steps import Run
from xlgmm.audit.view import recognise


class Evidence:
    def __init__(self, run: Run, results: set[Node]) -> None:
        """`results` are lanes that no step needs, but that were checked as results of the fit."""
        self.run, self.fit, self.world = run, run.fit, run.world
        self.cells, self.lifted = run.fit.cells, run.fit.lifted
        self.needed = run.checked()
        self.checked = self.needed | ancestors(results)
        self.explainer = cache(self._explainer)

    def _explainer(self, level: int) -> Explainer:
        index = min(max((level + 1) // 2 - 1, 0), len(self.run.records) - 1)
        return Explainer(self.run, self.run.records[index])

    def usual_mistake(self, explainer: Explainer, node: Node) -> str | None:
        if recognise(self.world, explainer.step, [node])[node]:
            return None
        steps = mistaken_steps(explainer.step)
        return next(
            (name for name, step in steps if recognise(self.world, step, [node])[node]), None
        )
