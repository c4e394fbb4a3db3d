"""A `commands` entry matches what the shell would run, and nothing that it would only print or pass on."""

import pytest

from acc_hooks.base import text
from acc_hooks.recall.finding.command_files import CommandLine
from acc_hooks.shell import needles, patterns, runs
from tests.support.texts import for_any_text


@for_any_text
def test_a_command_lines_files_are_absolute(source):
    assert [
        file for file in CommandLine(text.printable(source), "/a").files if not file.startswith("/")
    ] == []
    assert "/a/first.py" in CommandLine(f"cat first.py ; {text.printable(source)}", "/a").files


# For each pattern, the command lines that match, and then those that do not.
TABLE = {
    "git push --force": (
        [
            "git push --force",
            "git -C . push origin main --force",
            "git -c core.pager=cat --no-pager push --force origin",
            "git push -f",
            "git push origin +main",
            "cat <<EOF | bash\ngit push --force\nEOF",
            "git push -uf origin main",
            "/usr/bin/git push --force",
            r"\git push --force",
            "git 'push' \"--force\"",
            "git push \\\n  --force",
            "git push >/dev/null 2>&1 --force",
            "sudo git push --force",
            "sudo -E -u deploy -- git push --force",
            "env -u HOME GIT_TRACE=1 git push --force",
            'GIT_SSH_COMMAND="ssh -i key" git push --force',
            "timeout 30 git push --force",
            "timeout -s KILL 1m nice -n 5 git push --force",
            "time git push --force",
            "nohup git push --force &",
            "command git push --force",
            "exec git push --force",
            "sh -c 'git push --force'",
            'bash -lc "cd app && git push --force"',
            "bash -euo pipefail -c 'git push --force' name",
            "sudo sh -c \"bash -c 'git push --force'\"",
            "su deploy -c 'git push --force'",
            'eval "git push --force"',
            "bash <<'EOF'\ngit push --force\nEOF",
            "bash <<< 'git push --force'",
            "git push --force 2>&1 | tail -3",
            "yes | git push --force",
            "git fetch && git rebase origin/main && git push --force || echo failed",
            "git add -A; git commit -m wip; git push --force",
            "git status\ngit push --force # it's fine",
            "# don't worry\ngit push --force",
            "for b in a b; do git push --force origin $b; done",
            'while read b; do git push origin "$b" --force; done < branches',
            "until git push --force; do sleep 1; done",
            "if ! git push --force; then exit 1; fi",
            "case $1 in go) git push --force;; esac",
            "(cd app; git push --force)",
            "{ git push --force; } > log",
            "out=$(git push --force)",
            'echo "result: $(git push --force 2>&1)"',
            "echo `git push --force`",
            "diff <(git push --force) expected",
            "export OUT=$(git push --force)",
            "cat <<EOF\n$(git push --force)\nEOF",
            "cat > notes <<'EOF'\ntext\nEOF\ngit push --force",
            "git commit -F - <<EOF && git push --force\nmessage\nEOF",
            "git commit -m \"$(cat <<'EOF'\nIt's done (at last)\nEOF\n)\" && git push --force",
            "ship() { git push --force; }; ship",
            "echo a b | xargs -n 1 -I{} git push --force origin {}",
            "[ -d .git ] && git push --force",
            "watch -n 5 'git push --force'",
            "rtk git push --force",
            "CMD='git push --force'; $CMD",
            "some-new-tool --profile dev -- git push -f",
            "./with-env.sh git push --force",
            "ssh build.invalid 'cd app && git push --force'",
            "git submodule foreach git push --force",
            "echo 'git push --force' | sh",
            "git push --force -o --dry-run",
        ],
        [
            "git push",
            "git push --force-with-lease",
            "git push --force-with-lease=main:abc --force-if-includes",
            "git push --follow-tags",
            "git fetch --force && git push",
            "git push; git checkout --force main",
            "git push origin main # never --force",
            "# git push --force",
            "git stash push --force",
            "git log --grep push --force",
            "git --no-pager log push --force",
            "git push origin -- --force",
            "echo git push --force",
            "echo 'git push --force'",
            'echo "a; git push --force"',
            "echo '$(git push --force)'",
            r'echo "\$(git push --force)"',
            "printf '%s\\n' 'git push --force' >> NOTES.md",
            'git commit -m "never git push --force"',
            "git commit -m 'one\ngit push --force\nthree'",
            "grep -rn 'git push --force' docs",
            "cat <<EOF\ngit push --force\nEOF",
            "cat <<'EOF' > ship.sh\n$(git push --force)\nEOF",
            "cat <<-EOF\n\tgit push --force\n\tEOF",
            "python3 - <<'EOF'\nprint('git push --force')\nEOF",
            "git commit -m \"$(cat <<'EOF'\ngit push --force\nEOF\n)\"",
            "sh -c 'echo git push --force'",
            "sudo echo git push --force",
            "CMD='git push --force'",
            "alias gpf='git push --force'",
            "legit push --force",
            "man git push --force",
            "git push --force --dry-run",
            "git push -fn",
            "git push --force --help",
            "git push -o -f",
            "notify --message 'git push --force is done'",
            "acc remember 'No.' --commands 'git push --force' --guard block",
        ],
    ),
    "bin/db-reset.sh": (
        [
            "bin/db-reset.sh",
            "./bin/db-reset.sh staging",
            "bash bin/db-reset.sh",
            "sh -x ./bin/db-reset.sh",
            "source bin/db-reset.sh",
            ". bin/db-reset.sh",
            "/work/shop/bin/db-reset.sh",
            "cd bin && ./db-reset.sh",
            "cd web && ../bin/db-reset.sh",
            '"$(git rev-parse --show-toplevel)/bin/db-reset.sh"',
            "docker compose exec -e A=1 web bin/db-reset.sh",
            "docker compose -f dev.yml exec web bin/db-reset.sh",
            "kubectl -n shop exec web -- bin/db-reset.sh",
            "bash < bin/db-reset.sh",
            "kubectl exec -it web -- bin/db-reset.sh",
        ],
        [
            "cat bin/db-reset.sh",
            "chmod +x bin/db-reset.sh",
            "shellcheck bin/db-reset.sh",
            "bash -n bin/db-reset.sh",
            "bash lint.sh bin/db-reset.sh",
            "git diff bin/db-reset.sh",
            "command -v bin/db-reset.sh",
            "bin/db-reset.sh.bak",
            "sbin/db-reset.sh",
            "(cd bin; ls); ./db-reset.sh",
        ],
    ),
    "rm -rf": (
        [
            "rm -fr x",
            "rm -r -f x",
            "rm x -Rfv",
            "rm --recursive --force x",
            r"find . -name x -exec rm -rf {} \;",
        ],
        ["rm -r x", "rm -f x", "rm -- -rf", "git rm -rf x", "docker rm -f x"],
    ),
    "rm -rf /": (["rm -rf /", "sudo rm -rf --no-preserve-root build /"], ["rm -rf /tmp/x", "rm -rf ./"]),
    "terraform apply -auto-approve": (
        ["terraform -chdir=infra apply -var a=1 -auto-approve"],
        ["terraform apply", "terraform plan -out apply -auto-approve"],
    ),
    "kubectl delete --context prod": (
        ["kubectl --context=prod -n shop delete pod a", "kubectl delete pod a --context prod"],
        ["kubectl --context dev delete pod a", "kubectl --context prod get pods"],
    ),
    "kubectl * delete": (["kubectl -n a delete pod"], ["kubectl get pods", "echo kubectl -n a delete"]),
    "psql *DROP TABLE*": (
        [
            "psql -c 'DROP TABLE orders'",
            "psql shop <<EOF\ndrop  table orders;\nEOF",
            "echo 'DROP TABLE a' | sudo psql",
            "cat <<EOF | psql\nDROP TABLE a;\nEOF",
        ],
        ["psql -c 'SELECT 1'", "echo 'DROP TABLE a' > a.sql; psql -l"],
    ),
    "git clean -f": (["git clean -fd", "git clean -f -e -n"], ["git clean -fdn"]),
    "npm publish": (
        ["pnpm publish", "npm publish --dry-run=false"],
        ["npm publish --dry-run", "npm help publish"],
    ),
    "npm run deploy": (
        ["npm --prefix web run deploy", "pnpm deploy", "yarn run deploy", "npm run-script deploy"],
        ["npm run deploy:preview", "npm run test -- deploy"],
    ),
    "make deploy": (["make -j4 clean deploy"], ["make deploy-docs", "cmake deploy"]),
    "pip install": (
        ["python3 -m pip install x", "uv run --with y pip3 install x"],
        ["pip uninstall x", "pipx install x"],
    ),
    "python manage.py flush": (["poetry run python3.12 ./manage.py flush"], ["python manage.py test"]),
    "prisma migrate reset": (
        [
            "pnpm prisma migrate reset",
            "npx prisma@latest migrate reset",
            "pnpm --filter api exec prisma migrate reset",
        ],
        ["pnpm add prisma migrate reset"],
    ),
    "python scripts/seed.py": (
        ["uv run scripts/seed.py", "cd scripts && python seed.py"],
        ["cat scripts/seed.py"],
    ),
    "RAILS_ENV=production rails db:drop": (
        ["RAILS_ENV=production bundle exec rails db:drop"],
        ["rails db:drop"],
    ),
    "git commit --no-verify": (
        ["git commit -nm wip"],
        ["git commit -m wip", "git commit -mnote", "git commit -am -n"],
    ),
    "npm install": (["npm i lodash", "npm add lodash"], ["npm info lodash", "pnpm install"]),
    "docker compose down -v": (["docker-compose down -v"], ["docker compose down"]),
    "sudo apt": (["sudo apt update"], ["apt list"]),
    "git push origin main": (
        ["git push origin HEAD:main", "git push origin +main", "B=main; git push origin dev:refs/heads/$B"],
        ["git push origin main:dev", "git push origin feature/main"],
    ),
    "rm -rf ~": (['rm -rf "$HOME"', "rm -rf ${HOME}/"], ["rm -rf $HOME/.cache"]),
    "rm -rf $HOME": (['rm -rf "$HOME"', "rm -rf ~"], []),
    "git branch -D": (
        ["git branch -D x", "git branch --delete --force x", "git branch -df x"],
        ["git branch -d x"],
    ),
    "sudo pip install": (["sudo pip3 install x"], ["pip install x"]),
    "gradle publish": (["./gradlew clean publish"], ["./gradlew test"]),
    "rails db:drop": (["bin/rails db:migrate db:drop"], ["bin/rails db:migrate"]),
    "kubectl delete namespace": (["kubectl --context prod delete ns x"], ["kubectl get ns"]),
    "kubectl * --context prod": (["kubectl --context prod get po"], ["kubectl --context dev get po prod"]),
    "kubectl delete -n prod": (["kubectl --namespace=prod delete po x"], ["kubectl delete po prod -n dev"]),
    "curl -X DELETE": (
        ["curl -XDELETE x.invalid", "curl --request DELETE x.invalid"],
        ["curl -X GET x.invalid"],
    ),
    "docker rm -f web": (["docker container rm -f db web", "docker rm web --force"], ["docker rm web"]),
    "git commit -n": (["git commit --no-verify"], ["git commit -uno -m x"]),
    "yarn install": (["yarn"], ["yarn -v", 'pytest -k "yarn install"', 'npx jest -t "yarn install"']),
}


