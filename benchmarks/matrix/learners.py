"""Each learner beside scikit-learn's, set to do the same work."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import NamedTuple


class Pair(NamedTuple):
    """`command` is its `--model`. A peer takes categories as `codes`, or else as indicators.

    `agrees` says on which rows of a standardised array the two must predict alike.
    """

    ours: str
    task: str
    peer: str | None = None
    settings: Mapping = {}
    peer_settings: Mapping | None = None
    command: str | None = None
    codes: bool = False
    most_rows: int = 500_000
    most_new: int = 100_000
    is_supervised: bool = True
    agrees: str | None = "new"

    def model(self):
        import chalklearn as ck

        return getattr(ck, self.ours)(**self.settings)

    def peer_model(self, columns=None):
        """`columns` are a frame's: (those of numbers, those of text)."""
        module, name = self.peer.split(".")
        settings = self.settings if self.peer_settings is None else self.peer_settings
        model = getattr(import_module(f"sklearn.{module}"), name)(**settings)
        return model if columns is None else self._pipeline(model, *columns)

    def _pipeline(self, model, numbers, text):
        from sklearn.compose import make_column_transformer
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

        is_tree = self.peer.startswith("tree")
        scaling = "passthrough" if is_tree else make_pipeline(SimpleImputer(), StandardScaler())
        encoding = OneHotEncoder(handle_unknown="ignore")
        if self.codes:
            encoding = OrdinalEncoder(
                handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
            )
        needs_dense = self.peer.endswith("BayesianRidge")
        encoder = make_column_transformer(
            (scaling, numbers), (encoding, text), sparse_threshold=0 if needs_dense else 0.3
        )
        return make_pipeline(encoder, model)


_tree = partial(Pair, codes=True, agrees="training")  # the peer breaks ties at random
_ENTROPY = {"criterion": "entropy"}
_NETWORK = {"hidden_layer_sizes": (32,), "max_iter": 5, "early_stopping": False}
_NETWORK |= {"learning_rate_init": 0.001, "random_state": 0}
_near = partial(Pair, command="knn", settings={"n_neighbors": 5}, most_new=2_000)
_svm = partial(Pair, command="svm", most_rows=10_000, most_new=2_000)
_bp = partial(Pair, command="bp", settings=_NETWORK, agrees=None)

PAIRS = {
    "ID3": _tree("ID3Classifier", "classify", "tree.DecisionTreeClassifier", {}, _ENTROPY, "id3"),
    "C4.5": _tree(
        "C45Classifier", "classify", "tree.DecisionTreeClassifier", {}, _ENTROPY, "c45", agrees=None
    ),
    "CART": _tree("CARTClassifier", "classify", "tree.DecisionTreeClassifier", command="cart"),
    "CART-R": _tree("CARTRegressor", "regress", "tree.DecisionTreeRegressor", command="cart"),
    "kNN": _near("KNNClassifier", "classify", "neighbors.KNeighborsClassifier"),
    "kNN-R": _near("KNNRegressor", "regress", "neighbors.KNeighborsRegressor"),
    "SVM": _svm("SVMClassifier", "classify", "svm.SVC"),
    "SVM-R": _svm("SVMRegressor", "regress", "svm.SVR"),
    "Linear": Pair(
        "LinearRegression", "regress", "linear_model.LinearRegression", command="linear"
    ),
    "Logistic": Pair(
        "LogisticRegression",
        "classify",
        "linear_model.LogisticRegression",
        {"C": 1},
        {"C": 1, "max_iter": 1000},
        "logistic",
    ),
    "Bayes": Pair("NaiveBayes", "classify", "naive_bayes.GaussianNB", command="bayes", codes=True),
    "Bayes-R": Pair("BayesianRegressor", "regress", "linear_model.BayesianRidge", command="bayes"),
    "BP": _bp("BPClassifier", "classify", "neural_network.MLPClassifier"),
    "BP-R": _bp("BPRegressor", "regress", "neural_network.MLPRegressor"),
    "k-means": Pair(
        "KMeans",
        "regress",
        "cluster.KMeans",
        {"n_clusters": 5, "n_init": 1, "random_state": 0},
        is_supervised=False,
        agrees=None,
    ),
    "Curve": Pair(
        "CurveFit", "regress", settings={"formula": "a*exp(b*x0) + c*x1"}, command="curve"
    ),
    "Rules": Pair("RuleClassifier", "classify", command="rules", most_rows=50_000),
    "Cases": Pair("CaseBase", "classify", most_rows=50_000, most_new=200),
    "Cobweb": Pair("Cobweb", "regress", most_rows=5_000, most_new=2_000, is_supervised=False),
}
