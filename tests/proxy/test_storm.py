from tests.proxy.storm import Storm


def test_fifty_streams_with_resets_and_a_kill_lose_and_cross_nothing(behind_proxy):
    storm = Storm(50)
    _, proxy = behind_proxy(storm.upstream, "--window", 3000)
    for number in range(4):
        storm.round(proxy, kill=number == 2)
    assert storm.outcomes == {"whole": 200, "broken off": 50 + 3 * 7}
    assert len(proxy.stats()["compactions"]) >= 50
    assert "Traceback" not in proxy.log
