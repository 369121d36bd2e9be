"""The `labels:` block of an experiment."""

from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from drugbench.data.settings import OneOrMore, Positive, Settings

RULE_OF_KEY = {
    "margin": "cmax",
    "exposure": "cmax",
    "cmax_um": "cmax",
    "cmax_table": "cmax",
    "threshold": "threshold",
    "sensitive": "outcome",
    "resistant": "outcome",
}


class LabelSettings(Settings):
    """How responses become sensitive and resistant."""

    rule: Literal["cmax", "statistical", "published", "median", "threshold", "outcome"] = Field(
        "cmax", description="`cmax`, `statistical`, `published`, `median`, `threshold` or `outcome`."
    )
    margin: FiniteFloat = Field(
        1.5, ge=1, description="`cmax`: sensitive below Cmax / margin, resistant above Cmax x margin."
    )
    exposure: Literal["total", "unbound"] = Field("total", description="`cmax`: use the `total` or `unbound` Cmax.")
    cmax_um: dict[str, Positive] = Field({}, description="`cmax`: your own values in uM, by drug.")
    cmax_table: str | None = Field(
        None, description="`cmax`: your own table, with `drug`, `cmax_um` and optionally `cmax_unbound_um`, `source`."
    )
    threshold: Annotated[list[FiniteFloat], OneOrMore] = Field(
        [], max_length=2, description="`threshold`: a value in the measure's unit (uM, not `data.unit`), or two."
    )
    sensitive: Annotated[list[str], OneOrMore] = Field([], description="`outcome`: the values of a responder.")
    resistant: Annotated[list[str], OneOrMore] = Field([], description="`outcome`: the values of a non-responder.")
    min_per_class: int = Field(10, ge=2, description="A drug with fewer samples in a class is skipped.")

    @model_validator(mode="after")
    def _keys_fit_the_rule(self) -> Self:
        for key, rule in RULE_OF_KEY.items():
            if rule != self.rule and getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"`{key}` belongs to `rule: {rule}`, but the rule is `{self.rule}`. Change either")
        if self.rule == "threshold" and not self.threshold:
            raise ValueError("`rule: threshold` needs a value, such as `threshold: 1.0`")
        if self.rule == "outcome" and not (self.sensitive and self.resistant):
            raise ValueError("`rule: outcome` needs both lists, such as `sensitive: [CR, PR]` and `resistant: [PD]`")
        return self
