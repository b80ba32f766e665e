from support import python


def test_random_use_raises_nothing_and_leaves_no_thread():
    done = python("tests/soak.py", 500, 1, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
