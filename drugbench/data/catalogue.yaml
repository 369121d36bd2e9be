# Public data, by the name that `drugbench fetch` and a config know it by. docs/fetch.md explains the keys.

# Cell lines

ccle-response:
  title: CCLE, 24 drugs on 504 lines (EC50, IC50, activity area)
  citation: &barretina Barretina et al. 2012, Nature 483:603
  terms: &ccle-terms No licence is known for the Broad Institute's legacy files.
  files:
    response:
      url: https://data.broadinstitute.org/ccle_legacy_data/pharmacological_profiling/CCLE_NP24.2009_Drug_data_2015.02.24.csv
      size: 2393993
      sha256: 9dce1a7d4c27627bcb3b5c2e6d14873955aac2906e5d44ad344c265a491404e5
ccle-expression:
  title: CCLE arrays, 18,988 genes on 1,037 lines
  citation: *barretina
  terms: *ccle-terms
  notes: The evidence for this address is old. The same arrays are GEO's GSE36133.
  files:
    expression:
      url: https://data.broadinstitute.org/ccle_legacy_data/mRNA_expression/CCLE_Expression_Entrez_2012-09-29.gct
depmap-expression:
  title: DepMap 24Q4 RNA-seq, log2(TPM + 1) of protein-coding genes
  citation: &depmap DepMap 24Q4 Public, Broad Institute, doi:10.25452/figshare.plus.27993248.v1
  terms: CC BY 4.0
  files:
    expression:
      url: https://ndownloader.figshare.com/files/51065489
      name: OmicsExpressionProteinCodingGenesTPMLogp1.csv
      size: 506628654
      sha256: 2a71dc94110efcc0221eae821bb93a9f03b54bea16f005818911a09d33383d56
  expression: {ids: depmap-models}
depmap-models:
  title: DepMap 24Q4 models, with CCLE, COSMIC and Sanger ids, tissue and donor
  citation: *depmap
  terms: CC BY 4.0
  files:
    ids:
      url: https://ndownloader.figshare.com/files/51065297
      name: Model.csv
      size: 645696
      sha256: b7a0c1385e6cef30132b56aff61f1261d11e3f490490b355c430d32ee0dbdcfa
