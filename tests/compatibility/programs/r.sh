# shellcheck shell=bash
# Runs: R
Rscript - <<'END'
set.seed(1)
frame <- data.frame(x = runif(2e5), group = sample(letters, 2e5, TRUE))
frame$y <- 3 * frame$x + rnorm(2e5)
print(round(coef(lm(y ~ x + group, frame)), 4))
print(unlist(parallel::mclapply(split(frame$y, frame$group), median, mc.cores = 2)))
END
