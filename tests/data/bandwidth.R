# Writes bandwidth.json: R's selectors run to convergence, and what its `bw` argument means.
# Run from the repository's root.
samples <- list(
  sp500 = diff(log(read.csv("src/parzen/datasets/sp500.csv")[[2]])),
  skewed_t = scan("src/parzen/datasets/skewed_t.txt", quiet = TRUE),
  two_peaks = c(qnorm(ppoints(300)), 4 + 0.3 * qnorm(ppoints(100)))
)
answers <- lapply(samples, function(x) {
  s <- bw.nrd0(x)
  run <- function(rule, lower, upper, ...) {
    rule(x, nb = 1e6, lower = lower * s, upper = upper * s, tol = 1e-9 * s, ...)
  }
  curve <- density(x, bw = 0.5 * s, kernel = "epanechnikov", n = 2^16, cut = 0)
  kept <- seq(1, 2^16, length.out = 16)
  list(
    bandwidth = list(
      sj = run(bw.SJ, 0.1, 2), `sj-dpi` = run(bw.SJ, 0.1, 2, method = "dpi"),
      ucv = run(bw.ucv, 0.3, 2), bcv = run(bw.bcv, 0.2, if (length(x) == 400) 1 else 2.5)
    ),
    density = list(bw = 0.5 * s, x = curve$x[kept], y = curve$y[kept])
  )
})
jsonlite::write_json(answers, "tests/data/bandwidth.json", digits = 9, auto_unbox = TRUE, pretty = TRUE)
