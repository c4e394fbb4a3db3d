"""The secret scan: what it finds, what it lets pass, and how it redacts."""

import hashlib
import random
import re
import uuid

import pytest
from hypothesis import assume

from acc_hooks import secrets
from acc_hooks.base.errors import AccError
from acc_hooks.secrets import FORMATS
from tests.support import fake_secrets
from tests.support.fake_secrets import fill, placed, private_key
from tests.support.machine import PROJECT
from tests.support.texts import for_any_text


@for_any_text
def test_a_text_without_secrets_is_not_redacted(source):
    has_url_with_login = re.search(r"://\S+@", source)  # by chance, and that can be a real secret
    assume(not has_url_with_login)
    assert secrets.redacted(source) == source


TOKEN = fill("ghp_<base62:36>")


RANDOM = "<base62:32>"


HEX = "<hex:40>"


UUID = "<hex:8>-<hex:4>-<hex:4>-<hex:4>-<hex:12>"


COMPLEX = "<base62:5>7!<base62:6>"


SIMPLE = "Maple<digits:3>"


TEMPLATES = [template for templates in fake_secrets.TOKENS.values() for template in templates]


LABELLED = [
    (RANDOM, "The token is §"),
    (RANDOM, "Grafana key (read-only): §"),
    (SIMPLE, "wifi password - §"),
    (COMPLEX, "Log in as admin with password §"),
    (COMPLEX, "creds: admin / §"),
    (f"admin:{COMPLEX}", "credentials: §"),
    (COMPLEX, "Use § as the root password."),
    (RANDOM, '<add key="ApiKey" value="§" />'),
    (SIMPLE, "- name: DB_PASSWORD\n  value: §"),
    (SIMPLE, "spring.datasource.password=§"),
    (HEX, "SECRET_KEY_BASE=§"),
    (SIMPLE, "define('DB_PASSWORD', '§');"),
    (RANDOM, "os.environ['API_TOKEN'] = '§'"),
    (RANDOM, 'const apiKey: string = "§";'),
    (SIMPLE, "ENV MYSQL_ROOT_PASSWORD §"),
    (HEX, "aws configure set aws_secret_access_key §"),
    (RANDOM, "//registry.invalid/:_authToken=§"),
    (COMPLEX, "echo § | docker login --password-stdin"),
    (SIMPLE, "docker login -u ci -p § reg.invalid"),
    (SIMPLE, "openssl pkcs12 -passin pass:§"),
    (SIMPLE, "keytool -storepass §"),
    (SIMPLE, "app:§@tcp(db:3306)/shop"),
    (SIMPLE, 'requests.get(url, auth=("bob", "§"))'),
    (HEX, "PRIVATE-TOKEN: §"),
    (HEX, "token: §"),
    (UUID, "HEROKU_API_KEY=§"),
    (UUID, "//registry.invalid/:_authToken=§"),
    (UUID, "The API key is §"),
    (UUID, 'curl -H "Authorization: token §" x'),
    (UUID, "| Service | API key |\n|---|---|\n| mail | § |"),
    (RANDOM, "Ocp-Apim-Subscription-Key: §"),
    (COMPLEX, "Salasana on §"),
    (SIMPLE, "Het wachtwoord is §."),
    (SIMPLE, "Lösenordet är §"),
    (SIMPLE, "A jelszó: §"),
    (SIMPLE, "Kata sandinya adalah §"),
    (SIMPLE, "Новый пароль: «§»"),
    (SIMPLE, "密码 §"),
    (SIMPLE, "root密码改成了§"),
    (SIMPLE, "パスワードは §"),
    (SIMPLE, "비밀번호는 §이다"),
    (SIMPLE, "पासवर्ड: §"),
    (SIMPLE, "ŞİFRE: §"),
    (SIMPLE, "ΚΩΔΙΚΟΣ: §"),
    (SIMPLE, "كلمة المرور: \u200f§"),
    (SIMPLE, "Mot de passe\xa0: §"),
    (SIMPLE, "パスワード：\u3000§"),
    (SIMPLE, "**Password:** `§`"),
    (SIMPLE, "_Password_: §"),
    (SIMPLE, "Password: **§**"),
    (RANDOM, "## API key\n\n§"),
    (RANDOM, "API key:\n```\n§\n```"),
    (RANDOM, "token: >-\n  §"),
    (SIMPLE, "Password:\r\n§\r\n"),
    (SIMPLE, '{\\"password\\":\\"§\\"}'),
    (SIMPLE, "I changed the admin password to § yesterday"),
    (SIMPLE, "The password is currently §."),
    (SIMPLE, "the password's §"),
    (HEX, "The Datadog API key for EU is: §"),
    (HEX, "webhook signing secret = §"),
    (RANDOM, "https://maps.invalid/api?v=3&key=§&cb=x"),
    (RANDOM, "https://§@github.invalid/a/b.git"),
    (SIMPLE, "${DB_PASSWORD:-§}"),
    (SIMPLE, 'os.getenv("DB_PASSWORD", "§")'),
    ("<base32:32>", "TOTP secret: §"),
    ("0x<hex:64>", "PRIVATE_KEY=§"),
    ("<base36:20>", "password: §"),
    ("base64:<base64:43>=", "APP_KEY=§"),
    ("<base62:8> <base62:8>", 'password = "§"'),
    ("Пароль<digits:4>!", "пароль: §"),
    ("P@ssw0rd!", "password: §"),
    ("hunter2", "my password is §"),
    ("blue-Tiger-<digits:2>-moon", "Password: §"),
    (RANDOM, "令牌：§"),
    (HEX, "访问令牌：§"),
    (HEX, "アクセストークン: §"),
    (RANDOM, "secret access key is §"),
    (SIMPLE, "pw: §"),
    (SIMPLE, "user: bob, pass: §"),
    (HEX, "x-auth-token: §"),
    (SIMPLE, 'ConvertTo-SecureString "§" -AsPlainText'),
    (RANDOM, "| Stripe | API key | `§` |"),
    (SIMPLE, "| Password (prod) | § |"),
    ("<base62:20>", "the key is §"),
    ("<base36:32>", "token: §"),
    ("myS3cretPass", "password: §"),
    ("<base62:8>/<base62:8>", "amqp://app:§@mq.invalid"),
    ("<base62:8>@<base62:8>", "amqp://app:§@mq.invalid"),
    (SIMPLE, "AUTH_PASSWORD=§"),
    (HEX, "Set the key DD_API_KEY=§ first."),
    (SIMPLE, "Пароль администратора: §"),
    (SIMPLE, '<input name="password" value="§">'),
    (SIMPLE, "<db:password>§</db:password>"),
    (SIMPLE, "smbclient -U bob%§ //files/share"),
    (SIMPLE, "curl -sS \\\n  -u bob:§ https://a.invalid"),
]


