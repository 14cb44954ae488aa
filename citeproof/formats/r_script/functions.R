# It computes each study's effect from its arms, pools the effects, and prints metafor's result beside CiteProof's.
#
# Run it with Rscript or source(). It reads the CSV file that was written beside it. To name that file yourself, as you
# must when you run the script line by line, set csv_file first.
#
# What it takes from CiteProof without checking it:
# - Which rows are pooled. Arms that share a role are already combined into one group.
# - yi and sei of a study that enters with its reported estimate. They come from its interval or its p.
# It does not repeat the leave-one-out results, or the interval of tau2.
#
# metafor lacks some of RevMan's conventions. Those steps are written out in plain R, and marked "Not in metafor".

suppressPackageStartupMessages(library(metafor))

TOLERANCE <- 1e-5

# ---- The data ----

own_path <- function() {
  for (frame in rev(sys.frames())) {
    if (is.character(frame$ofile)) return(frame$ofile)
  }
  argument <- grep("^--file=", commandArgs(), value = TRUE)
  gsub("~+~", " ", sub("^--file=", "", argument), fixed = TRUE)
}

find_csv <- function() {
  stem <- tools::file_path_sans_ext(own_path())
  found <- Filter(file.exists, paste0(stem, c("-analyses.csv", ".csv")))
  if (length(found) == 0) stop("The CSV file is not beside this script. Set csv_file to its path.")
  found[1]
}

read_rows <- function(path) {
  rows <- read.csv(path, colClasses = "character", na.strings = character(), encoding = "UTF-8")
  numbers <- c("analysis", "subgroup_number", "ai", "n1i", "ci", "n2i", "m1i", "sd1i", "m2i", "sd2i", "yi", "sei")
  switches <- c("reversed", "high_risk", "needs_checking")
  rows[numbers] <- lapply(rows[numbers], as.numeric)
  rows[switches] <- lapply(rows[switches], as.logical)
  rows
}

# ---- Each study's effect. A ratio is a logarithm. ----

# The file has the numbers as the papers give them, so a scale that runs the other way is turned round here.
reverse_scales <- function(rows) {
  turned <- rows$reversed
  rows$ai[turned] <- rows$n1i[turned] - rows$ai[turned]
  rows$ci[turned] <- rows$n2i[turned] - rows$ci[turned]
  rows[turned, c("m1i", "m2i", "yi")] <- -rows[turned, c("m1i", "m2i", "yi")]
  rows
}

effects_of_counts <- function(rows, plan) {
  if (plan$model == "peto") {
    return(escalc("PETO", ai = ai, n1i = n1i, ci = ci, n2i = n2i, data = rows, add = 0))
  }
  effects <- escalc(plan$measure, ai = ai, n1i = n1i, ci = ci, n2i = n2i, data = rows, add = 1 / 2, to = "only0")
  if (plan$is_revman && plan$measure == "RD") {
    # Not in metafor: RevMan adds 0.5 for the variance of a risk difference, but not for the difference itself.
    effects$yi <- rows$ai / rows$n1i - rows$ci / rows$n2i
  }
  if (plan$is_revman && plan$measure == "RR") {
    # Not in metafor: where everybody had the event, RevMan takes the risk ratio as 1.
    effects$yi[rows$ai == rows$n1i & rows$ci == rows$n2i] <- 0
  }
  effects
}

effects_of_means <- function(rows, plan) {
  if (plan$is_revman && plan$measure == "SMD") {
    # Not in metafor: RevMan's approximation of Hedges' g, and its variance.
    total <- rows$n1i + rows$n2i
    pooled_sd <- sqrt(((rows$n1i - 1) * rows$sd1i^2 + (rows$n2i - 1) * rows$sd2i^2) / (total - 2))
    g <- (rows$m1i - rows$m2i) / pooled_sd * (1 - 3 / (4 * total - 9))
    return(list(yi = g, vi = total / (rows$n1i * rows$n2i) + g^2 / (2 * (total - 3.94))))
  }
  escalc(plan$measure, m1i = m1i, sd1i = sd1i, n1i = n1i, m2i = m2i, sd2i = sd2i, n2i = n2i, data = rows)
}

with_effects <- function(rows, plan) {
  rows <- reverse_scales(rows)
  rows$vi <- rows$sei^2
  has_arms <- rows$source == "arms"
  if (any(has_arms)) {
    compute <- if (plan$measure %in% c("MD", "SMD")) effects_of_means else effects_of_counts
    effects <- compute(rows[has_arms, ], plan)
    rows$yi[has_arms] <- effects$yi
    rows$vi[has_arms] <- effects$vi
  }
  rows
}

# ---- The models ----

fit_mantel_haenszel <- function(rows, plan) {
  if (!plan$is_revman) {
    return(rma.mh(ai = ai, n1i = n1i, ci = ci, n2i = n2i, data = rows, measure = plan$measure, drop00 = FALSE))
  }
  if (plan$measure == "RD") {
    # rma.mh has only Sato's variance. The same weights in rma give that of Greenland and Robins.
    fit <- rma(yi, vi, weights = n1i * n2i / (n1i + n2i), data = rows, method = "FE")
  } else {
    fit <- rma.mh(
      ai = ai, n1i = n1i, ci = ci, n2i = n2i, data = rows, measure = plan$measure,
      add = c(1 / 2, 1 / 2), to = c("only0", "only0"), drop00 = FALSE
    )
  }
  # Not in metafor: Q from RevMan's effects of the studies.
  fit$QE <- sum((rows$yi - coef(fit))^2 / rows$vi)
  fit$I2 <- 100 * max(0, 1 - (nrow(rows) - 1) / fit$QE, na.rm = TRUE)
  fit
}

