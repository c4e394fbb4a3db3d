from acc_hooks.system.time_limit import Isolated


def test_an_outer_time_limit_ends_a_loop_of_inner_ones():
    with Isolated("outer", 0.05) as outer:
        while True:
            with Isolated("inner", 0.01):
                while True:
                    pass
    assert outer.overran
