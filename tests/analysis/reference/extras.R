# R's answers on trial.tsv for named covariates, the C-index, restricted means and an interaction.
# Run in this folder: Rscript extras.R
library(survival)
d <- read.delim("trial.tsv", stringsAsFactors = TRUE)
row <- seq_len(nrow(d))
d$grade <- factor(row %% 3 + 1)
d$chemo <- row %% 2
d$size <- (row * 7) %% 31
d$subtype <- relevel(d$subtype, "S2")
ratios <- function(fit) t(summary(fit)$conf.int[, -2])
gain <- function(small, large) 2 * (large$loglik[2] - small$loglik[2])

without <- coxph(Surv(days, event) ~ stage + grade + age, d)
usual <- coxph(Surv(days, event) ~ subtype + stage + grade + age, d)
both <- concordance(without, usual)
named <- coxph(Surv(days, event) ~ subtype + chemo + I(size / 10), d)
common <- coxph(Surv(days, event) ~ chemo + subtype + stage + grade + age, d)
own <- coxph(Surv(days, event) ~ chemo:subtype + subtype + stage + grade + age, d)
limit <- 3 * 365.25
early <- Surv(pmin(d$days, limit), d$event & d$days <= limit)
answers <- list(
  usual = ratios(usual),
  usual_ratio = gain(without, usual),
  named = ratios(named),
  c_index = coef(both),
  c_gain_error = sqrt(c(-1, 1) %*% vcov(both) %*% c(-1, 1)),
  treatment = ratios(own)[, paste0("chemo:subtypeS", 1:3)],
  interaction = gain(common, own),
  limited_logrank = survdiff(early ~ d$subtype)$chisq,
  rmst = t(summary(survfit(Surv(days, event) ~ subtype, d), rmean = limit)$table[c(2, 1, 3), c("rmean", "se(rmean)")]) / 365.25
)
spelled <- sapply(answers, function(x) paste(signif(as.numeric(x), 10), collapse = ", "))
writeLines(c("{", paste0('  "', names(answers), '": [', spelled, "]", collapse = ",\n"), "}"), "extras.json")
