"""Fake secrets, built at run time so that no scanner trips on the repo.

In a template, `<hex:32>` stands for 32 random characters of that alphabet.
"""

import base64
import random
import re
import string

BASE62 = string.ascii_letters + string.digits
ALPHABETS = {
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "base32": string.ascii_uppercase + "234567",
    "base36": string.ascii_lowercase + string.digits,
    "BASE36": string.ascii_uppercase + string.digits,
    "letters": string.ascii_letters,
    "base62": BASE62,
    "base64": BASE62 + "+/",
    "url64": BASE62 + "-_",
    "symbols": BASE62 + "!@#$%^&*",
}
UUID = "<hex:8>-<hex:4>-<hex:4>-<hex:4>-<hex:12>"

TOKENS = {
    "1Password": [
        "ops_eyJ<base62:300>",
        "A3-<BASE36:6>-<BASE36:6>-<BASE36:5>-<BASE36:5>-<BASE36:5>-<BASE36:5>",
    ],
    "Adafruit": ["aio_<base62:28>"],
    "Adobe": ["p8e-<url64:32>"],
    "age": ["AGE-SECRET-KEY-1<BASE36:58>"],
    "Aiven": ["AVNS_<url64:19>"],
    "Airtable": ["pat<base62:14>.<hex:64>"],
    "Alibaba Cloud": ["LTAI5t<base62:18>"],
    "Anthropic": ["sk-ant-api03-<url64:93>AA", "sk-ant-oat01-<url64:93>AA"],
    "Apify": ["apify_api_<base62:36>"],
    "Atlassian": ["ATATT3xFfGF0<url64:171>=<HEX:8>", "ATBB<base62:24><HEX:8>"],
    "AWS": ["AKIA<base32:16>", "ASIA<base32:16>", "ABSK<base64:127>="],
    "Brevo": ["xkeysib-<hex:64>-<base62:16>"],
    "Buildkite": ["bkua_<hex:40>"],
    "Cerebras": ["csk-<base36:48>"],
    "CircleCI": ["CCIPAT_<base62:22>_<hex:40>"],
    "Clojars": ["CLOJARS_<hex:60>"],
    "Contentful": ["CFPAT-<url64:43>"],
    "crates.io": ["cio<base62:32>"],
    "Databricks": ["dapi<hex:32>", "dapi<hex:32>-2"],
    "DigitalOcean": ["dop_v1_<hex:64>"],
    "Discord": [
        "https://discord.com/api/webhooks/<digits:19>/<url64:68>",
        "MT<base62:24>.G<url64:5>.<url64:38>",
    ],
    "Docker": ["dckr_pat_<url64:27>"],
    "Doppler": ["dp.pt.<base62:43>", "dp.st.prd.<base62:43>"],
    "Dropbox": ["sl.B<url64:138>"],
    "Duffel": ["duffel_live_<url64:43>"],
    "Dynatrace": ["dt0c01.<base32:24>.<base32:64>"],
    "EasyPost": ["EZAK<hex:32><base62:22>"],
    "Figma": ["figd_<url64:40>"],
    "Firecrawl": ["fc-<hex:32>"],
    "Flutterwave": ["FLWSECK-<hex:32>-X"],
    "Fly.io": ["fo1_<url64:43>", "fm2_lJPE<base64:400>"],
    "Frame.io": ["fio-u-<url64:64>"],
    "GitHub": ["ghp_<base62:36>", "ghs_<base62:36>", "github_pat_11<base62:20>_<base62:59>"],
    "GitLab": ["glpat-<url64:20>", "glrt-<url64:20>"],
    "Google": ["AIzaSy<url64:33>", "GOCSPX-<url64:28>", "ya29.a0<url64:160>", "1//0g<url64:98>"],
    "Grafana": ["glsa_<base62:32>_<hex:8>", "glc_eyJ<base64:120>="],
    "Groq": ["gsk_<base62:52>"],
    "HashiCorp": ["hvs.<base62:24>", "hvs.CAES<url64:91>", "<base62:14>.atlasv1.<base62:67>"],
    "Heroku": [f"HRKU-{UUID}", "HRKU-AA<url64:58>"],
    "HubSpot": [f"pat-na1-{UUID}"],
    "Hugging Face": ["hf_<letters:34>"],
    "JFrog": ["AKCp<base62:69>", "cmVmdGtu<base62:56>"],
    "LangSmith": ["lsv2_pt_<hex:32>_<hex:10>"],
    "Linear": ["lin_api_<base62:40>"],
    "Mailchimp": ["<hex:32>-us14"],
    "Mapbox": ["sk.eyJ1<base62:70>.<url64:22>"],
    "Mercado Pago": ["APP_USR-<digits:16>-<digits:6>-<hex:32>-<digits:9>"],
    "Microsoft": [
        "<base62:3>8Q~<url64:34>",
        f"https://acme.webhook.office.com/webhookb2/{UUID}@{UUID}/IncomingWebhook/<hex:32>/{UUID}",
    ],
    "Neon": ["npg_<base62:12>", "napi_<base36:64>"],
    "Netlify": ["nfp_<base62:36>"],
    "New Relic": ["NRAK-<BASE36:27>"],
    "Notion": ["ntn_<digits:11><base62:35>", "secret_<base62:43>"],
    "npm": ["npm_<base62:36>"],
    "NuGet": ["oy2<base36:43>"],
    "NVIDIA": ["nvapi-<url64:64>"],
    "OpenAI": ["sk-proj-<url64:156>", "sk-<base62:48>"],
    "OpenRouter": ["sk-or-v1-<hex:64>"],
    "OpenShift": ["sha256~<url64:43>"],
    "Perplexity": ["pplx-<base62:48>"],
    "Pinecone": ["pcsk_<base62:6>_<base62:63>"],
    "PlanetScale": ["pscale_pw_<url64:43>", "pscale_tkn_<url64:43>"],
    "PostHog": ["phx_<base62:47>"],
    "Postman": ["PMAK-<hex:24>-<hex:34>"],
    "Prefect": ["pnu_<base62:36>"],
    "Pulumi": ["pul-<hex:40>"],
    "PyPI": ["pypi-AgEIcHlwaS5vcmc<url64:150>"],
    "ReadMe": ["rdme_<base36:70>"],
    "Render": ["rnd_<base62:28>"],
    "Replicate": ["r8_<base62:37>"],
    "Resend": ["re_<base62:8>_<base62:24>"],
    "RubyGems": ["rubygems_<hex:48>"],
    "RunPod": ["rpa_<BASE36:40><base36:6>"],
    "Salesforce": ["00D<base62:12>!AQ<base62:94>"],
    "SendGrid": ["SG.<url64:22>.<url64:43>"],
    "Sentry": ["sntryu_<hex:64>", "sntrys_eyJ<base62:130>=_<base64:43>"],
    "Shippo": ["shippo_live_<hex:40>"],
    "Shopify": ["shpat_<hex:32>", "shpss_<hex:32>"],
    "Slack": [
        "xoxb-<digits:13>-<digits:13>-<base62:24>",
        "https://hooks.slack.com/services/T<BASE36:10>/B<BASE36:10>/<base62:24>",
    ],
    "Sonar": ["squ_<hex:40>"],
    "Sourcegraph": ["sgp_<hex:16>_<hex:40>"],
    "Square": ["sq0csp-<url64:43>"],
    "Stripe": ["sk_live_51<base62:97>", "rk_live_<base62:24>", "whsec_<base62:32>"],
    "Supabase": ["sbp_<hex:40>", "sb_secret_<base62:22>_<url64:8>"],
    "Tailscale": ["tskey-auth-k<base62:10>CNTRL-<base62:33>"],
    "Tavily": ["tvly-dev-<base62:32>"],
    "Telegram": ["<digits:10>:AA<url64:33>"],
    "Tencent Cloud": ["AKID<base62:32>"],
    "Typeform": ["tfp_<base62:44>_<base62:14>"],
    "Vercel": ["vcp_<base62:56>", "vercel_blob_rw_<base62:16>_<base62:30>"],
    "xAI": ["xai-<base62:80>"],
    "Yandex Cloud": ["AQVN<url64:36>"],
    "Zapier": ["https://hooks.zapier.com/hooks/catch/<digits:8>/<base36:7>"],
}

