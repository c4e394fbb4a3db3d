"""Our secret scan beside detect-secrets: recall on generated secrets, false alarms on stores, and time.

    python benchmarks/secret_scan.py STORES_FOLDER... [--misses]

The stores must hold no secret, so that every alarm in their Markdown files is a false one.
detect-secrets runs offline, with all its plugins, and again without the two that go by entropy alone.
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.core.scan import scan_file
from detect_secrets.settings import get_settings, transient_settings

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from acc_hooks import secrets
from tests.support import fake_secrets

VERIFICATION = "detect_secrets.filters.common.is_ignored_due_to_verification_policies"


def samples(seed):
    """Pairs of a group's name and a text that holds one secret."""
    for templates in fake_secrets.TOKENS.values():
        for template in templates:
            for name, surrounding in fake_secrets.SURROUNDINGS.items():
                token = fake_secrets.fill(template, f"{seed} {name}")
                yield f"tokens: {name}", fake_secrets.placed(token, surrounding)
    yield from labelled("passwords", fake_secrets.PASSWORD_SENTENCES, fake_secrets.PASSWORD_SHAPES, seed)
    yield from labelled("keys", fake_secrets.KEY_SENTENCES, fake_secrets.KEY_SHAPES, seed)


def labelled(kind, groups, templates, seed):
    for group, sentences in groups.items():
        for sentence in sentences:
            for template in templates:
                for number in range(5):
                    value = fake_secrets.fill(template, f"{seed} {sentence} {number}")
                    yield f"{kind}: {group}", fake_secrets.placed(value, sentence)


def our_alarms(path):
    return {secret.line for secret in secrets.find(path.read_text())}


def their_alarms(path):
    return {secret.line_number for secret in scan_file(str(path))}


class Result:
    def __init__(self, alarms, sample_files, notes):
        self.found = {path for path in sample_files if alarms(path)}
        started = time.process_time()
        self.false_alarms = [(path, line) for path in notes for line in alarms(path)]
        self.seconds = time.process_time() - started


def their_result(plugins, sample_files, notes):
    with transient_settings({"plugins_used": [{"name": name} for name in plugins]}):
        get_settings().disable_filters(VERIFICATION)  # it would send what it finds to the vendors
        return Result(their_alarms, sample_files, notes)


def print_row(title, cells):
    print(f"{title:36}" + "".join(f"{cell:>18}" for cell in cells))


def report(results, groups, notes):
    print_row("Recall", results)
    for group, files in sorted(groups.items()):
        shares = [len(result.found.intersection(files)) / len(files) for result in results.values()]
        print_row(f"{group} ({len(files)})", [f"{share:.1%}" for share in shares])
    print()
    print_row(
        f"False alarms in {len(notes)} files", [len(result.false_alarms) for result in results.values()]
    )
    ours = results["acc-hooks"].seconds
    print_row(
        "CPU time on them, against ours", [f"{result.seconds / ours:.1f}x" for result in results.values()]
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stores", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print our misses and false alarms")
    options = parser.parse_args()
    notes = [path for folder in options.stores for path in sorted(folder.rglob("*.md"))]
    if not notes:
        parser.error("those folders hold no Markdown file")
    plugins = [plugin.__name__ for plugin in get_mapping_from_secret_type_to_class().values()]
    without_entropy = [name for name in plugins if "Entropy" not in name]

    with tempfile.TemporaryDirectory() as scratch:
        groups = defaultdict(list)
        files = []
        for number, (group, text) in enumerate(samples(options.seed)):
            path = Path(scratch, f"{number}.md")
            path.write_text(f"{text}\n")
            files.append(path)
            groups[group].append(path)
            groups[group.partition(":")[0]].append(path)
        ours = Result(our_alarms, files, notes)
        results = {
            "acc-hooks": ours,
            "detect-secrets": their_result(plugins, files, notes),
            "without entropy": their_result(without_entropy, files, notes),
        }
        report(results, groups, notes)
        if options.misses:
            for path in sorted(set(files) - ours.found):
                print(f"missed: {path.read_text()!r}")
            for path, line in ours.false_alarms:
                print(f"false alarm: {path}:{line}")


if __name__ == "__main__":
    main()
