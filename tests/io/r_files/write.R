# Writes the fixtures beside it: Rscript write.R
# Gene i of patient j is 10 * i + j + 0.5, and the first gene of the second patient is missing.
suppressMessages({library(Biobase); library(MultiAssayExperiment); library(Matrix); library(tibble)})

genes <- c("ATM", "BRCA1", "BRCA2", "CDH1", "EGFR", "ERBB2", "ESR1", "FOXA1", "GATA3", "KRAS", "PTEN", "SMAD4")
patients <- paste0("P", 1:6)
mrna <- outer(10 * 1:12, 1:6 + 0.5, "+")
dimnames(mrna) <- list(genes, patients)
mrna[1, 2] <- NA
counts <- mrna - 0.5
storage.mode(counts) <- "integer"
clinical <- data.frame(
  row.names = patients,
  age = c(51L, NA, 53:56),
  site = factor(c("Zürich", "Bern", NA, "Bern", "Bern", "Zürich"), levels = c("Zürich", "Bern")),
  town = iconv("Genève", "UTF-8", "latin1"),
  diagnosed = as.Date("2015-01-01") + 0:5,
  last_seen = as.POSIXct(format(as.Date("2015-01-01") + 0:5 + 100 * 1:6), tz = "Asia/Tokyo"),
  died = c(TRUE, FALSE, TRUE, TRUE, NA, FALSE)
)

for (kind in c("gzip", "bzip2", "xz")) saveRDS(mrna, paste0("matrix_", kind, ".rds"), compress = kind)
saveRDS(t(counts), "matrix_plain.rds", compress = FALSE, version = 2)
saveRDS(mrna, "matrix_ascii.rds", ascii = TRUE, compress = FALSE)
saveRDS(Matrix(mrna, sparse = TRUE), "sparse.rds")
saveRDS(as.data.frame(mrna), "frame.rds")
saveRDS(as_tibble(mrna, rownames = "gene"), "tibble.rds")
saveRDS(unname(mrna), "unnamed.rds")
saveRDS(list(abundance = mrna / 7, counts = mrna, length = mrna * 9, countsFromAbundance = "no"), "tximport.rds")

maf <- data.frame(Hugo_Symbol = genes, Tumor_Sample_Barcode = patients, Variant_Classification = "Missense_Mutation")
followed <- data.frame(id = patients, OS = I(survival::Surv(500 * 1:6, c(1, 0, 1, 1, 0, 0))))
saveRDS(list(mrna = mrna, mutation = maf, survival = followed), "list.rds")

helper <- compiler::cmpfun(function(x) stop("This must never run."))
bytes <- as.raw(1:3)
fit <- prcomp(t(mrna[-1, ]))
borrowed <- base::identity
delayedAssign("promised", stop("Nor must this."))
save(mrna, clinical, helper, bytes, fit, borrowed, promised, file = "workspace.RData", eval.promises = FALSE)
x <- mrna
save(x, file = "one_object.rda", compress = "xz")

probes <- paste0(200001:200012, "_at")
array <- `rownames<-`(mrna, probes)
features <- data.frame(ID = probes, `Gene Symbol` = genes, row.names = probes, check.names = FALSE)
saveRDS(
  ExpressionSet(assayDataNew(exprs = array, se.exprs = array / 100), AnnotatedDataFrame(clinical), AnnotatedDataFrame(features)),
  "expression_set.rds"
)

described <- DataFrame(clinical, plate = Rle(c("a", "b"), c(4, 2)), drugs = I(as.list(1:6)))
experiment <- SummarizedExperiment(list(length = mrna * 7, counts = counts, tpm = mrna), colData = described)
saveRDS(experiment, "summarized.rds")
ranges <- GRanges(rep(c("chr1", "chr2"), 6), IRanges(1000 * 1:12, width = 50))
ranged <- function(rows) SummarizedExperiment(unname(mrna), rowRanges = rows, colData = DataFrame(row.names = patients))
saveRDS(ranged(ranges), "peaks.rds")
saveRDS(ranged(setNames(ranges, genes)), "ranged.rds")
saveRDS(ranged(setNames(as(ranges, "GRangesList"), genes)), "ranged_list.rds")
saveRDS(SummarizedExperiment(list(Meth = mrna, Unmeth = mrna)), "two_signals.rds")

# Before 2019, and so in much published data, assays were held by a reference class.
old <- SummarizedExperiment(mrna)
# This has its layout and its nested compiled code, without the class's bulky definition.
fields <- setClass("Assays2018", contains = "environment")()
fields[[".->data"]] <- SimpleList(mrna)
fields[["data"]] <- compiler::cmpfun(eval(bquote(function() .(helper)(1))))
attr(old, "assays") <- fields
saveRDS(old, "old_assays.rds")

# Both assays call their columns s1, s2, ..., for different patients. The last of `protein` is P1's normal tissue.
columns <- paste0("s", 1:6)
tissue <- DataFrame(tissue = rep(c("Tumor", "Normal"), c(5, 1)), row.names = columns)
map <- DataFrame(
  assay = factor(rep(c("mrna", "protein"), each = 6)), primary = c(patients, patients[5:1], "P1"), colname = columns
)
protein <- SummarizedExperiment(`colnames<-`(cbind(mrna[, 5:1], 99), columns), colData = tissue)
assays <- list(mrna = `colnames<-`(mrna, columns), protein = protein)
saveRDS(MultiAssayExperiment(assays, clinical, map[12:1, ]), "multi_assay.rds")
