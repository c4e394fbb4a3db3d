"""The tools hook. This same file runs from a checkout, from the wheel and from the plugin."""

import gc
import os
import sys

gc.disable()  # the process ends before collecting would pay
sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
try:
    from acc_hooks.session.runner import run
except Exception:  # a broken install must not break the agent; the launcher reports it
    sys.exit(0)
run("tools")
