import gzip

import pandas as pd
import pytest

from drugbench.data.catalogue import find_entry
from drugbench.data.genes import align_genes, load_gene_list
from drugbench.errors import InputError

GENE_INFO = """#tax_id\tGeneID\tSymbol\tSynonyms\tdbXrefs
9606\t11\tAAA\tOLD1|SHARED\tMIM:1|Ensembl:ENSG00000000011
9606\t22\tBBB\tSHARED|AAA\tEnsembl:ENSG00000000022
9606\t33\tCCC\t-\t-
"""


def aligned(wanted, found, *args):
    ours, theirs = align_genes(pd.Index(wanted), pd.Index(found), *args)
    return [(wanted[i], found[j]) for i, j in zip(ours, theirs, strict=True)]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (["ERBB2", "HLA-A", "SEPT2"], ["Septin2", "hla.a", "erbb2"]),
        (["ERBB2 (2064)", "MYC (4609)"], ["MYC", "ERBB2"]),
        (["ERBB2 (2064)", "MYC (4609)"], ["4609", "2064"]),
        (["HER2|2064", "MYC|4609"], ["MYC..4609.", "ERBB2 (2064)"]),
        (["ENSG00000000011.4", "ENSG00000000022"], ["ENSG00000000022.9", "ENSG00000000011.5"]),
    ],
)
def test_genes_of_one_kind_align_without_a_table(here, mirror, wanted, found):
    assert aligned(wanted, found, here) == list(zip(wanted, found[::-1], strict=True))
    assert mirror.requests == []


def test_other_kinds_of_id_fetch_the_gene_table(here, mirror):
    mirror.serve(find_entry("gene-ids").all_files[0].url, gzip.compress(GENE_INFO.encode()))
    assert aligned(["BBB", "CCC", "AAA"], ["ENSG00000000011.2", "ENSG00000000022"], here) == [
        ("BBB", "ENSG00000000022"),
        ("AAA", "ENSG00000000011.2"),
    ]
    assert aligned(["33", "44"], ["AAA", "CCC"], here) == [("33", "CCC")]


def test_an_alias_counts_only_if_it_fits_one_gene_that_is_still_free(here, write):
    table = write("genes.tsv", GENE_INFO).name
    assert aligned(["AAA", "BBB"], ["SHARED", "OLD1"], here, table) == [("AAA", "OLD1")]
    assert aligned(["AAA", "BBB"], ["OLD1", "AAA"], here, table) == [("AAA", "AAA")]


@pytest.mark.parametrize(
    ("name", "text", "choice"),
    [
        ("a.txt", "# my genes\nTP53\n\nMYC  # the second\nTP53\n", ""),
        ("a.txt", "TP53, MYC\n", ""),
        ("a.txt", "Gene\r\nTP53\r\nMYC\r\n", ""),
        ("a.csv", "rank,Gene Symbol\n1,TP53\n2,MYC\n", ""),
        ("a.csv", '"","x"\n"1","TP53"\n"2","MYC"\n', ""),
        ("a.tsv", "list\tsymbol\npro\tTP53\nanti\tBCL2\npro\tMYC\n", "#pro"),
        ("a.gmt", "ONE\tabout\tTP53\tMYC\n", ""),
        ("a.gmt.gz", "ONE\t\tKRAS\nTWO\t\tTP53\tMYC\t\n", "#two"),
    ],
)
def test_gene_lists_in_each_format(here, write, name, text, choice):
    assert list(load_gene_list(write(name, text).name + choice, here)) == ["TP53", "MYC"]


def test_one_of_several_sets_must_be_named(here, write):
    with pytest.raises(InputError, match="gmt#SET"):
        load_gene_list(write("a.gmt", "ONE\t\tKRAS\nTWO\t\tMYC\n").name, here)


def test_apoptotic_genes_are_direct_annotations_without_the_negated(here, mirror):
    rows = [("P", "involved_in", 43065), ("N", "NOT|involved_in", 43065), ("A", "", 43066), ("O", "", 6915)]
    gaf = "!gaf-version: 2.2\n" + "".join(
        f"DB\tid\t{gene}1\t{how}\tGO:{term:07}\tref\tIDA\n" for gene, how, term in rows
    )
    mirror.serve(find_entry("go-apoptotic").all_files[0].url, gzip.compress(gaf.encode()))
    lists = [list(load_gene_list(f"go-{kind}apoptotic", here)) for kind in ("pro-", "anti-", "")]
    assert lists == [["P1"], ["A1"], ["A1", "P1"]]
    assert len(mirror.requests) == 1