gdsc1:
  title: GDSC1 fitted curves, release 8.4 (ln IC50, AUC)
  citation: &gdsc Yang et al. 2013, Nucleic Acids Res 41:D955; Iorio et al. 2016, Cell 166:740
  terms: &sanger-terms For internal research and education; no commercial services or redistribution (https://depmap.sanger.ac.uk/documentation/data-usage-policy/).
  files:
    response:
      url: https://ftp.sanger.ac.uk/pub/project/cancerrxgene/releases/release-8.4/GDSC1_fitted_dose_response_24Jul22.csv
      size: 54084519
  response: {measure: ln_ic50}
gdsc2:
  title: GDSC2 fitted curves, release 8.4 (ln IC50, AUC)
  citation: *gdsc
  terms: *sanger-terms
  files:
    response:
      url: https://ftp.sanger.ac.uk/pub/project/cancerrxgene/releases/release-8.4/GDSC2_fitted_dose_response_24Jul22.csv
      size: 39834719
      sha256: 9d6dc82b9a072bb00b6139dcd6c4c11de1e047f210382fb726e92ab8dd0eae2a
  response: {measure: ln_ic50}
gdsc1-8.5:
  title: GDSC1 fitted curves, release 8.5
  citation: *gdsc
  terms: *sanger-terms
  files:
    response:
      url: https://cmp.cog.sanger.ac.uk/download/GDSC1_fitted_dose_response_27Oct23.xlsx
      size: 30348857
      sha256: 6dfad242263d93b6814cc51146b15346d3c69abe1aba834a0977ba9e3fd3b6a5
  response: {measure: ln_ic50, ids: sanger-models}
gdsc2-8.5:
  title: GDSC2 fitted curves, release 8.5
  citation: *gdsc
  terms: *sanger-terms
  notes: cog.sanger.ac.uk serves a different file of the same name, which fails the checksum.
  files:
    response:
      url: https://cmp.cog.sanger.ac.uk/download/GDSC2_fitted_dose_response_27Oct23.xlsx
      size: 22112537
      sha256: 0e99120a14a003dcbd3c27c020f1cfd35e38ee091067a2406f66c0d4dbc1c899
  response: {measure: ln_ic50, ids: sanger-models}
gdsc-release5:
  title: GDSC release 5, ln IC50 of 139 drugs, as Kim et al. used
  citation: Yang et al. 2013, Nucleic Acids Res 41:D955
  terms: *sanger-terms
  notes: The evidence for this address is from 2015.
  files:
    response:
      url: https://ftp.sanger.ac.uk/pub/project/cancerrxgene/releases/release-5.0/gdsc_manova_input_w5.csv
  response: {measure: ln_ic50}
gdsc-expression:
  title: GDSC arrays (RMA), Ensembl genes on 1,018 lines by COSMIC id
  citation: *gdsc
  terms: *sanger-terms
  files:
    expression:
      url: https://ftp.sanger.ac.uk/pub/project/cancerrxgene/releases/release-6.0/sanger1018_brainarray_ensemblgene_rma.txt.gz
      size: 141390873
      sha256: 90fe07de1a72fa9f4fdcbdfc0c0bb23c70b1435bac2adad7e99c2f2bb154ca93
gdsc-compounds:
  title: GDSC's drug ids, names and synonyms, release 8.4
  citation: *gdsc
  terms: *sanger-terms
  files:
    drug_names:
      url: https://cog.sanger.ac.uk/cancerrxgene/GDSC_release8.4/screened_compounds_rel_8.4.csv
sanger-models:
  title: Cell Model Passports, with COSMIC, DepMap and CCLE ids, tissue and donor
  citation: van der Meer et al. 2019, Nucleic Acids Res 47:D923
  terms: *sanger-terms
  files:
    ids:
      url: https://cog.sanger.ac.uk/cmp/download/model_list_20260921.csv
      size: 957555
      sha256: 419f65d1d6534454194f1a744550fab632cd1d7411f6b13411a885735aa37006

# Genes

gene-ids:
  title: Human symbols, aliases, Entrez and Ensembl ids
  citation: NCBI Gene
  terms: NCBI places no limits on its use.
  notes: NCBI rewrites this file often, so it has no checksum. The first copy is kept.
  files:
    gene_ids:
      url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz
go-pro-apoptotic:
  title: Genes directly annotated with positive regulation of apoptosis
  citation: &go Gene Ontology Consortium, release 2026-05-19
  terms: CC BY 4.0
  files: &go-files
    gene_list:
      url: http://release.geneontology.org/2026-05-19/annotations/goa_human.gaf.gz
      size: 15041996
  go_terms: ["GO:0043065"]
go-anti-apoptotic:
  title: Genes directly annotated with negative regulation of apoptosis
  citation: *go
  terms: CC BY 4.0
  files: *go-files
  go_terms: ["GO:0043066"]
go-apoptotic:
  title: The pro- and anti-apoptotic genes together
  citation: *go
  terms: CC BY 4.0
  files: *go-files
  go_terms: ["GO:0043065", "GO:0043066"]

# The trials of Turki and Wei 2017

GSE6434: &docetaxel
  title: Breast cancer, docetaxel, 24 patients
  citation: Chang et al. 2003, Lancet 362:362
  notes: The series has no field for response, so GEO's data set GDS360, which has, is used for both.
  geo: GDS360
  response: {column: disease state}
  labels: {rule: outcome, sensitive: [docetaxel sensitive tumor], resistant: [docetaxel resistant tumor]}
GDS360: *docetaxel
GSE9782:
  title: Myeloma, bortezomib, 188 patients
  citation: Mulligan et al. 2007, Blood 109:3177
  notes: R includes minimal response, and 19 patients are not evaluable (IE). GSE9782-GPL97 has the same patients' other array.
  geo: GSE9782-GPL96
  samples: {where: {treatment: PS341}}
  response: {column: PGx_Responder}
  labels: {rule: outcome, sensitive: [R], resistant: [NR]}
GSE33072:
  title: Lung cancer (BATTLE), erlotinib, 25 patients
  citation: Byers et al. 2013, Clin Cancer Res 19:279
  notes: There is no response class. Progression-free survival is cut at 1.86 months, as MOLI does, without regard to censoring.
  geo: GSE33072
  samples: {where: {treatment: erlotinib}}
  response: {column: progression-free survival time (months)}
  labels: {rule: threshold, threshold: 1.86}
GSE18864:
  title: Triple-negative breast cancer, cisplatin, 24 patients
  citation: Silver et al. 2010, J Clin Oncol 28:1145
  notes: 60 further arrays are not of the trial. A Miller-Payne score of 3 or more is sensitive; the paper's classes are not in GEO.
  geo: GSE18864
  samples: {where: {miller-payne response: [0, 1, 2, 3, 4, 5]}}
  response: {column: miller-payne response}
  labels: {rule: outcome, sensitive: [3, 4, 5], resistant: [0, 1, 2]}

# The cohorts of Borisov et al. 2021, Table 1, of which GSE9782 is one too

GSE25066:
  title: Breast cancer, taxane and anthracycline, 508 patients
  citation: Hatzis et al. 2011, JAMA 305:1873
  notes: 188 patients are also in GSE20194 under other ids, so neither can test a model of the other.
  geo: GSE25066
  response: {column: pathologic_response_pcr_rd}
  labels: {rule: outcome, sensitive: [pCR], resistant: [RD]}
GSE41998:
  title: Breast cancer, doxorubicin and cyclophosphamide then paclitaxel, 127 patients
  citation: Horak et al. 2013, Clin Cancer Res 19:1587
  notes: The other arm is Ixabepilone. A `pcr` of 0 is ambiguous, and counts as missing.
  geo: GSE41998
  samples: {where: {treatment arm: Paclitaxel}}
  response: {column: pcr}
  labels: {rule: outcome, sensitive: ["Yes"], resistant: ["No"]}
GSE39754:
  title: Myeloma, vincristine, doxorubicin and dexamethasone
  citation: Chauhan et al. 2012, Cancer Cell 22:345
  notes: The values of the response field are not known, so list them under `labels`. Healthy donors are included; see `diagnosis`.
  geo: GSE39754
  response: {column: treatment_response}
GSE68871:
  title: Myeloma, bortezomib, thalidomide and dexamethasone, 118 patients
  citation: Terragna et al. 2016, Oncotarget 7:9666
  notes: Here nCR means near complete response.
  geo: GSE68871
  response: {column: response to vtd therapy}
  labels: {rule: outcome, sensitive: [CR, nCR, VGPR], resistant: [PR, SD]}
GSE55145:
  title: Myeloma, bortezomib, 67 patients
  citation: Amin et al. 2014, Leukemia 28:2229
  notes: The series' table is empty, so values come from its supplement. The response's values are not known, so list them under `labels`.
  geo: GSE55145
  files:
    expression:
      url: https://ftp.ncbi.nlm.nih.gov/geo/series/GSE55nnn/GSE55145/suppl/GSE55145_matrix_ifm67.txt.gz
  expression: {probes: GPL570}
  response:
    column: post-induction (bortezomib) treatment response
    sample_column: title
    sample_pattern: ^ifm67_\d+
GSE19784:
  title: Myeloma, bortezomib, doxorubicin and dexamethasone
  citation: Broyl et al. 2010, Blood 116:2543
  notes: "GEO has no outcomes. The FloWPS paper splits it by stage, as `where: {iss: I}`, II or III does."
  geo: GSE19784
GSE2658:
  title: Myeloma
  citation: Zhan et al. 2006, Blood 108:2020
  notes: No response field is known.
  geo: GSE2658
GSE18728:
  title: Breast cancer, docetaxel and capecitabine, 21 patients at baseline
  citation: Korde et al. 2010, Breast Cancer Res Treat 119:685
  notes: All time points together are 61 arrays of 28 patients.
  geo: GSE18728
  samples: {where: {time point: bl}, patient_column: upin}
  response: {column: response category}
  labels: {rule: outcome, sensitive: [R], resistant: [NR]}
GSE20181:
  title: Breast cancer, letrozole, before treatment
  citation: Miller and Larionov 2010, Breast Cancer Res 12:R52
  notes: Which field holds `responder`, `nonresponder` and `not assessable` is not known. Titles are the patient's number and A, B or C; A is taken as the baseline.
  geo: GSE20181
  samples: {where: {title: '/^\d+A/'}, patient_column: title, patient_pattern: '^(\d+)'}
GSE20194:
  title: Breast cancer, paclitaxel and FAC or FEC, 278 arrays of 248 patients
  citation: Popovici et al. 2010, Breast Cancer Res 12:R5
  notes: 188 patients are also in GSE25066 under other ids, so neither can test a model of the other.
  geo: GSE20194
  samples: {patient_column: source_name, patient_pattern: 'Sample ID -- ([^,]+)'}
  response: {column: pcr_vs_rd}
  labels: {rule: outcome, sensitive: [pCR], resistant: [RD]}
GSE23988:
  title: Breast cancer, docetaxel and capecitabine, 61 patients
  citation: Iwamoto et al. 2011, J Natl Cancer Inst 103:264
  notes: Nearly all patients are also in GSE42822, so neither can test a model of the other.
  geo: GSE23988
  response: {column: pcr.v.rd}
  labels: {rule: outcome, sensitive: [pCR], resistant: [RD]}
GSE32646:
  title: Breast cancer, paclitaxel and FEC, 115 patients
  citation: Miyake et al. 2012, Cancer Sci 103:913
  notes: Here nCR means no complete response.
  geo: GSE32646
  response: {column: pathologic response pcr ncr}
  labels: {rule: outcome, sensitive: [pCR], resistant: [nCR]}
GSE37946:
  title: Breast cancer, trastuzumab, 50 patients
  citation: Liu et al. 2012, Proc Natl Acad Sci USA 109:5832
  notes: The response field is not known. There should be 27 pCR and 23 RD.
  geo: GSE37946
GSE42822:
  title: Breast cancer, FEC then docetaxel and capecitabine, 91 patients
  citation: Shen et al. 2012, BMC Med Genomics 5:51
  notes: About 60 patients are also in GSE23988, so neither can test a model of the other. 25 also had trastuzumab; see `treatment.type`.
  geo: GSE42822
  response: {column: pcr (1) vs rd (0)}
  labels: {rule: outcome, sensitive: [1], resistant: [0]}
GSE5122:
  title: Acute myeloid leukaemia, tipifarnib, 58 patients
  citation: Raponi et al. 2007, Clin Cancer Res 13:2254
  notes: The response field is not known. The FloWPS paper counts stable disease as response, which gives 13 and 44.
  geo: GSE5122
GSE59515:
  title: Breast cancer, letrozole, 25 patients before treatment
  citation: Turnbull et al. 2015, J Clin Oncol 33:2270
  notes: Each patient has three arrays. The spelling of the responses is not known; any other than those listed is reported.
  geo: GSE59515
  samples: {where: {time point: pre-treatment}, patient_column: patient id}
  response: {column: clinical response}
  labels: {rule: outcome, sensitive: [responder], resistant: [non-responder, nonresponder]}
TCGA-LGG:
  title: Low-grade glioma, temozolomide
  citation: &tcga The Cancer Genome Atlas, through UCSC Xena (Goldman et al. 2020, Nat Biotechnol 38:675) and the GDC
  terms: &gdc-terms Open-access data, under the NIH Genomic Data Sharing Policy.
  notes: &biotab The drug table has no fixed address. At the GDC, it is the project's Clinical Supplement in BCR Biotab format.
  files:
    expression:
      url: https://tcga-xena-hub.s3.us-east-1.amazonaws.com/download/TCGA.LGG.sampleMap%2FHiSeqV2.gz
    response: {name: nationwidechildrens.org_clinical_drug_lgg.txt}
  expression: &primary {where: {sample_type: primary tumour}}
  response:
    sample_column: bcr_patient_barcode
    column: treatment_best_response
    where: {pharmaceutical_therapy_drug_name: [Temozolomide, Temodar, Temodal, TMZ]}
    contradictions: drop
  labels: &recist
    rule: outcome
    sensitive: [Complete Response, Partial Response, Stable Disease]
    resistant: [Clinical Progressive Disease]
TCGA-LC:
  title: Lung cancer (LUAD and LUSC), paclitaxel
  citation: *tcga
  terms: *gdc-terms
  notes: *biotab
  files:
    expression:
      url: https://tcga-xena-hub.s3.us-east-1.amazonaws.com/download/TCGA.LUNG.sampleMap%2FHiSeqV2.gz
    response:
      - {name: nationwidechildrens.org_clinical_drug_luad.txt}
      - {name: nationwidechildrens.org_clinical_drug_lusc.txt}
  expression: *primary
  response:
    sample_column: bcr_patient_barcode
    column: treatment_best_response
    where: {pharmaceutical_therapy_drug_name: [Paclitaxel, Taxol]}
    contradictions: drop
  labels: *recist
TARGET-WT:
  title: Wilms tumour (TARGET-50)
  citation: &target TARGET, through UCSC Xena (Goldman et al. 2020, Nat Biotechnol 38:675)
  terms: *gdc-terms
  notes: &no-response No field for drug response is known, nor is the FloWPS paper's rule for labels.
  files:
    expression: {url: "https://gdc.xenahubs.net/download/TARGET-WT.star_tpm.tsv.gz"}
  expression: *primary
TARGET-ALL:
  title: Acute lymphoblastic leukaemia, phase 2 (TARGET-10)
  citation: *target
  terms: *gdc-terms
  notes: *no-response
  files:
    expression: {url: "https://gdc.xenahubs.net/download/TARGET-ALL-P2.star_tpm.tsv.gz"}
  expression: *primary
TARGET-AML:
  title: Acute myeloid leukaemia (TARGET-20)
  citation: *target
  terms: *gdc-terms
  notes: *no-response
  files:
    expression: {url: "https://gdc.xenahubs.net/download/TARGET-AML.star_tpm.tsv.gz"}
  expression: *primary