HARMLESS = [
    "password: process.env.DB_PASSWORD!",
    "Password: TODO(alice2)",
    "For the password ask @JohnDoe42",
    "Password reset emails use the Template_V2#footer block",
    "git log -p HEAD~10 # login bug",
    "| Key | Value |\n|---|---|\n| build | <hex:40> |",
    "Password hashing: argon2id, 64 MiB",
    "The password is AES-256-GCM encrypted.",
    "password: bcrypt(12)",
    "Password: see 1Password",
    "The token expires 2026-03-01T10:00:00Z",
    "API key: op://Private/Stripe/credential",
    "secret: projects/123456789012/secrets/db/versions/3",
    "secretName: tls-cert-7f9c6b5d4k",
    "password: !vault |",
    "password_min_length: 12",
    "PASSWORD_HASH_ITERATIONS=600000",
    "max_tokens: 128000",
    "request token: <hex:40>",
    f"idempotency key: {UUID}",
    f"PARTITION_KEY={UUID}",
    "API_KEY=00000000-0000-0000-0000-000000000000",
    "both pass `OPTS=[quick <dir>]`",
    "postgres://app:devpassword@localhost/db",
    "Fixed the password reset in <hex:7>.",
    "Password reset: <hex:7>",
    "Password fix: <hex:40>",
    "The secret was removed in <hex:40>",
    "The API key was rotated, see commit <hex:40>",
    "key: ${{ runner.os }}-node-${{ hashFiles('yarn.lock') }}",
    "cache key: <hex:32>",
    "Idempotency-Key: <base62:24>",
    "ssh key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5<base62:40>",
    "Host key fingerprint is SHA256:<base64:43>",
    "The public key is <base64:43>=",
    "NEXT_PUBLIC_SITE_KEY=<base62:40>",
    "nextPageToken: <base62:30>",
    "token: 0x<hex:40>",
    "All tests pass: 1234/1234",
    "Second pass: v2.3.1-rc1",
    "tests pass on Python3.12+macOS14",
    "PWD=/home/dev/app2",
    "password = getpass.getpass()",
    "password = args.password2",
    "password: Optional[SecretStr] = None",
    "password=settings.DB2_PASSWORD",
    "secret = base64.b64decode(raw)",
    "token = tokenizer.encode(x)[0]",
    'The password field is type="password"',
    "Password: required",
    "Password: ********",
    "Password: 8-64 characters",
    "Password: min. 12 chars",
    "password: $DB_PASS2",
    "password: $(cat /run/secrets/db)",
    "password: {{ .Values.db.password }}",
    "Das Passwort ist abgelaufen.",
    "Пароль хранится в KeePassXC",
    "Пароль: KeePassXC",
    "密码存放在AWS Secrets Manager里",
    "パスワードはBitwarden2に保存",
    "密码使用PBKDF2WithHmacSHA256加密",
    "The password for Office365 is in the vault.",
    "Password login on Ubuntu22 fails",
    "The password is in Vault@prod2",
    "Password prompts break on macOS14+ and iOS17+",
    "password issue: PROJ-1234",
    "Password: JIRA-1234",
    "The password bug is tracked in acme/web#1234",
    "mysql -u root -p shop_2024",
    "mysql -h db -P3306 --protocol=tcp",
    "docker run -u 1000:1000 -p 8080:80 curlimages/curl",
    'curl -u "$USER:$TOKEN" https://a.invalid',
    "curl -u user:password https://a.invalid",
    "http://localhost:5173/@vite/client",
    "https://registry.invalid:443/@scope/pkg",
    "ssh://git@host:22/a.git",
    "https://a.invalid/?q=x:y@z",
    "Basic authentication/authorization",
    "Basic OAuth2Support first",
    "Bearer tokens are JWT-encoded",
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    "Authorization: AWS4-HMAC-SHA256",
    "task-<hex:32>",
    "npm_config_registry_url_override_setting",
    "sk-learn-is-a-library-for-machine-learning-2024",
    "hf_hub_download_with_retry_and_backoff",
    "KMS_KEY=alias/app-prod-2024",
    "S3_KEY=uploads/2024/<hex:32>.png",
    "SSH_KEY=~/.ssh/id_ed25519",
    "SIGNING_KEY_ID=<HEX:16>",
    "git config user.signingkey <HEX:16>",
    "signing key: <HEX:16>",
    "API_KEY_HEADER=X-Api-Key-V2",
    "The token counter uses cl100k_base and o200k_base",
    "secret: TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "The token bug is in https://docs.invalid/d/<base62:44>/edit",
    "Token usage for msg_01<base62:22> was high",
    "The auth flow is shown in video <base62:11>",
    "login: jsmith2024",
    "Login fails with ERR_SSL_V3!",
    "password: string;",
    "password?: string | undefined",
    "Password rule: ^(?=.*[A-Z]).{8,}$",
    "Passwords: SHA-512/256",
    "The password is 16chars long",
    "Forgot password -> Step2Form",
    "password: wrong-password-1",
    "secret_id = 3f2a1b9c-1111-4222-8333-123456789abc",
    "key: Ctrl+Shift+F12",
    '"integrity": "sha512-<base64:86>=="',
    "The secret scan runs on x86_64-unknown-linux-gnu",
    "Passwordless: WebAuthn2",
    "max token: 200000",
    "the key is XMLHttpRequestV2Upload",
]


