"""The headings by which columns are recognised, in order of preference. Case and punctuation do not count."""

ID_COLUMNS = (
    *("CCLE Cell Line Name", "COSMIC_ID", "COSMIC", "ModelID", "DepMap_ID", "BROAD_ID", "SANGER_MODEL_ID", "sanger_id"),
    *("CCLEName", "CCLE_ID", "ccle_name_2012", "RRID", "cellosaurus"),
)
NAME_COLUMNS = (
    *("cell_line", "cell_line_name", "Primary Cell Line Name", "Cell line primary name", "StrippedCellLineName"),
    *("model_name", "name", "line"),
)
SAMPLE_COLUMNS = ("sample", "sample_id", "sample_name", "geo_accession")
TISSUE_COLUMNS = ("tissue", "OncotreeLineage", "lineage", "Site_Primary", "primary_site")
PATIENT_COLUMNS = (
    *("patient", "patient_id", "donor", "donor_id", "subject", "subject_id", "individual", "bcr_patient_barcode"),
)

SUMMARIES = frozenset({"total", "totals", "grand total", "sum", "mean", "average", "median"})
"""What spreadsheets add below or beside a table, in lower case. None is a gene, a sample or a drug."""

SYMBOL_COLUMNS = (
    *("symbol", "gene symbol", "gene symbols", "hugo symbol", "hgnc symbol", "approved symbol", "gene name"),
    *("external gene name", "identifier", "ILMN_Gene"),
)
ENTREZ_COLUMNS = ("entrez", "entrez id", "entrez gene", "entrez gene id", "NCBI gene id", "gene id")
ENSEMBL_COLUMNS = ("ensembl", "ensembl id", "ensembl gene", "ensembl gene id", "gene stable id")
GENE_COLUMNS = (
    *(*SYMBOL_COLUMNS, "gene", "genes", *ENTREZ_COLUMNS, *ENSEMBL_COLUMNS),
    *("probe", "probe id", "probe set id", "ID_REF"),
)
