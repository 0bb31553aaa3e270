// Package recsys learns from preferences: ratings, purchases, votes and games.
//
// Data flows one way. A file, a frame or a query becomes data, a split hides a part of it, a fitter turns the rest
// into a model, and the model gives lists or is measured. Results come back as gota frames.
//
// # Read data
//
// [ReadRatings] gives [Ratings], and [ReadLog] a [Log] of events, to which [ReadCatalogue] adds what is known of the items.
// [ReadPairs] gives games or votes as [Pairs], [ReadRankings] gives [Rankings], and [ReadBinary] a [Binary] table of yes and no.
// A [Source] has the settings for all of them, and also reads streams, frames and SQL queries.
//
// # Fit a model
//
//   - What will someone pick? [TopN], or one of [EASE], [ImplicitALS], [GraphFilter] and [BPR].
//     The baselines are [Popularity], [Trending] and [BuyAgain].
//   - How much will they like it? [Blend], [BayesMF], [MF], [LowRankBT], [UserKNN], [ItemKNN] and [EigenRank].
//     The baseline is [ItemMean].
//   - What kinds of taste are there? [PLPA], [PLSA], [PlackettLuce] and [Tastes].
//   - Who is best? [BradleyTerry], and over time [DynamicBradleyTerry], whose baseline is [Elo].
//   - What lies behind a table? [LogisticPCA], [PCA], [GeneralizedPCA], [LogitFA], [NormalFA] and [MultinomialPCA].
//
// A fitter is a plain struct of settings, whose zero value is the best default we know. Fit returns
// a new, immutable model that is safe for concurrent use. The same data and seed give the same model,
// whatever the order of the rows or the number of threads.
//
// # Use a model
//
// [Recommend] answers a [Request] with lists, and [Audience] lists the users for an item. [FoldIn] adds new ratings
// without a new fit. [Save] and [Load] keep a model, and [Write] writes a frame. [Fitted] has the methods of every model.
//
// # Measure a model
//
// [Holdout], [KFold], [ByTime], [Windows] and [NewUsers] make a [Split]. [Evaluate] measures one model on it by a [Metric],
// [Compare] tests several against each other, and [Search] tunes one.
//
// # Write a model
//
// A [Model] needs only Score, and a [Fitter] only FitModel. [ScoreFunc], [FitFunc] and [TrainedOn] make them of functions.
//
// Methods that return a frame report failure as gota does, in the frame's Err.
package recsys