def sentences_in(groups):
    return [sentence for sentences in groups.values() for sentence in sentences]


def test_every_vendor_in_the_table_has_a_generator():
    assert {token_format.vendor for token_format in FORMATS} - {"-"} == set(fake_secrets.TOKENS)


def test_the_table_has_at_least_sixty_vendors():
    assert len({token_format.vendor for token_format in FORMATS}) >= 60


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_token_is_found_whatever_touches_it(template):
    texts = [placed(fill(template, name), text) for name, text in fake_secrets.SURROUNDINGS.items()]
    assert [text for text in texts if len(secrets.find(text)) != 1] == []


@pytest.mark.parametrize(
    "text", ["token§", "key2§", "\x1b[32m§", r"\u003d§", "https://a.invalid/hooks/§/run"]
)
def test_a_token_with_a_rare_prefix_may_touch_a_word(text):
    assert secrets.find(placed(TOKEN, text))


def test_a_signed_web_token_loses_its_signature():
    claims = fill("eyJ<url64:30>.eyJ<url64:60>.")
    assert secrets.redacted(claims + fill("<url64:43>")) == claims + "<redacted>"


@pytest.mark.parametrize("template", ["AIza<base62:35>", "AKIA<base32:16>/", "sk-<base62:40>"])
def test_a_prefix_inside_base64_is_no_token(template):
    assert secrets.find(fill(f"<base64:200>{template}<base64:200>")) == []


@pytest.mark.parametrize("template", fake_secrets.PASSWORD_SHAPES)
@pytest.mark.parametrize("sentence", sentences_in(fake_secrets.PASSWORD_SENTENCES))
def test_a_password_is_taken_out_of_its_sentence(sentence, template):
    assert secrets.redacted(placed(fill(template), sentence)) == placed("<redacted>", sentence)


@pytest.mark.parametrize("template", fake_secrets.KEY_SHAPES)
@pytest.mark.parametrize("sentence", sentences_in(fake_secrets.KEY_SENTENCES))
def test_a_key_is_taken_out_of_its_sentence(sentence, template):
    assert secrets.redacted(placed(fill(template), sentence)) == placed("<redacted>", sentence)