# `§` is where the secret goes. None of these has a label that would give a token away.
SURROUNDINGS = {
    "alone": "§",
    "prose": "Deploy with §, then check the logs.",
    "code span": "Use `§` here.",
    "quoted setting": 'value = "§"',
    "Chinese": "部署用§就可以",
    "Japanese": "これは§です",
    "Cyrillic": "вот§здесь",
    "emphasis": "_§_",
    "escaped newline": r"first\n§\nthird",
    "URL-encoded": "next=a%3D§%26b",
}

PASSWORD_SENTENCES = {
    "English": ["The staging password is §.", "The password for the admin panel is `§`", "**Password**: §"],
    "Latin": [
        "Passwort: §",
        "Das Datenbankpasswort lautet §.",
        "La contraseña de producción es §.",
        "A senha do banco é §",
        "Mot de passe : §",
        "Sunucu şifresi: §",
        "Hasło do bazy to §",
        "Mật khẩu là §",
    ],
    "Cyrillic": ["пароль — §", "Пароль от стейджинга: §", "Вход с паролем §."],
    "Greek": ["Ο κωδικός πρόσβασης είναι §"],
    "Hebrew": ["הסיסמה היא §"],
    "Arabic": ["كلمة المرور هي §", "رمز عبور: §"],
    "Devanagari": ["पासवर्ड § है।"],
    "Thai": ["รหัสผ่านคือ §"],
    "Chinese": ["数据库密码是§，不要外传", "密碼：§"],
    "Japanese": ["パスワード：§", "管理画面のパスワードは「§」です。"],
    "Korean": ["비밀번호는 §입니다", "비밀번호: §"],
    "settings": [
        "PGPASSWORD=§ psql",
        "export DB_PASS='§'",
        '{"user":"app","password":"§"}',
        "db:\n  password: §",
        'password = "§"',
        "<password>§</password>",
        "| password | § |",
        "| user | password |\n|---|---|\n| app | § |",
        "Password:\n§",
        "Server=db;User Id=sa;Password=§;Encrypt=true",
        "postgres://app:§@db.invalid/app",
    ],
    "commands": [
        "deploy --password § --yes",
        "curl -u deploy:§ https://ci.invalid",
        "mysql -u root -p§ shop",
        "sshpass -p '§' ssh box",
        "redis-cli -h cache -a § ping",
        "machine ci.invalid login deploy password §",
        "ALTER USER app WITH PASSWORD '§';",
    ],
}
PASSWORD_SHAPES = ["<base62:16>", "<base62:40>", "<symbols:14>", "Winter<digits:4>!"]

