import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.server.live.listening import next_event
from tests.server.live.serving import eventually


def scrape(server):
    families = text_string_to_metric_families(server.request("GET", "/metrics").body.decode())
    return {
        "/".join([sample.name.removeprefix("offbook_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


async def test_the_metrics_follow_the_show(server, session):
    before, client = scrape(server), await session.ws_connect(server.ws_url)
    await client.send_json(
        [{"cue": "say", "actor": "ada", "text": "Count."}, {"cue": "calm", "actor": "ada"}]
    )
    await next_event(client, "speech.started")
    await client.send_json({"cue": "stop", "actor": "ada"})
    await next_event(client, "cue.failed")
    await client.send_json({"cue": "nonsense"})
    await next_event(client, "cue.failed")
    assert server.request("POST", "/api/cues", '{"cue": "calm", "actor": "nobody"}').status == 400
    server.osc("/offbook/ada/nonsense")
    eventually(lambda: scrape(server)["cues_refused_total/osc"] > before["cues_refused_total/osc"])

    now = scrape(server)
    more = {name: value - before.get(name, 0) for name, value in now.items()}
    assert [more[f"cues_refused_total/{door}"] for door in ("http", "websocket", "osc")] == [1, 1, 1]
    assert more["cues_taken_total"] == 3 and more["cues_failed_total/interrupted"] == 1
    assert more["speech_latency_seconds_count"] == 1 and more["speech_latency_seconds_sum"] > 0
    assert (now["actors"], now["recording"], now["voice_restarts_total"]) == (2, 0, 0) and now["clients"] >= 1
    assert more["tick_duration_seconds_count"] > 5 and more["tick_lateness_seconds_count"] > 5
    process = psutil.Process(server.process.pid)
    assert now["process_resident_memory_bytes"] == pytest.approx(process.memory_info().rss, rel=0.1)
    assert now["voice_resident_memory_bytes"] > 10e6