@pytest.mark.parametrize(("template", "text"), LABELLED)
def test_other_ways_to_write_down_a_secret(template, text):
    assert secrets.redacted(placed(fill(template), text)) == placed("<redacted>", text)


def test_basic_authentication_is_a_secret():
    header = "Authorization: Basic "
    assert secrets.redacted(header + fake_secrets.basic_auth()) == header + "<redacted>"


@pytest.mark.parametrize(
    "key",
    [
        private_key("OPENSSH PRIVATE KEY"),
        private_key("PGP PRIVATE KEY BLOCK", "Version: GnuPG v2\n\n"),
        private_key("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n"),
        private_key("PRIVATE KEY").replace("\n", r"\n"),
        private_key("EC PRIVATE KEY").replace("\n", "\n> "),
    ],
    ids=["OpenSSH", "PGP", "encrypted", "in JSON", "quoted"],
)
def test_a_private_key_is_removed_whole(key):
    emptied_lines = "\n" * key.count("\n")
    assert secrets.redacted(f"Before\n{key}\nAfter") == f"Before\n<redacted>{emptied_lines}\nAfter"


def test_a_putty_key_loses_its_private_lines():
    key = fill("Private-Lines: 2\n<base64:64>\n<base64:20>\nPrivate-MAC: 00")
    assert secrets.redacted(key) == "<redacted>\n\n\nPrivate-MAC: 00"


@pytest.mark.parametrize("template", HARMLESS)
def test_harmless_text_raises_no_alarm(template):
    assert secrets.find(fill(template)) == []


@pytest.mark.parametrize("folder", ["docs", "skills", "benchmarks/data"])
def test_the_notes_and_docs_of_this_repo_raise_no_alarm(folder):
    alarms = {path: secrets.find(path.read_text()) for path in (PROJECT / folder).rglob("*.md")}
    assert {len(found) for found in alarms.values()} == {0}


def test_a_labelled_token_is_one_secret_named_by_its_vendor():
    assert [secret.kind for secret in secrets.find(f"GITHUB_TOKEN={TOKEN}")] == ["a GitHub token"]


def test_secrets_come_in_order_with_their_lines():
    text = "\n".join(["İİİ", placed(fill(RANDOM), "password: §"), "", TOKEN])
    assert [secret.line for secret in secrets.find(text)] == [2, 4]


@pytest.mark.parametrize("secret", [TOKEN, fill(f"password: {RANDOM}")], ids=["token", "labelled"])
@pytest.mark.parametrize(
    ("text", "is_held"),
    [
        ("§ <!-- acc:allow-secret -->", False),
        ("<!-- acc:allow-secret -->\n§", False),
        ("<!-- acc:allow-secret -->\r\n§", False),
        ("Other text <!-- acc:allow-secret -->\n§", True),
        ("§\n<!-- acc:allow-secret -->", True),
    ],
)
def test_the_marker_counts_on_the_line_or_alone_above_it(secret, text, is_held):
    assert bool(secrets.find(placed(secret, text))) == is_held


def test_a_refusal_names_the_kind():
    with pytest.raises(AccError, match="holds a GitHub token"):
        secrets.refuse(TOKEN)


def test_more_secrets_are_redacted_than_are_reported():
    assert secrets.redacted(f"{TOKEN}\n" * 2000) == "ghp_<redacted>\n" * 2000


def test_an_assignment_is_found_in_a_dump_full_of_labels():
    assert len(secrets.find('{"key": 1}\n' * 50_000 + fill(f"api_key={HEX}"))) == 1


def test_nothing_is_found_in_redacted_text():
    texts = [placed(fill(template), text) for template, text in LABELLED]
    pieces = [*texts, *HARMLESS, TOKEN, private_key("PRIVATE KEY"), secrets.ALLOW_MARKER, *" \n\"'`|:=@"]
    for seed in range(500):
        chance = random.Random(seed)
        text = chance.choice(["", " ", "\n"]).join(chance.choices(pieces, k=8))
        assert secrets.find(secrets.redacted(text)) == [], seed


@pytest.mark.parametrize(
    "harmless",
    [
        "postgres://user:password@localhost/db",
        "https://x-access-token:${GITHUB_TOKEN}@example.com/a.git",
        "redis://:<password>@cache",
        "gh" + "p_" + "x" * 36,
        "AK" + "IAIOSFODNN7EXAMPLE",
        f"commit: {hashlib.sha1(b'a').hexdigest()}",
        f"secret_id = {uuid.uuid5(uuid.NAMESPACE_DNS, 'a')}",
        "api_key = os.environ['SOME_VERY_LONG_VARIABLE_NAME']",
        f"A file that starts with -----BEGIN RSA {'PRIVATE'} KEY----- is PKCS#1.",
    ],
)
def test_placeholders_hashes_and_uuids_are_no_secrets(harmless):
    assert secrets.find(harmless) == []