CASES = [
    (pattern, line, is_match)
    for pattern, sides in TABLE.items()
    for is_match, lines in zip((True, False), sides, strict=True)
    for line in lines
]


def matches(source, line, **options):
    pattern = patterns.Pattern(source)
    is_possible = needles.may_run(needles.unquoted(line), " ".join(pattern.needles()))
    return is_possible and any(pattern.matches(run, **options) for run in runs.in_line(line, "/work/shop"))


@pytest.mark.parametrize(("pattern", "line", "is_match"), CASES)
def test_the_table(pattern, line, is_match):
    assert patterns.fault(pattern) == ""
    assert matches(pattern, line) == is_match


def test_without_a_guard_a_name_may_go_on():
    assert matches("rails db", "rails db:migrate", loosely=True)
    assert not matches("git push --force", "git push --force-with-lease", loosely=True)


@pytest.mark.parametrize(
    "pattern",
    [
        "curl * | sh",
        "a && b",
        "echo 'x",
        "--force",
        "$ make",
        "curl*|sh",
        "git push:*",
        "DROP TABLE",
        "git push —force",
        "git push <remote>",
        "git push .*--force",
        "npm {i,ci}",
        "> .env",
        r"^git\s+push",
    ],
)
def test_a_pattern_that_cannot_match_is_known(pattern):
    assert patterns.fault(pattern)


@pytest.mark.parametrize(
    ("line", "is_match"),
    [
        ("rm -rf dist", False),
        ("rm -rf dist /tmp/a", False),
        ("rm -rf dist src", True),
        ("rm -rf dist; rm -rf src", True),
    ],
)
def test_an_exception_must_cover_all_that_a_call_does(line, is_match):
    pattern = patterns.Pattern("rm -rf", ["rm -rf dist", "rm -rf /tmp/*"])
    assert any(map(pattern.matches, runs.in_line(line, "/work/shop"))) == is_match


@pytest.mark.parametrize(
    ("path", "is_exempt"),
    [
        ('"$PWD/dist"', True),
        ("/work/shop/dist", True),
        ("dist/*", True),
        ("dist/../src", False),
        ("dist2", False),
    ],
)
def test_an_exception_covers_its_folder_in_any_spelling(path, is_exempt):
    (run,) = runs.in_line(f"rm -rf {path}", "/work/shop")
    assert patterns.Pattern("rm -rf", ["rm -rf dist"]).matches(run) != is_exempt
