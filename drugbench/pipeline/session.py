"""One command's hold on a run folder: whose results are in it, and which of them still belong."""

import logging
import logging.handlers
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from drugbench.data.load import load_study
from drugbench.data.settings import Locations
from drugbench.errors import InputError
from drugbench.evaluation.seeds import digest
from drugbench.experiment import tables
from drugbench.experiment.folder import COMPUTED, DERIVED, LOG, MANIFEST, RunFolder
from drugbench.experiment.identity import further_checksums, named_files, stage_digests
from drugbench.experiment.provenance import versions
from drugbench.experiment.reading import read_config
from drugbench.labels.labelling import Labeller
from drugbench.labels.tables import cutoff_table, label_table

log = logging.getLogger(__name__)

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]
LABEL_TABLES = ("cutoffs", "labels", "samples")
MEASURE_FACTS = ("name", "unit", "potency_unit", "direction")
LOG_FORMAT = logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")


class Session:
    """A config with its data read and labelled, and the folder that its results go to."""

    def __init__(
        self,
        source: ConfigSource,
        out: str | os.PathLike[str] | None,
        repeats: int | None,
        offline: bool,
        stack: ExitStack,
    ) -> None:
        self.path = None if isinstance(source, Mapping) else Path(source)
        self.config = read_config(self.path or source)  # type: ignore[arg-type]
        self.name = self.path.stem if self.path else "experiment"
        self.folder = RunFolder(Path(out or Path("results", self.name)))
        self.calls_for_crossval = self.config.calls_for_crossval
        if repeats is not None:
            if repeats < 1:
                raise InputError(f"repeats is {repeats}.", "Give 1 or more.")
            self.config = self.config.model_copy(update={"cv": self.config.cv.model_copy(update={"repeats": repeats})})
        self.locations = Locations(base=self.path.parent if self.path else Path(), offline=offline)
        self._stack = stack
        # Until the folder is ours, its log is not ours to write.
        self._log = logging.handlers.MemoryHandler(capacity=1)
        stack.enter_context(_logging_to(self._log))

    def read(self, *, lock: bool) -> None:
        """Read and label the data. A folder that is in use is refused first, since reading can take a while."""
        if lock and self.folder.exists:
            self._stack.enter_context(self.folder.locked())
        study = load_study(self.config.data, self.locations)
        log.info("Read %d samples x %d genes.", *study.expression.shape)
        for guess in study.guesses:
            log.info("%s", guess)
        self.labeller = Labeller(study, self.config.labels, self.locations)
        self.drugs = self.labeller.label_all(self.config.drugs)

    @cached_property
    def _identity(self) -> dict[str, Any]:
        """Which experiment this is, and a digest of what each stage's outputs rest on."""
        if self.path:
            # Both paths count, so that neither the folder alone nor the whole project stops matching when it is moved.
            names = [str(self.path.resolve()), os.path.relpath(self.path, self.folder.path)]
        else:
            names = [f"a dict for {self.config.data.expression} ({digest(self.config.data, self.config.drugs)[:8]})"]
        return {
            "names": names,
            "stages": stage_digests(self.config, self.locations.base, self.labeller.study, self.drugs),
        }

    def check_folder(self, keys: set[str], overwrite: bool) -> None:
        """Refuse to replace an input, or another experiment's results unless this one repeats them all."""
        folder, ours = self.folder, self._identity
        folder.check_free([MANIFEST, LOG, *map(tables.file_of, (*LABEL_TABLES, *tables.STAGE_OF))])
        if not folder.exists:
            return
        outputs = {(folder.path / name).resolve() for name in folder.store.files()}
        for name, path in named_files(self.config.model_dump(mode="json"), self.locations.base):
            if path.resolve() in outputs:
                way_out = "Copy it out of the folder first, or choose another --out."
                raise InputError(f"the config reads {name}, which this run would replace.", way_out)
        theirs = folder.store.note("experiment")
        if overwrite or not theirs or theirs["stages"] == ours["stages"] or set(theirs["names"]) & set(ours["names"]):
            return
        if not (planned := folder.store.planned_keys()) or not planned <= keys:
            raise InputError(
                f"{folder.path} holds the results of another experiment, {theirs['names'][0]}.",
                "Choose another --out, or add --overwrite to replace them.",
            )

    def claim(self, keys: set[str], overwrite: bool, models: str | None = None) -> None:
        """Take the folder, clear out what no longer belongs, and write the labels. `models` digests users' code too."""
        folder = self.folder
        self.check_folder(keys, overwrite)
        self._stack.enter_context(folder.locked())
        self.check_folder(keys, overwrite)  # Another job may have come and gone before the lock was ours.
        folder.store.add_file(LOG, "log")
        file = logging.FileHandler(folder.path / LOG, encoding="utf-8")
        file.setFormatter(LOG_FORMAT)
        self._log.setTarget(file)
        self._stack.callback(_close, self._log, file)

        self._remove_outdated(models)
        if not (folder.store.note("label finished") and folder.has("label") and folder.has("manifest")):
            self._write_labels()

    def _remove_outdated(self, models: str | None) -> None:
        folder, store, ours = self.folder, self.folder.store, self._identity
        theirs = store.note("experiment") or {"stages": {}, "models": None}
        edited = models and theirs["models"] not in (None, models)
        outdated = [stage for stage in COMPUTED if edited or theirs["stages"].get(stage) != ours["stages"][stage]]
        if written := [stage for stage in outdated if folder.has(stage)]:
            log.info("The config or its files have changed, so the outputs of %s are removed.", " and ".join(written))
        if outdated:
            folder.remove(*DERIVED, *outdated, "label")
        for stage in outdated:
            store.set_plan(stage, [], None)
        known = None if len(outdated) == len(COMPUTED) else theirs["models"]
        store.set_note("experiment", ours | {"models": models or known})

    def _write_labels(self) -> None:
        folder, study = self.folder, self.labeller.study
        frames = (cutoff_table(self.labeller, self.drugs), label_table(study, self.drugs), study.matching)
        for name, frame in zip(LABEL_TABLES, frames, strict=True):
            folder.write_table(name, frame, "label")
        settings = self.config.model_dump(mode="json") | {"labels": self.labeller.settings.model_dump(mode="json")}
        earlier = folder.manifest
        kept = {stage: earlier["stages"][stage] for stage in folder.progress() if stage in earlier.get("stages", ())}
        if "crossval" in kept:
            settings["cv"] = earlier["config"]["cv"]
        measure = study.measure and {key: getattr(study.measure, key) for key in MEASURE_FACTS}
        described = {
            "name": self.name,
            "config": settings,
            "measure": measure,
            "samples": len(study.samples),
            "genes": len(study.genes),
            "checksums": dict(study.checksums) | further_checksums(settings, self.locations.base),
            "versions": versions(),
            "guesses": list(study.guesses),
            "stages": kept,
        }
        still_true = ["models"] * bool(kept) + ["cohorts"] * ("fit" in kept)
        folder.update_manifest(described | {key: earlier[key] for key in still_true})
        folder.store.set_note("label finished", True)


def _close(buffer: logging.Handler, file: logging.Handler) -> None:
    with suppress(OSError):  # A full disk is reported once, by the write that met it first.
        buffer.flush()
        file.close()


@contextmanager
def _logging_to(handler: logging.Handler) -> Iterator[None]:
    logger = logging.getLogger("drugbench")
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
