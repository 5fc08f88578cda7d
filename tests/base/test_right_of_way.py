import threading

from lodemap_base.right_of_way import RightOfWay


def test_other_work_waits_until_the_last_urgent_one_is_done():
    way, order = RightOfWay(longest_wait=600), []
    other = threading.Thread(target=lambda: (way.give_way(), order.append("other")))
    with way:
        with way:
            other.start()
        other.join(0.05)
        order.append("urgent")
    other.join()
    assert order == ["urgent", "other"]


def test_urgent_work_may_wait_for_what_gives_way_to_it():
    way, steps = RightOfWay(longest_wait=0.01), []
    other = threading.Thread(target=lambda: [steps.append(way.give_way()) for _ in range(1000)])
    with way:
        other.start()
        other.join()
    assert len(steps) == 1000
