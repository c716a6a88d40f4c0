"""How long a change takes to show in the console: `python -m benchmarks.console_delay`.

The browser posts a change, as another system would, and times from just before the post to the first frame in which
the open page shows it. Each change comes after a random pause, so it falls anywhere in the page's polling cycle.
"""

import argparse
from statistics import median

from benchmarks.measuring import percentile
from tests.console import scene
from tests.console.browser import launched, opened
from tests.support.site import throwaway_site

TIME_ONE_CHANGE = """async ({url, body, selector, text}) => {
    await new Promise((done) => setTimeout(done, 500 * Math.random()));
    const headers = {"Content-Type": "application/json"};
    const began = performance.now();
    const answer = fetch(url, {method: "POST", headers, body: JSON.stringify(body)});
    while (![...document.querySelectorAll(selector)].some((element) => element.textContent === text)) {
        if (performance.now() - began > 30000) throw new Error(await (await answer).text());
        await new Promise(requestAnimationFrame);
    }
    return performance.now() - began;
}"""
INCOMPLETE = {"ownerService": "WMS", "handleCode": "inbound", "acsTaskType": "MOVE"}


def changes(site, count):
    """For each page: its fragment, and the changes as (url, body, where it shows, as what text)."""
    numbers, create = range(1, count + 1), "/rpc-api/task/transport/create"
    task_id = scene.task(site, isAutoIssue="0")["taskId"]
    update = f"/api/task/transport/{task_id}/update"
    scene.cleaner(site, "terminal", "C-01")
    order = {"siteId": "terminal", "areaId": "T2"}
    return {
        "": [(create, INCOMPLETE, "[data-status='010'] .state-count", str(n)) for n in numbers],
        "tasks": [(create, INCOMPLETE | {"bizId": f"B{n}"}, "td span", f"B{n}") for n in numbers],
        f"task?taskId={task_id}": [(update, {"vehicleCode": f"V{n}"}, "dd", f"V{n}") for n in numbers],
        "board?siteId=terminal": [("/api/cleaning/orders", order | {"title": f"O{n}"}, "a", f"O{n}") for n in numbers],
    }


def measure(page, site, count):
    print(f"{'page':10}{'p50 ms':>8}{'p95 ms':>8}{'max ms':>8}")
    for fragment, steps in changes(site, count).items():
        page.goto(f"{site.url}/#/{fragment}")
        named = (dict(zip(("url", "body", "selector", "text"), step, strict=True)) for step in steps)
        delays = [page.evaluate(TIME_ONE_CHANGE, step) for step in named]
        p95 = percentile(delays, 95)
        print(f"{fragment.partition('?')[0] or 'overview':10}{median(delays):8.0f}{p95:8.0f}{max(delays):8.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=40, choices=range(2, 101), metavar="2..100", help="on each page")
    count = parser.parse_args().changes
    with throwaway_site() as site, launched() as browser, opened(browser) as page:
        site.start("worker", "sink")
        measure(page, site, count)


if __name__ == "__main__":
    main()
