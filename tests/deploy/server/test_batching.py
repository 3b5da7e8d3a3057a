import asyncio
import threading

from astral_allennlp.deploy.server import batching
from astral_allennlp.deploy.server.batching import Batcher
from astral_allennlp.text.document import Document


def documents(*names, words=1):
    return [Document.from_words([[name] * words]) for name in names]


def run(scenario):
    """Gives the scenario's result, and each batch as its documents' names."""
    batches = []

    def predict(batch):
        batches.append("".join(document.words[0] for document in batch))
        if "!" in batches[-1]:
            raise MemoryError
        return [document.words[0].upper() for document in batch]

    async def main():
        batcher = Batcher(predict)
        worker = asyncio.create_task(batcher.run())
        try:
            return await asyncio.wait_for(scenario(batcher), 60)
        finally:
            worker.cancel()

    return asyncio.run(main()), batches


def together(*requests):
    return lambda batcher: asyncio.gather(*map(batcher.predict, requests), return_exceptions=True)


def test_concurrent_requests_share_a_batch_and_each_gets_its_own_results():
    results, batches = run(together(documents("a", "b"), [], documents("c")))
    assert results == [["A", "B"], [], ["C"]]
    assert batches == ["acb"]


def test_a_short_request_does_not_wait_for_the_whole_of_a_long_list():
    results, batches = run(together(documents(*"abcde", words=1000), documents("z", words=1000)))
    assert results == [list("ABCDE"), ["Z"]]
    assert batches == ["az", "bc", "de"]


def test_a_document_that_fails_spoils_no_other_request():
    (first, second, third), _ = run(together(documents("a"), documents("!"), documents("b")))
    assert (first, type(second), third) == (["A"], MemoryError, ["B"])


def test_the_rest_of_an_abandoned_list_is_never_tagged():
    async def scenario(batcher):
        request = asyncio.create_task(batcher.predict(documents("a", "b")))
        await asyncio.sleep(0)
        request.cancel()
        return await batcher.predict(documents("c"))

    assert run(scenario) == (["C"], ["c"])


def test_clients_that_start_apart_end_up_in_the_same_batches(monkeypatch):
    monkeypatch.setattr(batching, "_WAIT_SHARE", 1e9)
    monkeypatch.setattr(batching, "_MAX_WAIT_SECONDS", 60)

    async def scenario(batcher):
        async def client(name, requests, delay):
            for _ in range(requests):
                for _ in range(delay):
                    await asyncio.sleep(0)
                await batcher.predict(documents(name))

        # The first batch lasts until the second client has asked, however threads are scheduled.
        asked = threading.Event()
        batcher._thread.submit(asked.wait, 10)
        clients = asyncio.gather(client("a", 4, 0), client("b", 3, 3))
        for _ in range(10):
            await asyncio.sleep(0)
        asked.set()
        await clients

    _, batches = run(scenario)
    assert list(map(sorted, batches)) == [["a"], ["a", "b"], ["a", "b"], ["a", "b"]]


def test_a_quick_network_runs_small_batches_in_the_loop_and_large_ones_in_its_thread():
    async def threads_used(batcher):
        worker = asyncio.create_task(batcher.run())
        used = [await batcher.predict(documents("a", words=words)) for words in (10, 9000)]
        worker.cancel()
        return [thread is threading.current_thread() for (thread,) in used]

    def predict(batch):
        return [threading.current_thread()] * len(batch)

    assert asyncio.run(threads_used(Batcher(predict, is_quick=True))) == [True, False]
    assert asyncio.run(threads_used(Batcher(predict))) == [False, False]
