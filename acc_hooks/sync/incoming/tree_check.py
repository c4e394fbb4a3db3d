"""Check that a merge of two whole trees kept what each side wrote, wherever it put it.

`merge_check` judges one file. This catches what goes wrong between files, and knows nothing of renames.
"""

from acc_hooks.merge import verifier
from acc_hooks.notes.indexes import index
from acc_hooks.sync.repo import Repo, Tree


def _blob_ids(tree: Tree) -> set[str]:
    return {blob.id for blob in tree.values()}


def files_not_kept(repo: Repo, base: Tree, side: Tree, other: Tree, result: Tree) -> list[str]:
    """The files that `side` added or changed, and whose new text is not in `result`."""
    kept = _blob_ids(result)
    rewritten = [path for path, blob in side.items() if blob != base.get(path) and blob.id not in kept]
    if not rewritten:
        return []
    as_before = base.items() & result.items()
    as_the_sides_had = _blob_ids(side) | _blob_ids(other)
    merged = {path: blob for path, blob in result.items() - as_before if blob.id not in as_the_sides_had}
    removed = {path: blob for path, blob in base.items() if path not in side}
    merged_texts = [repo.read_text(path, blob) for path, blob in merged.items()]
    removed_texts = [repo.read_text(path, blob) for path, blob in removed.items()]
    changed_indexes = repo.indexes(dict(base.items() - side.items()))  # lines move between these
    new_names = {path: blob for path, blob in result.items() if path not in side and path not in merged}
    lost = []
    for path in rewritten:
        source = repo.read_text(path, side[path])
        before = [repo.read_text(path, base.get(path)), *removed_texts]
        if index.has_index_name(path):
            before += [index.EMPTY, *changed_indexes.values()]  # the title that we wrote is nobody's text
        after = [repo.read_text(path, result.get(path)), *merged_texts]
        if verifier.keeps_new_words(before, source, after):
            continue
        # The other side may have made the same change, and renamed the file too.
        after += [repo.read_text(name, blob) for name, blob in new_names.items()]
        if not verifier.keeps_new_words(before, source, after):
            lost.append(path)
    return lost
