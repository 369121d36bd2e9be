"""Rebuild the data of `drugbench init --template cohort`: the Chiaretti ALL cohort, cut to its most variable probes.

It needs Debian's r-bioc-all 1.40.0-1 unpacked, and pandas and rdata 1.1 from PyPI. It does not need R.

    apt-get download r-bioc-all && dpkg -x r-bioc-all_*.deb unpacked
    pip install pandas rdata
    python scripts/build_cohort_example.py unpacked
"""

import argparse
from pathlib import Path

import pandas as pd
from rdata.conversion import convert
from rdata.parser import RObject, parse_file

TEMPLATE = Path(__file__).resolve().parents[1] / "drugbench" / "templates" / "cohort"
PROBES = 3000
CREDITS = """\
# The example cohort

{patients} patients with acute lymphoblastic leukaemia, from the Ritz Laboratory at the Dana-Farber Cancer Institute,
on Affymetrix HG-U95Av2 arrays normalised by RMA (log2).

> Sabina Chiaretti, Xiaochun Li, Robert Gentleman, Antonella Vitale, Marco Vignetti, Franco Mandelli, Jerome Ritz and
> Robin Foa. Gene expression profile of adult T-cell acute lymphocytic leukemia identifies distinct subsets of patients
> with different response to therapy and survival. Blood 103(7), 2004.

The data come from the Bioconductor package [ALL](https://bioconductor.org/packages/ALL/) 1.40.0, by way of Debian's
r-bioc-all. Copyright 2012-2019 Xiaochun Li. Both data files are under the Artistic License 2.0, whose text is in
Artistic-2.0.txt, and not under drugbench's own licence.

## How this copy differs from the package

- expression.csv.gz holds the {probes:,} most variable of the {all_probes:,} probes, rounded to two decimals.
  Control probes are left out. The choice uses no outcome.
- Sample names have the prefix `ALL-`, so that spreadsheets keep their leading zeros.
- outcomes.csv holds five of the package's annotations:

| Column | Meaning |
| --- | --- |
| remission | `CR`, complete remission ({CR} patients); `REF`, refractory ({REF}); blank if unknown ({unknown}) |
| lineage | `B` or `T` cell: the first letter of the package's `BT` |
| molecular_subtype | the package's `mol.biol` |
| sex | `F` or `M` |
| age | in years, at entry |
"""


def members(pairs: RObject) -> dict[str, RObject]:
    """An R pairlist by name. The whole ExpressionSet cannot be converted, as it drags along unevaluated R code."""
    found = {}
    while pairs.value is not None:
        symbol = pairs.tag.referenced_object or pairs.tag
        found[symbol.value.value.decode()], pairs = pairs.value
    return found


def read_cohort(package: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Probes by samples, and samples by annotations."""
    saved = parse_file(package / "usr/lib/R/site-library/ALL/data/ALL.rda")
    slots = members(members(saved.object)["ALL"].attributes)
    expression = convert(members(slots["assayData"].value.frame)["exprs"], default_encoding="ascii").to_pandas()
    patients = convert(slots["phenoData"], default_encoding="ascii").data
    return expression.add_prefix("ALL-"), patients.add_prefix("ALL-", axis="index")


def licence_text(package: Path) -> str:
    """The last paragraph of Debian's copyright file, which indents each line and writes an empty one as a dot."""
    text = (package / "usr/share/doc/r-bioc-all/copyright").read_text().rpartition("License: Artistic-2.0\n")[2]
    body = "".join("\n" if line == " ." else f"{line[1:]}\n" for line in text.splitlines())
    return f"The Artistic License 2.0\n\nCopyright (c) 2000-2006, The Perl Foundation.\n\n{body}"


def build(package: Path) -> None:
    expression, patients = read_cohort(package)
    variances = expression[~expression.index.str.startswith("AFFX")].var(axis="columns")
    kept = expression.loc[variances.nlargest(PROBES).index].sort_index()
    outcomes = pd.DataFrame(
        {
            "remission": patients["remission"],
            "lineage": patients["BT"].str[0],
            "molecular_subtype": patients["mol.biol"],
            "sex": patients["sex"],
            "age": patients["age"].astype("Int64"),
        }
    )
    counts = outcomes["remission"].astype("string").fillna("unknown").value_counts()

    TEMPLATE.mkdir(parents=True, exist_ok=True)
    # Without a time stamp in the archive, a rebuild gives the same bytes.
    gzip = {"method": "gzip", "mtime": 0}
    kept.to_csv(TEMPLATE / "expression.csv.gz", index_label="probe", float_format="%.2f", compression=gzip)
    outcomes.to_csv(TEMPLATE / "outcomes.csv", index_label="sample")
    credits = CREDITS.format(patients=len(outcomes), probes=PROBES, all_probes=len(expression), **counts)
    (TEMPLATE / "CREDITS.md").write_text(credits)
    (TEMPLATE / "Artistic-2.0.txt").write_text(licence_text(package))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", type=Path, help="the folder into which r-bioc-all was unpacked")
    build(parser.parse_args().package)
