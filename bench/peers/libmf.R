# Times LIBMF, through recosystem, on train.csv and test.csv in the current folder.
# Prints the best seconds of three fits, and the test RMSE.
load_ratings <- function(name) {
  rows <- read.csv(name, header = FALSE, col.names = c("user", "item", "rating"))
  rows[sample.int(nrow(rows)), ] # LIBMF is less accurate on sorted rows
}
as_source <- function(rows) {
  recosystem::data_memory(rows$user, rows$item, as.double(rows$rating), index1 = TRUE)
}

set.seed(1)
training <- as_source(load_ratings("train.csv"))
held_out <- load_ratings("test.csv")
options <- list(
  dim = 32, niter = 20, costp_l2 = 0.05, costq_l2 = 0.05,
  nthread = parallel::detectCores(), verbose = FALSE
)
reco <- recosystem::Reco()
seconds <- min(replicate(3, system.time(reco$train(training, opts = options))[["elapsed"]]))
errors <- reco$predict(as_source(held_out), recosystem::out_memory()) - held_out$rating
cat(sprintf("%f RMSE %.4f\n", seconds, sqrt(mean(errors^2))))
