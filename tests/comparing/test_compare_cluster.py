"""A real cluster of two workers gives what one machine gives."""

from cluster_support import running_cluster
from compare_support import shop, untimed

import chalklearn as ck
from chalklearn.progress import Listener, listening


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed():
    options = {"models": ["id3", "knn", "rules"], "folds": 3, "budget": 600}

    class Killing(Listener):
        def progress(self, task, done):
            if done > 0.4 and len(cluster.alive) == 2 and cluster.busy():
                cluster.kill()

    with running_cluster() as cluster, listening(Killing()):
        spread = ck.compare(shop(), "y", cluster=cluster.address, **options)
        assert len(cluster.alive) == 1
    assert untimed(spread) == untimed(ck.compare(shop(), "y", **options))
    assert "on 2 workers" in spread.working.to_text("en")
