"""`drugbench label`."""

import logging
import os
from contextlib import ExitStack

from drugbench.labels.labelling import skipped_everything
from drugbench.pipeline.results import Tables
from drugbench.pipeline.session import ConfigSource, Session

log = logging.getLogger(__name__)


def name_skipped(session: Session) -> None:
    if all(one.skipped for one in session.drugs):
        raise skipped_everything(session.drugs)
    for one in session.drugs:
        if one.skipped:
            log.warning("Skipped %s: %s.", one.drug, one.skipped)


def label(
    config: ConfigSource, *, out: str | os.PathLike[str] | None = None, overwrite: bool = False, offline: bool = False
) -> Tables:
    """Derive each drug's cutoffs and labels: the tables `cutoffs`, `labels` and `samples`."""
    with ExitStack() as stack:
        session = Session(config, out, None, offline, stack)
        session.read(lock=True)
        name_skipped(session)
        session.claim(set(), overwrite)
        return Tables(session.folder)
