"""The methods paragraph, written from a run's manifest."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from drugbench.report.comparing.comparison import Comparison
from drugbench.report.comparing.contests import Folds, Patients
from drugbench.report.runs import CONTROLS, Run
from drugbench.report.words import METRICS, counted, listed, measure_name

REFERENCES = {
    "Borisov et al. 2021": "Borisov N, Tkachev V, Sorokin M, Buzdin A (2021). FLOating-Window Projective Separator "
    "(FloWPS) machine learning approach to predict individual clinical efficiency of cancer drugs. "
    "Biol Life Sci Forum 7:23.",
    "Borisov et al. 2022": "Borisov N, Sorokin M, Zolotovskaya M, Borisov C, Buzdin A (2022). Shambhala-2: a protocol "
    "for uniformly shaped harmonization of gene expression profiles of various formats. Curr Protoc 2:e444.",
    "Costello et al. 2014": "Costello JC, Heiser LM, Georgii E, et al. (2014). A community effort to assess and "
    "improve drug sensitivity prediction algorithms. Nat Biotechnol 32:1202-1212.",
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics 44:837-845.",
    "Demšar 2006": "Demšar J (2006). Statistical comparisons of classifiers over multiple data sets. "
    "J Mach Learn Res 7:1-30.",
    "Geeleher et al. 2014": "Geeleher P, Cox NJ, Huang RS (2014). Clinical drug response can be predicted using "
    "baseline gene expression levels and in vitro drug sensitivity in cell lines. Genome Biol 15:R47.",
    "Holm 1979": "Holm S (1979). A simple sequentially rejective multiple test procedure. Scand J Stat 6:65-70.",
    "Johnson et al. 2007": "Johnson WE, Li C, Rabinovic A (2007). Adjusting batch effects in microarray expression "
    "data using empirical Bayes methods. Biostatistics 8:118-127.",
    "Kim et al. 2016": "Kim et al. (2016). Integrating domain specific knowledge and network analysis to predict "
    "drug sensitivity of cancer cell lines.",
    "Nadeau & Bengio 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization error. Mach Learn 52:239-281.",
    "Turki & Wei 2017": "Turki T, Wei Z (2017). A link prediction approach to cancer drug sensitivity prediction. "
    "BMC Syst Biol 11:94.",
}
RULES = {
    "cmax": "as sensitive below the {exposure} clinical Cmax divided by {margin:g} and resistant above {margin:g} "
    "times it (Kim et al. 2016)",
    "statistical": "by cutoffs 0.3 standard deviations either side of the mean response (Kim et al. 2016)",
    "published": "by the published cutoffs (Kim et al. 2016)",
    "median": "at the median response",
    "threshold": "by a fixed threshold ({threshold})",
    "outcome": "by their recorded outcome (sensitive: {sensitive}; resistant: {resistant})",
}
SELECTIONS = {
    "chi2": "the top {count} genes by a binned chi-square",
    "chi2_sums": "the top {count} genes by the chi-square of class sums",
    "variance": "the {count} most variable genes",
    "random": "{count} random genes",
    "auc": "the top {count} genes by AUC",
    "core_markers": "up to {count} core marker genes",
    "all": "all genes",
}
HARMONISERS = {
    "combat": "harmonised with the training data by ComBat (Johnson et al. 2007)",
    "shambhala": "harmonised with the training data by Shambhala-2 (Borisov et al. 2022)",
    "zscore": "harmonised with the training data by z-scores",
    "quantile": "harmonised with the training data by quantile normalisation",
    "rank": "harmonised with the training data by ranks",
    "none": "not harmonised with the training data",
}


def _data(run: Run) -> Iterator[str]:
    manifest, labels = run.manifest, run.config["labels"]
    expression, response = (PurePath(run.config["data"][key] or "").name for key in ("expression", "response"))
    measure = f"{measure_name(manifest['measure']['name'])} values" if manifest["measure"] else "outcomes"
    yield (
        f"{'Simulated expression' if run.simulated else 'Expression'} of {counted(manifest['genes'], 'gene')} "
        f"({expression}) was matched with {measure} ({response or expression}) for "
        f"{counted(manifest['samples'], 'sample')}."
    )
    if len(cutoffs := run["cutoffs"]):
        settings = labels | {key: ", ".join(map(str, labels[key])) for key in ("threshold", "sensitive", "resistant")}
        for rule, drugs in cutoffs[cutoffs.skipped.isna()].groupby("rule", sort=False).drug:
            which = listed(drugs) if len(drugs) <= 3 else f"{len(drugs)} drugs"
            yield f"For {which}, samples were classed {RULES[rule].format(**settings)}."
        if cutoffs.n_ambiguous.any():
            yield "Samples between the cutoffs were ambiguous, and did not count towards AUC, BAC or MCC."


def _selection(features: dict[str, Any]) -> str:
    return SELECTIONS[features["method"]].format(**features) + " of a given list" * bool(features["within"])


def _models(run: Run) -> Iterator[str]:
    by_paper, by_genes = defaultdict(list), defaultdict(list)
    for name, model in run.models.items():
        by_paper[model["paper"] if model["paper"] in REFERENCES else ""].append(name)
        if model["features"]:
            by_genes[_selection(model["features"])].append(name)
    groups = (listed(names, 50) + f" (after {paper})" * bool(paper) for paper, names in by_paper.items())
    yield f"The models were {'; '.join(groups)}."
    for genes, names in by_genes.items():
        several = len(names) > 1
        everyone = several and set(names) >= run.models.keys() - set(CONTROLS)
        who = "All predictors" if everyone else f"The model{'s' * several} {listed(names, 50)}"
        yield f"{who} used {genes}."
    if tuned := [name for name, model in run.models.items() if len(model["points"]) > 1]:
        inner = run.config["cv"]["inner_folds"]
        yield f"The parameters of {listed(tuned, 50)} were tuned by {inner}-fold inner cross-validation."
    if by_genes:
        yield "Gene selection, scaling and tuning used the training samples alone."
    if imported := [name for name, model in run.models.items() if model["model"] == "imported"]:
        yield f"The scores of {listed(imported)} came from another tool, whose training drugbench cannot check."
    if run.config["equalize_classes"]:
        yield "For classifiers, the larger class of each training set was thinned to the size of the smaller."
    if seeing := [name for name, model in run.models.items() if model["sees_cohort"]]:
        yield f"By design, {listed(seeing, 50)} saw the test samples' expression, but not their responses."


def _design(run: Run) -> Iterator[str]:
    cv = run.config["cv"]
    if len(folds := run["folds"]):
        schemes = {"loo": "leave-one-out", "tissue": "leave-one-tissue-out"}
        scheme = "supplied folds of" if cv["splits"] else schemes.get(cv["folds"], f"stratified {cv['folds']}-fold")
        repeats = counted(folds.repeat.nunique(), "repeat")
        yield f"Models were scored by {scheme} cross-validation ({repeats}, seed {run.config['seed']})."
        if run.leaves_one_out:
            yield (
                "Each training set also lost one sample of the other class; predictions were pooled, and intervals "
                "and tests taken from five stratified blocks of them."
            )
    if "fit" in run.progress and (cohorts := [cohort["name"] for cohort in run.config["test"]]):
        treatment = HARMONISERS[run.config["harmonize"]]
        yield f"Trained models were tested on {listed(cohorts)}, whose expression was {treatment}."


def _tests(comparison: Comparison) -> Iterator[str]:
    if any(isinstance(contest, Folds) for contest in comparison.contests):
        yield (
            f"Within a drug, 95% intervals and paired t-tests of {METRICS[comparison.metric]} used the corrected "
            "standard error (Nadeau & Bengio 2003), with one degree of freedom fewer than there were folds."
        )
    if any(isinstance(contest, Patients) for contest in comparison.contests):
        yield (
            "On a test cohort, AUCs were compared by DeLong's test (DeLong et al. 1988), and with chance by the "
            "Mann-Whitney test."
        )
    if comparison.overall:
        yield (
            "Across drugs, models were compared by Wilcoxon's signed-rank test, and by Friedman's test with "
            "Nemenyi's critical difference (Demšar 2006)."
        )
    if comparison.contests:
        yield (
            "Tests were two-sided at 5%. Those between models, against tissue and against chance were each adjusted "
            "as one family (Holm 1979)."
        )


def methods(run: Run, comparison: Comparison) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    versions = run.manifest["versions"]
    software = f"The analysis used drugbench {versions['drugbench']} and scikit-learn {versions['scikit-learn']}."
    text = " ".join([*_data(run), *(_models(run) if run.models else ()), *_design(run), *_tests(comparison), software])
    return text, [reference for key, reference in REFERENCES.items() if key in text]
