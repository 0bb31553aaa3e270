"""Times one Python peer on the CSV files in the current folder.

Prints the seconds, and then what the peer achieved.
"""

import importlib
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

Result = tuple[float, str]

# Each job imports what it needs, so that one missing peer does not stop the others.
need: Callable[[str], Any] = importlib.import_module


def table(name: str) -> Any:
    return need("pandas").read_csv(f"{name}.csv", names=["user", "item", "rating"])


def read_workbook() -> Any:
    return need("pandas").read_excel("all.xlsx", engine="calamine")


def best_of_five(job: Callable[[], object]) -> Result:
    return min(timeit.repeat(job, number=1, repeat=5)), ""


def top_ten() -> Result:
    np, ratings = need("numpy"), table("all")
    rows, columns = ratings.user.factorize()[0], ratings.item.factorize()[0]
    draw = np.random.default_rng(0).standard_normal
    users = draw((rows.max() + 1, 32), dtype=np.float32)
    items = draw((columns.max() + 1, 32), dtype=np.float32)

    def job() -> object:
        scores = users @ items.T
        scores[rows, columns] = -np.inf
        return np.argpartition(scores, -10)[:, -10:]

    return best_of_five(job)


def logistic_pca(rank: int = 8, iterations: int = 300) -> Result:
    """The published method: U, V and the biases in turn, with fresh weights for each."""
    np, ratings = need("numpy"), table("small")
    s = 2.0 * need("pandas").crosstab(ratings.user, ratings.item).to_numpy() - 1
    draw = np.random.default_rng(0).normal
    u, v = draw(0, 1e-4, (s.shape[0], rank)), draw(0, 1e-4, (s.shape[1], rank))
    delta = np.zeros(s.shape[1])

    def weights(product: Any) -> Any:
        size = np.maximum(np.abs(product + delta), 1e-9)
        return np.tanh(0.5 * size) / size

    def regress(t: Any, y: Any, x: Any) -> Any:
        grams = t @ np.einsum("ki,kj->kij", x, x).reshape(-1, rank * rank)
        return np.linalg.solve(grams.reshape(-1, rank, rank), (y @ x)[:, :, None])[:, :, 0]

    began = time.perf_counter()
    for _ in range(iterations):
        t = weights(u @ v.T)
        u = regress(t, s - t * delta, v)
        t = weights(u @ v.T)
        v = regress(t.T, (s - t * delta).T, u)
        product = u @ v.T
        t = weights(product)
        delta = np.sum(s - t * product, axis=0) / np.sum(t, axis=0)
    seconds = time.perf_counter() - began
    return seconds, f"log-likelihood {-np.logaddexp(0, -s * (u @ v.T + delta)).sum():.0f}"


def surprise(algorithm: str, predict: bool, **settings: object) -> Result:
    library = need("surprise")
    train = library.Dataset.load_from_df(table("train"), library.Reader()).build_full_trainset()
    test = list(table("test").itertuples(index=False, name=None))
    began = time.perf_counter()
    model = getattr(library, algorithm)(verbose=False, **settings).fit(train)
    fitted = time.perf_counter()
    predictions = model.test(test)
    seconds = (time.perf_counter() if predict else fitted) - began
    return seconds, f"RMSE {library.accuracy.rmse(predictions, verbose=False):.4f}"


JOBS: dict[str, Callable[[], Result]] = {
    "read": lambda: best_of_five(lambda: table("all")),
    "workbook": lambda: best_of_five(read_workbook),
    "top": top_ten,
    "lpca": logistic_pca,
    "svd": lambda: surprise("SVD", False, random_state=0),
    "user-knn": lambda: surprise("KNNWithMeans", True, sim_options={"name": "pearson"}),
    "item-knn": lambda: surprise("KNNBasic", True, sim_options={"name": "cosine", "user_based": False}),
}

if __name__ == "__main__":
    print(*JOBS[sys.argv[1]]())
