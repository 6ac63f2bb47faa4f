"""Models against scikit-learn and statsmodels, and the distributions against SciPy, on one core."""

import math
import statistics

import level
import numpy as np
import statsmodels.api as sm
import tenon
from bench_library import MEAN_TARGET, WORST_TARGET, best_times
from measure import report
from scipy.special import cython_special
from sklearn import cluster, decomposition, linear_model, mixture, preprocessing

TALL, NARROW = [(200, 10), (100_000, 50)], [(200, 10), (50_000, 10)]
MODEL_TARGET = 1 / 2


def solvers(model, y):
    return [f"{model}, solver='{name}').fit(X, {y})" for name in ("lbfgs", "newton-cholesky")]


# Each side does the same work: the same penalty, scaling, number of runs and kind of start. Of
# several baselines, the fastest counts.
MODELS = [
    ("lm", "X, y, icpt=1", ["linear_model.Ridge(0, solver='cholesky').fit(X, y)"], TALL, 0),
    ("pca", "X, 5", [
        "decomposition.PCA(5).fit_transform(preprocessing.scale(X))", "principal_components(X, 5)"
    ], TALL, 0),
    ("kmeans", "X, 10, seed=1",
     ["cluster.KMeans(10, n_init=10, random_state=1).fit(X)"], NARROW, 0),
    ("glm", "X, counts, vpow=1, icpt=1",
     solvers("linear_model.PoissonRegressor(alpha=0, tol=1e-6", "counts"), TALL, MODEL_TARGET),
    ("glm", "X, yes, dfam=2, link=3, icpt=1",
     ["sm.Probit(yes, X1, check_rank=False).fit(disp=0, skip_hessian=True)"], TALL, MODEL_TARGET),
    ("multiLogReg", "X, yes, icpt=1",
     solvers("linear_model.LogisticRegression(C=1", "yes"), TALL, MODEL_TARGET),
    ("multiLogReg", "X, five, icpt=1",
     ["linear_model.LogisticRegression().fit(X, five)"], TALL, MODEL_TARGET),
    ("gmm", "X, 10, tol=1e-4, seed=1",
     ["gaussian_mixture(X, 10)"],
     NARROW, MODEL_TARGET),
]
# For one number, math is fastest where it will do, and cython_special is SciPy's fastest way.
DISTRIBUTIONS = [
    ("pnorm", "1.3", "erfc(-1.3 / 2 ** 0.5) / 2"),
    ("qnorm", "0.9", "ndtri(0.9)"),
    ("pexp", "1.3", "-expm1(-1.3)"),
    ("qexp", "0.9", "-log1p(-0.9)"),
    ("pchisq", "9.3, 7.0", "chdtr(7.0, 9.3)"),
    ("qchisq", "0.9, 7.0", "chdtri(7.0, 0.1)"),
    ("pt", "1.3, 7.0", "stdtr(7.0, 1.3)"),
    ("qt", "0.9, 7.0", "stdtrit(7.0, 0.9)"),
    ("pf", "1.3, 3.0, 7.0", "fdtr(3.0, 7.0, 1.3)"),
    ("qf", "0.9, 3.0, 7.0", "fdtri(3.0, 7.0, 0.9)"),
]


def data(rows, cols):
    """Ten overlapping clusters, and a noisy linear response."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, cols)) + random.normal(size=(10, cols))[np.arange(rows) % 10]
    trend = X @ random.normal(size=cols) / math.sqrt(cols)
    choices = X @ random.normal(size=(cols, 5)) / math.sqrt(cols) + random.gumbel(size=(rows, 5))
    return {
        "X": X,
        "X1": sm.add_constant(X),
        "y": trend + random.normal(size=rows),
        "counts": random.poisson(np.exp(trend / 2)) * 1.0,
        "yes": (random.logistic(size=rows) < trend) * 1.0,
        "five": choices.argmax(1) + 1.0,
    }


def principal_components(X, count):
    Z = X - X.mean(0)
    products = Z.T @ Z
    lengths = np.sqrt(products.diagonal())
    vectors = np.linalg.eigh(products / np.outer(lengths, lengths))[1][:, ::-1][:, :count]
    return Z @ (vectors * (math.sqrt(len(X) - 1) / lengths[:, None])), vectors


def gaussian_mixture(X, count):
    """Starts as gmm does: from the best of ten runs of k-means on 2,000 standardised rows."""
    Z = preprocessing.scale(X)
    some = Z[np.random.default_rng(1).permutation(len(Z))[:2000]]
    labels = cluster.KMeans(count, n_init=10, random_state=1).fit(some).predict(Z)
    groups = [Z[labels == label] for label in range(count)]
    floor = 1e-6 * np.eye(Z.shape[1])
    return mixture.GaussianMixture(
        count,
        tol=1e-4,
        init_params="random_from_data",  # the cheapest, since what follows replaces it
        weights_init=[len(group) / len(Z) for group in groups],
        means_init=[group.mean(0) for group in groups],
        precisions_init=[np.linalg.inv(np.cov(group.T, bias=True) + floor) for group in groups],
        random_state=1,
    ).fit_predict(Z)


def bench_models():
    modules = [cluster, decomposition, linear_model, mixture, preprocessing]
    names = {module.__name__.removeprefix("sklearn."): module for module in modules}
    names |= {"sm": sm, "principal_components": principal_components}
    names["gaussian_mixture"] = gaussian_mixture
    for name, arguments, baselines, shapes, target in MODELS:
        for rows, cols in shapes:
            names |= data(rows, cols) | {"f": tenon.find(name)}
            ours, *theirs = best_times([f"f({arguments})", *baselines], names)
            report(f"{rows}x{cols}: {name}({arguments})", ours, min(theirs), target)


def bench_distributions():
    timed = {}
    for name, arguments, baseline in DISTRIBUTIONS:
        names = dict(vars(cython_special))
        names |= {"erfc": math.erfc, "expm1": math.expm1, "log1p": math.log1p}
        names["f"] = tenon.find(name)
        timed[name] = best_times([f"f({arguments})", baseline], names)
    means = map(statistics.geometric_mean, zip(*timed.values()))
    report(f"Distributions: geometric mean of {len(timed)} (SciPy)", *means, MEAN_TARGET)
    for name in sorted(timed, key=lambda name: timed[name][1] / timed[name][0])[:3]:
        report(f"  {name}", *timed[name], WORST_TARGET)


def main():
    with level.host():
        bench_distributions()
        bench_models()


if __name__ == "__main__":
    main()
