"""The `data:` block of an experiment."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Scale = Literal["auto", "as_is", "linear", "counts"]


class Settings(BaseModel):
    """A block of the config. Each field's description is its line in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class DataSettings(Settings):
    """Where one data set lies, and how to read it."""

    expression: str = Field(description="The expression matrix: a path or a catalogue name.")
    response: str | None = Field(None, description="The response or outcome table: a path or a catalogue name.")
    measure: Literal["ec50", "ic50", "ln_ic50", "auc", "activity_area"] | None = Field(
        None, description="What the response measures. Leave it out for clinical outcomes."
    )
    column: str | None = Field(None, description="The column that holds the response.")
    scale: Scale = Field("auto", description="`auto`, `as_is`, `linear` or `counts`.")


class Locations(Settings):
    """How names in a config become files."""

    base: Path = Path()
    """The folder that paths are relative to."""
    offline: bool = False
