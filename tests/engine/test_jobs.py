import threading
import time

from engine.backoff import backoff
from engine.jobs import Job, JobFailed, Runner, job_statuses, run_if_due


def states(store):
    return {job.id: (job.state, job.error) for job in job_statuses(store)}


def test_of_several_runners_one_runs_a_job_and_not_again_before_it_is_due(store):
    runs = []
    job = Job("clean-up", 3600, lambda _: (runs.append(1), time.sleep(0.3)))
    with Runner(store, [job]), Runner(store, [job]), Runner(store, [job]):
        assert any(states(store) == {"clean-up": ("ok", None)} for _ in backoff(30))
    assert not run_if_due(store, job)
    assert runs == [1]


def test_a_failing_or_endless_job_stops_no_other(store, client, tingchao, caplog):
    ticks = threading.Semaphore(0)

    def endless(progress):
        while True:
            progress(3, 10)
            time.sleep(0.01)

    def refused(_):
        raise JobFailed("<b>供水</b>: no answer")

    jobs = [
        Job("upgrade", 60, endless),
        Job("alerts", 60, refused),
        Job("recommend", 60, lambda _: {}["secret"]),
        Job("clean-up", 0.01, lambda _: ticks.release()),
    ]
    expected = {
        "upgrade": ("running", None),
        "alerts": ("failed", "<b>供水</b>: no answer"),
        "recommend": ("failed", "KeyError. See the service's log."),
    }
    with Runner(store, jobs):
        assert any(states(store).items() >= expected.items() for _ in backoff(30))
        assert all(ticks.acquire(timeout=30) for _ in range(3))

    assert states(store)["upgrade"] == ("interrupted", None)
    assert "KeyError: 'secret'" in caplog.text
    assert "3 of 10, waiting for `tingchao serve`" in tingchao("status").stdout
    assert "&lt;b&gt;供水&lt;/b&gt;: no answer" in client.get("/status").text
    assert len(client.get("/api/status").json()["jobs"]) == 4


def test_an_interrupted_job_is_due_at_once_and_success_clears_an_error(store):
    def fail(_):
        raise JobFailed("no")

    stopping = threading.Event()
    stopping.set()
    assert run_if_due(store, Job("alerts", 3600, lambda progress: progress(0, 0)), stopping)
    assert run_if_due(store, Job("alerts", 3600, fail))
    assert states(store) == {"alerts": ("failed", "no")}
    assert run_if_due(store, Job("alerts", 0, lambda _: None))
    assert states(store) == {"alerts": ("ok", None)}


def test_a_long_name_stands_apart_from_its_state(store, tingchao):
    run_if_due(store, Job("subscriptions", 60, lambda _: None))
    assert "Job subscriptions  ok" in tingchao("status").stdout
