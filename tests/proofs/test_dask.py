from distributed import Client

from rlref import studies


def test_a_dask_cluster_gives_the_same_bits_as_threads():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **local) as client:
        for study in studies.annealing, studies.corridor:
            there, here = study(runs=200, executor=client.get_executor()), study(runs=200)
            assert there.table.keys() == here.table.keys()
            assert all(
                there.table[name].tobytes() == here.table[name].tobytes() for name in here.table
            )