KEY_SENTENCES = {
    "English": ["**API key**: §", "The client secret is §.", "Our access token for the billing API is `§`."],
    "Latin": ["API-Schlüssel: §", "La clé API est §"],
    "Cyrillic": ["API-ключ: §", "секрет — §"],
    "Chinese": ["密钥是§。"],
    "Japanese": ["APIキーは§です"],
    "Korean": ["API 키: §"],
    "settings": [
        "DD_API_KEY=§",
        "ENCRYPTION_KEY=§",
        '"apiKey": "§",',
        "AccountName=media;AccountKey=§;EndpointSuffix=core.invalid",
        "X-Api-Key: §",
        "Authorization: Bearer §",
        "Cookie: theme=dark; session=§",
        "https://files.invalid/a.zip?se=2030&sig=§&sp=r",
    ],
    "commands": ["deploy --api-token=§", "deploy --api-key §"],
}
KEY_SHAPES = ["<hex:32>", "<base62:32>", "<base64:43>=", "<url64:40>"]


def fill(template, seed=0):
    chance = random.Random(f"{seed} {template}")

    def characters(slot):
        return "".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2])))

    return re.sub(r"<(\w+):(\d+)>", characters, template)


def placed(secret, surrounding):
    return surrounding.replace("§", secret)


def basic_auth(seed=0):
    return base64.b64encode(fill("deploy:<base62:12>", seed).encode()).decode()


def private_key(title, headers=""):
    body = fill("<base64:64>\n<base64:64>\n<base64:22>==")
    return f"-----BEGIN {title}-----\n{headers}{body}\n-----END {title}-----"
