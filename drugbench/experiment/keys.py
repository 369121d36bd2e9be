"""The key under which a result is stored."""

from collections.abc import Iterable, Iterator

from drugbench.evaluation.seeds import digest
from drugbench.experiment.experiment import Experiment
from drugbench.experiment.provenance import code_digest
from drugbench.experiment.tasks import Kind, Split, Task


class Keys:
    """A result's key covers all that decides it, and nothing else that is in the config."""

    def __init__(self, experiment: Experiment) -> None:
        self.workload = workload = experiment.workload
        datasets, profiles = experiment.datasets, experiment.datasets.profiles
        self.common = digest(
            code_digest(), workload.config.seed, workload.config.cv.inner_folds,
            profiles.expression, workload.sample_codes, datasets.groups,
        )  # fmt: skip
        self.tissues = digest(profiles.tissues, workload.tissues)
        screen = datasets.screen
        screen_digest = digest(screen.potency, screen.drugs, screen.measures) if screen else ""
        self.models = {
            name: digest(
                recipe.definition.name, experiment.entries[name].params, experiment.points(name),
                experiment.code[name].fingerprints, recipe.selection, recipe.equalize, recipe.tune_for,
                profiles.gene_lists.get(recipe.selection.within or ""),
                (recipe.related_drugs, screen_digest) if recipe.reads_screen else "",
                digest(*profiles.views) if recipe.definition.takes_views else "",
                self.tissues if recipe.definition.reads_tissue else "",
            )
            for name, recipe in workload.recipes.items()
        }  # fmt: skip
        self._known: dict[str, str] = {}

    def _drug(self, drug: str) -> str:
        if (key := f"drug {drug}") not in self._known:
            data = self.workload.datasets[drug]
            self._known[key] = digest(
                self.common, data.labels, data.potency, data.cutoffs, data.measure, data.has_classes
            )
        return self._known[key]

    def _trial(self, name: str) -> str:
        if (key := f"cohort {name}") not in self._known:
            (cohort, barred), harmonizer = self.workload.trials[name], self.workload.harmonizer
            arrays = (cohort.genes, cohort.profiles.expression, cohort.profiles.tissues, *cohort.profiles.views, barred)
            self._known[key] = digest(*arrays, harmonizer.method, harmonizer.calibration, harmonizer.reference)
        return self._known[key]

    def tasks(self, split: Split, models: Iterable[str]) -> Iterator[Task]:
        workload, folds = self.workload, self.workload.config.cv.folds
        if split.kind is Kind.TEST:
            design = self._trial(split.part)
        elif split.kind in (Kind.FINAL, Kind.NETWORK):
            design = ""
        else:
            by_tissue = folds == "tissue" or split.kind is Kind.WITHIN_TISSUE
            design = digest(folds, workload.given_folds.get((split.drug, split.repeat)), self.tissues * by_tissue)
        place = digest(self._drug(split.drug), design, split.kind.value, *split[1:])
        for model in models:
            if model in workload.outside:
                yield Task(split, model, digest(place, *workload.outside[model][split.drug, split.repeat]))
            else:
                extras = workload.extras(model) if split.kind is Kind.CV else ""
                yield Task(split, model, digest(place, self.models[model], extras))
