"""Run before the start hook. It exits with 0 if this Python can run acc-hooks, and otherwise the user is told."""

import os
import sys

sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
try:
    from acc_hooks.session.runner import is_complete
except Exception:
    sys.exit(1)
sys.exit(0 if is_complete() else 1)
