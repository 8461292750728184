from benchmarks.local_cluster import LocalCluster, find_nats_server
from tests.programs import missing


def local_cluster(folder):
    return LocalCluster(folder, find_nats_server() or missing("nats-server is not installed."))
