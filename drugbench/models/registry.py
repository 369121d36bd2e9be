"""Every built-in model, by name."""

from drugbench.models import blend, classifiers, controls, flowps, link, nbc, regressors

FAMILIES = {
    "ours": blend.DEFINITIONS,
    "network classifier": nbc.DEFINITIONS,
    "classifier": classifiers.DEFINITIONS,
    "regressor": regressors.DEFINITIONS,
    "link prediction": link.DEFINITIONS,
    "FloWPS": flowps.DEFINITIONS,
    "control": controls.DEFINITIONS,
}
MODELS = {definition.name: definition for family in FAMILIES.values() for definition in family}
