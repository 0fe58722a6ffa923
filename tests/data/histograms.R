# Makes histograms.json: Rscript histograms.R histograms.json
set.seed(1)
samples <- list(
  normal = round(rnorm(60), 4),
  tenths = (1:40) * 0.1,                       # On the edges, but for rounding.
  sums = cumsum(rep(0.01, 45)) - 0.2,
  integers = rpois(80, 3),
  heavy = signif(rt(90, 2), 6),
  offset = 1e6 + round(runif(40), 3),          # Five digits cannot tell these apart.
  tiny = signif(rexp(30), 3) * 1e-120,
  huge = -signif(rexp(30), 3) * 1e120,
  stale = c(rep(0, 50), round(rnorm(14), 2)),  # The IQR is 0.
  staler = c(rep(0, 150), -1, 2.5),
  pair = c(-0.3, 0.7)
)
case <- function(name, breaks, right) {
  h <- hist(samples[[name]], breaks = breaks, right = right, plot = FALSE)
  list(sample = name, breaks = breaks, right = right, edges = h$breaks, counts = I(h$counts))
}
cases <- list()
for (name in names(samples)) {
  for (breaks in list("Sturges", "Scott", "FD", 1, 3, 17)) for (right in c(TRUE, FALSE)) {
    found <- case(name, breaks, right)
    if (length(found$edges) < 100) cases <- c(cases, list(found))
  }
}
# The fuzz is measured in three ways, by the number of edges.
samples$near <- c(0, 1 + c(-1, 1) %o% (10^(-9:-5) * 1.5), 1 + c(-1, 1) * 5e-8, 20)
for (breaks in list(c(0, 1, 99), c(0, 0.9, 1, 20), c(20, 0, 1, 1.2, 7), c(0, 1, 3, 5, 10, 20))) {
  for (right in c(TRUE, FALSE)) cases <- c(cases, list(case("near", breaks, right)))
}
result <- list(samples = samples, cases = cases)
jsonlite::write_json(result, commandArgs(TRUE)[1], digits = I(17), auto_unbox = TRUE)