# Not in metafor: RevMan's "M-H, Random" takes DerSimonian and Laird's tau2 from the Mantel-Haenszel Q.
fit_mantel_haenszel_random <- function(rows, plan, test) {
  q <- fit_mantel_haenszel(rows, plan)$QE
  weights <- 1 / rows$vi
  tau2 <- max(0, (q - nrow(rows) + 1) / (sum(weights) - sum(weights^2) / sum(weights)))
  fit <- rma(yi, vi, data = rows, tau2 = tau2, test = test)
  fit$QE <- q
  fit
}

# The likelihood can have several peaks, so the search starts from several values, and the highest peak is kept.
# metafor's default threshold, 1e-5, is too coarse to compare results by.
fit_reml <- function(rows, test) {
  fits <- lapply(c(min(rows$vi), median(rows$vi), var(rows$yi)), function(start) {
    control <- list(tau2.init = start, threshold = 1e-10 * median(rows$vi), stepadj = 0.5, maxiter = 10000)
    rma(yi, vi, data = rows, method = "REML", test = test, control = control)
  })
  fits[[which.max(sapply(fits, logLik))]]
}

fit_model <- function(rows, plan) {
  # Equal effects would give a Hartung-Knapp interval of no width, so they get a normal one.
  test <- if (plan$hartung_knapp && diff(range(rows$yi)) > 1e-12 * sqrt(min(rows$vi))) "knha" else "z"
  if (nrow(rows) == 1 && plan$model %in% c("reml", "dl", "pm", "mh_random")) {
    return(rma(yi, vi, data = rows, method = "FE"))
  }
  pm_search <- list(tol = 1e-12 * min(rows$vi), tau2.max = 100 * (var(rows$yi) + max(rows$vi)), maxiter = 10000)
  switch(plan$model,
    common = rma(yi, vi, data = rows, method = "FE"),
    reml = fit_reml(rows, test),
    dl = rma(yi, vi, data = rows, method = "DL", test = test),
    pm = rma(yi, vi, data = rows, method = "PM", test = test, control = pm_search),
    mh = fit_mantel_haenszel(rows, plan),
    mh_random = fit_mantel_haenszel_random(rows, plan, test),
    peto = rma.peto(ai = ai, n1i = n1i, ci = ci, n2i = n2i, data = rows, add = 0, to = "none")
  )
}

# ---- The results ----

pooled <- function(rows, plan) {
  fit <- fit_model(rows, plan)
  natural <- if (plan$measure %in% c("RR", "OR", "HR", "IRR", "ROM")) exp else identity
  limits <- c(estimate = fit$beta[[1]], ci_lower = fit$ci.lb[[1]], ci_upper = fit$ci.ub[[1]])
  if (plan$model %in% c("reml", "dl", "pm", "mh_random") && nrow(rows) > 1) {
    prediction <- predict(fit)
    limits <- c(limits, pi_lower = prediction$pi.lb, pi_upper = prediction$pi.ub)
  }
  c(k = nrow(rows), natural(limits), p = fit$pval[[1]], tau2 = fit$tau2, q = fit$QE, i2 = fit$I2)
}

# Each subgroup is pooled alone, with its own tau2. The test is Q over their estimates.
subgroup_test <- function(rows, plan, numbers) {
  fits <- lapply(numbers, function(number) fit_model(rows[rows$subgroup_number == number, ], plan))
  test <- rma(sapply(fits, coef), sei = sapply(fits, function(fit) fit$se), method = "FE")
  c(q = test$QE, p = test$QEp)
}

egger_test <- function(rows) {
  test <- regtest(rows$yi, rows$vi, model = "lm")
  c(t = test$zval[[1]], p = test$pval[[1]])
}

# ---- Printing ----

agreements <- logical()

# Print the studies of an analysis, and return those that are pooled, each with its effect.
studies_of <- function(plan) {
  rows <- all_rows[all_rows$analysis == plan$number, ]
  cat("\n==== Analysis ", plan$number, ": ", rows$title[1], " (", plan$measure, ", ", plan$model, ") ====\n", sep = "")
  is_pooled <- rows$left_out == ""
  studies <- with_effects(rows[is_pooled, ], plan)
  print(studies[c("study", "evidence_id", "source", "yi", "vi")], row.names = FALSE)
  writeLines(sprintf("Needs checking: %s. %s", studies$study, studies$flags)[studies$needs_checking])
  writeLines(sprintf("Left out: %s. %s", rows$study, rows$left_out)[!is_pooled])
  studies
}

compare <- function(name, metafor, citeproof) {
  cat("\n", name, "\n", sep = "")
  metafor <- tryCatch(metafor[names(citeproof)], error = function(error) {
    cat("metafor gave no result:", conditionMessage(error), "\n")
    citeproof * NA
  })
  # A value near zero is measured against the width of the interval. p, Q, t and I2 have a scale of their own.
  width <- min(1, citeproof["ci_upper"] - citeproof["ci_lower"], na.rm = TRUE)
  least <- ifelse(names(citeproof) %in% c("p", "q", "t", "i2"), 1, width)
  least[names(citeproof) == "tau2"] <- width^2
  agrees <- abs(metafor - citeproof) <= TOLERANCE * pmax(abs(citeproof), least)
  agrees[is.na(agrees)] <- FALSE
  agreements <<- c(agreements, all(agrees))
  line <- "  %-9s %14s %14s  %s"
  digits <- function(values) sprintf("%.7g", values)
  writeLines(sprintf(line, "", "metafor", "CiteProof", ""))
  writeLines(sprintf(line, names(citeproof), digits(metafor), digits(citeproof), ifelse(agrees, "", "DIFFERS")))
}

# ---- The analyses ----

all_rows <- read_rows(if (exists("csv_file")) csv_file else find_csv())
